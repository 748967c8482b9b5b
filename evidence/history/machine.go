package history

import (
	"slices"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// Machine is what a source may ask about running processes.
type Machine interface {
	// Processes lists every visible process but this one.
	Processes() ([]Process, error)
	// Locked reports whether a process holds a lock on the file, without taking it.
	// The error is fs.ErrNotExist if there is no such file, and errors.ErrUnsupported
	// if there is one but this system cannot test its lock.
	Locked(path string) (bool, error)
	// Domain names this process table as linux:<machine id>:pid:[<namespace>], or is "" where unknown.
	Domain() string
}

// Process is one running process. Fields that the system withholds are empty.
type Process struct {
	PID, Parent int
	Name        string
	Args        []string
	Dir         string
	Started     time.Time
	StartTicks  string // on Linux, as in /proc/<pid>/stat
	Depth       int    // 1 for this process's parent, 2 for its parent, and so on; 0 for others
}

// Runs reports whether the process is the named program: itself, as a script under an interpreter, or behind a Windows shim.
func (p Process) Runs(name string) bool {
	return slices.Contains(host.ProgramNames(p.Name, p.Args), name)
}

// RunsIn is Runs for a process in a folder, or one whose folder the system withholds. The caller's own client does not count.
func (p Process) RunsIn(dir, name string) bool {
	if p.Depth > 0 || !p.Runs(name) {
		return false
	}
	return p.Dir == "" || files.SamePath(p.Dir, dir) || files.SamePath(files.ResolveRecorded(p.Dir), files.ResolveRecorded(dir))
}

// Presence is what can be seen of the client behind a session.
type Presence struct {
	State State
	Sign  Sign
}

// State is how much of a client is still there.
type State int

// The states of a client.
const (
	Unknown      State = iota // it cannot be inspected from here
	Gone                      // no process has the session
	RunsInFolder              // the client runs in the launch folder, but nothing ties it to this session
	Attached                  // a process has the session; whether it works shows in the transcript
	Idle                      // a process has the session and says that it is waiting
	Working                   // a process has the session and says that it is busy
)
