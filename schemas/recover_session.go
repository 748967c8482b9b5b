package schemas

// RecoverArgs are the arguments of recover_session.
type RecoverArgs struct {
	Intent          Intent     `json:"intent,omitempty" jsonschema_description:"continue only if the user asked to carry on; default summarize"`
	SourceAbandoned bool       `json:"source_abandoned,omitempty" jsonschema_description:"The user said the old conversation is given up"`
	Confirmed       bool       `json:"confirmed,omitempty" jsonschema_description:"The user answered the question, or said not to be asked"`
	SessionID       string     `json:"session_id,omitempty" jsonschema_description:"Id or unique prefix"`
	Client          Client     `json:"client,omitempty"`
	Query           string     `json:"query,omitempty" jsonschema_description:"Remembered words, a file or an error"`
	Since           string     `json:"since,omitempty" jsonschema_description:"Such as 2h, 3d or 2026-01-31"`
	Transcript      string     `json:"transcript,omitempty" jsonschema_description:"A history file to read"`
	Evidence        []Evidence `json:"evidence,omitempty" jsonschema_description:"Default: all"`
	Common
}

// Recovery is the result of recover_session. The verdict comes first because
// some clients cut the middle out of a long result.
type Recovery struct {
	Status          Status       `json:"status"`
	Mode            Mode         `json:"mode"`
	Recommendation  string       `json:"recommendation"`
	Question        *Question    `json:"question,omitempty"`
	Conflicts       []Conflict   `json:"conflicts,omitempty"`
	Past            *Past        `json:"past,omitempty"`
	Present         *Present     `json:"present,omitempty"`
	Future          *Future      `json:"future,omitempty"`
	Conversation    []Entry      `json:"conversation,omitempty"`
	Inferences      []Inference  `json:"inferences,omitempty"`
	Authorization   []Consent    `json:"authorization,omitempty"`
	Instructions    []string     `json:"instructions,omitempty" fit:"whole"`
	Images          []Image      `json:"images,omitempty" fit:"whole"`
	Handoffs        []Handoff    `json:"handoffs,omitempty"`
	Liveness        *Liveness    `json:"liveness,omitempty"`
	Confidence      *Confidence  `json:"confidence,omitempty"`
	Source          *Source      `json:"source,omitempty" fit:"whole"`
	Candidates      []Candidate  `json:"candidates,omitempty"`
	OtherUnfinished []Unfinished `json:"other_unfinished,omitempty"`
	Inaccessible    []string     `json:"inaccessible,omitempty"`
	Searched        []string     `json:"searched,omitempty"`
	RecoveryType    RecoveryType `json:"recovery_type,omitempty"`
	SnapshotAt      string       `json:"snapshot_at,omitempty" fit:"whole"`
	Notice          string       `json:"notice"`
	Notes
}

// Unfinished is another thread of the project that was cut short and not taken over.
type Unfinished struct {
	SessionID      string `json:"session_id" fit:"whole"`
	Client         Client `json:"client"`
	Goal           string `json:"goal,omitempty"`
	LastActivityAt string `json:"last_activity_at,omitempty" fit:"whole"`
}

// Source says where the recovered conversation is.
type Source struct {
	Client         Client    `json:"client"`
	SessionID      string    `json:"session_id"`
	Title          string    `json:"title,omitempty"`
	Transcript     string    `json:"transcript,omitempty"`
	SessionCwd     string    `json:"session_cwd,omitempty"`
	Workspace      string    `json:"workspace,omitempty"`
	Scratch        []Scratch `json:"scratch,omitempty"`
	LastActivityAt string    `json:"last_activity_at,omitempty"`
	ResumeCommand  string    `json:"resume_command,omitempty"`
	Continues      []Link    `json:"continues,omitempty"`
}

// Link names an earlier session of the same work.
type Link struct {
	Client    Client `json:"client"`
	SessionID string `json:"session_id"`
	Stopped   Cause  `json:"stopped,omitempty"`
	ResetsAt  string `json:"resets_at,omitempty"`
}

