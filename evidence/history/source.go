// Package history defines what every coding client's records are translated
// into. The readers are in evidence/clients; none of them interprets.
package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Source reads one client's history in one home folder. It changes no file,
// takes no lock, and is safe for concurrent use.
type Source interface {
	Client() schemas.Client
	// Find lists the threads in scope from metadata alone, without children. A
	// client that is not installed costs one stat.
	Find(ctx context.Context, scope Scope) Listing
	// Recognize returns the threads in a file of this client's, judged by content.
	Recognize(ctx context.Context, path string) []Session
	// Read sends a thread's events in order. A fork's inherited turns come
	// first; a child's events follow its Spawn, in place or after the parent's.
	// The event is valid only during emit. Damage goes into the Report.
	Read(ctx context.Context, session Session, emit func(*Event)) Report
	// Presence says whether the client that wrote a session still runs.
	Presence(session Session, machine Machine) Presence
	// Identify returns the id of the caller's session, or "" if this client did not say.
	Identify(caller Caller, machine Machine) string
}

// Follower is a Source that can read just the end of a transcript.
type Follower interface {
	// ReadFrom sends the events of the whole records that begin at or after an
	// offset of the session's Path, without children, and returns the offset to
	// go on from. It knows nothing of earlier records: a Result may lack its Call.
	ReadFrom(ctx context.Context, session Session, offset int64, emit func(*Event)) (next int64)
}

// Titler is a Source that leaves titles out of its listings, where finding them would cost more than all the rest.
type Titler interface {
	// Titled returns a session with its Title.
	Titled(ctx context.Context, session Session) Session
}

// Home is a folder that holds clients' history.
type Home struct {
	Dir     string
	Foreign bool // copied or mounted from elsewhere, so Env's variables do not apply
	Env     host.Env
}

// Var returns one of a client's own variables, which apply to this machine's home only.
func (h Home) Var(name string) string {
	if h.Foreign {
		return ""
	}
	return h.Env.Get(name)
}

// Session is a thread as its metadata shows it.
type Session struct {
	Client   schemas.Client
	ID       string
	Title    string    // the user's name for it, else the client's; "" if it has neither, or until a Titler is asked
	Path     string    // the transcript or database
	Parts    []string  // other files of the same thread, for the source's own use
	Dir      string    // the launch folder, as recorded; if it moved or was resumed elsewhere, the latest one in scope
	Modified time.Time // no earlier than the thread's last event
	Resume   []string  // the words of the command that reopens it in its own client
	Expired  bool      // only the client's prompt log still knows it
	// Subagents are the transcripts of its children that the listing met among the sessions.
	Subagents []string
	// Unattended is true if a script, a schedule or another agent started it, not a person at a prompt.
	Unattended bool
}

// Listing is what Find saw.
type Listing struct {
	Root      string // where it looked
	Installed bool
	Sessions  []Session
	// Others, if it is set, spares a second search: it returns the sessions since a time that were out of scope.
	// wanted is asked once for each of their files, the latest first, with the launch folder.
	Others   func(since time.Time, wanted func(dir string) bool) []Session
	Problems []Problem
}

// Report is what Read noticed beside the events.
type Report struct {
	Bases        []string // ids of the sessions that this one was forked from
	Problems     []Problem
	Inaccessible []Hidden
	Unrecognized []string // record types that the source does not know
	// Logs are the files of JSON lines that were read: its own, its bases' and its children's. Each message, call
	// and output must stand in one piece in them, or in a folder named like one. Otherwise there are none.
	Logs []string
}

// Caller is what a request reveals about the session that sent it. Any field may be empty.
type Caller struct {
	Client     schemas.Client
	SessionID  string // stated outright, by an argument or a hook's payload
	Transcript string // from a hook's payload
	Tool       string // the tool being called
	Meta       map[string]string
}

// ValidID reports whether id is safe to use in a file name or a command line.
func ValidID(id string) bool { return files.IsPlainName(id) && id[0] != '-' }

// ReadDir lists a folder. Any failure but its absence is added to Problems.
func (l *Listing) ReadDir(dir string) []fs.DirEntry {
	entries, err := os.ReadDir(dir)
	l.Problem(dir, err)
	return entries
}

// Problem notes why a file could not be read, unless err is nil or the file is absent.
func (l *Listing) Problem(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.Problems = append(l.Problems, ProblemOf(path, err))
	}
}

// AddOnce appends a value to one of a Report's lists, unless it is there or the list is full.
func AddOnce[T comparable](list *[]T, value T) {
	const most = 32
	if len(*list) < most && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}
