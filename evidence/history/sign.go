package history

// Sign is one thing that was seen of processes, locks and files. Its kind says which fields are set.
type Sign struct {
	Kind SignKind
	Name string // of a program or a client
	PID  int
	// Subject is a file or a session's id.
	Subject string
}

// Shows returns a sign that is about the process.
func (p Process) Shows(kind SignKind) Sign { return Sign{Kind: kind, Name: p.Name, PID: p.PID} }

// SignKind is the sort of a Sign.
type SignKind int

// The signs of the client behind a session.
const (
	NoTranscript SignKind = iota
	NoProcessList
	OtherMachine
	ClientExited  // PID
	ClientRuns    // PID
	ClientWaits   // PID
	ClientWorks   // PID
	ClientClosed  // it has marked the session as closed
	ProgramRuns   // Name and PID: it may have the session
	ServerRuns    // Name
	NoProgram     // Name
	LockHeld      // by some client
	DaemonsLock   // Name: it is held, perhaps by a daemon that outlives the client
	LockFree      // by no client
	CallerMayLock // Name
	TurnOpen
)

// The signs of work in a workspace.
const (
	Quiet        SignKind = iota + TurnOpen + 1
	OtherAgent            // Name, and the session as Subject
	OpenSubagent          // of a client that still runs
	Leftover              // Name and PID: the thread's unfinished command
	GitRuns               // Name and PID
	StrayLock             // Subject
	HeldOpen              // Name, PID and Subject
	BeingWritten          // Name, PID and Subject
	Changing              // Subject
	OtherUsers            // their open files cannot be seen
	NoOpenFiles           // the system shows none
)