// Scratch is the metadata of a file or folder outside the workspace.
type Scratch struct {
	Path       string `json:"path"`
	Files      int    `json:"files,omitempty"`
	Bytes      int64  `json:"bytes,omitempty"`
	ModifiedAt string `json:"modified_at,omitempty"`
	Partial    bool   `json:"partial,omitempty"`
}

// Liveness says whether anything is still at work.
type Liveness struct {
	Conversation Activity `json:"conversation"`
	Workspace    Activity `json:"workspace"`
	// Cautions are work nearby that does not stop a takeover to which the user agrees.
	Cautions []Caution `json:"cautions,omitempty"`
	// GitLocks are the lock files that no git process explains. Removing them is the remedy.
	GitLocks []string `json:"git_locks,omitempty" fit:"whole"`
}

// Caution is another agent at work in other files, or a background job that the thread left running.
type Caution struct {
	Kind      CautionKind `json:"kind"`
	Client    Client      `json:"client,omitempty"`
	SessionID string      `json:"session_id,omitempty" fit:"whole"`
	// Files are those that the other agent has edited, which are not to be touched.
	Files   []string `json:"files,omitempty" fit:"whole"`
	Process string   `json:"process,omitempty"`
}

// CautionKind is the sort of a Caution.
type CautionKind string

// The values of CautionKind.
const (
	CautionOtherAgent    CautionKind = "other_agent"
	CautionBackgroundJob CautionKind = "background_job"
)

// Image is a picture that the user gave the old agent. It has no path if only the transcript holds it.
type Image struct {
	Path string `json:"path,omitempty"`
	Ref  string `json:"ref"`
}

// Activity is one liveness status with what shows it.
type Activity struct {
	Status   Live     `json:"status"`
	Evidence []string `json:"evidence,omitempty"`
}

// Conflict is a disagreement between witnesses.
type Conflict struct {
	Kind ConflictKind `json:"kind"`
	Text string       `json:"text"`
	Ref  string       `json:"ref,omitempty" fit:"whole"`
}

// Inference is something likely but unproven.
type Inference struct {
	Text   string `json:"text"`
	Reason string `json:"reason,omitempty"`
	Ref    string `json:"ref,omitempty" fit:"whole"`
}

// Handoff is a note or plan file in the workspace. It orients and proves nothing.
type Handoff struct {
	Path       string `json:"path" fit:"whole"`
	ModifiedAt string `json:"modified_at,omitempty" fit:"whole"`
	Stale      bool   `json:"stale,omitempty"`
	// Client is set on the recovery note that stands in for a transcript. Excerpt is then all of it that fits.
	Client  Client `json:"client,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
}

// Confidence rates the choice of thread and the next step separately.
type Confidence struct {
	Thread       Level   `json:"thread"`
	Continuation Level   `json:"continuation"`
	Overall      Level   `json:"overall"`
	Why          string  `json:"why,omitempty"`
	Doubts       []Doubt `json:"doubts,omitempty"`
}

// Candidate is a thread that the caller may mean.
type Candidate struct {
	SessionID      string `json:"session_id" fit:"whole"`
	Client         Client `json:"client"`
	Goal           string `json:"goal,omitempty"`
	LastActivityAt string `json:"last_activity_at,omitempty" fit:"whole"`
	Signal         string `json:"signal,omitempty"`
	Stage          Stage  `json:"stage,omitempty"`
	LastAction     string `json:"last_action,omitempty"`
	Direction      string `json:"direction,omitempty"`
	Confidence     Level  `json:"confidence"`
	Risk           string `json:"risk,omitempty"`
}

// Consent is a command of the thread that reaches outside or destroys. The like of it needs the user's consent afresh.
type Consent struct {
	Action string `json:"action"`
	Text   string `json:"text"`
	Why    string `json:"why,omitempty"`
	Ref    string `json:"ref,omitempty" fit:"whole"`
}
