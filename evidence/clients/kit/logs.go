package kit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// Logs is the history.Source of a client that keeps each session in a file of
// its own. A reader fills it in, and embeds it if it must replace a method.
type Logs struct {
	Name    schemas.Client
	Program string // the name of its process, unless Hosts tells them all
	Resume  string // the command that reopens a session, up to the id

	// List returns the files that may be sessions.
	List func(*Search) []string
	// Start reads a file's header. It is called for every file, so it should be quick.
	Start func(*File) Header
	// Translate sends the events of the thread's Session.
	Translate func(context.Context, *Thread)

	// The rest is optional.

	// Threads takes the place of Start for a client whose sessions List adds itself, from a
	// database or an index. It adds those of a file that the user named.
	Threads func(search *Search, path string)
	// End adds what the end of a file says, for a session in scope. Unless it
	// sets Modified, that is the last "timestamp" of a record.
	End func(*File, *Header)
	// Title finds a session's name, if that costs more than its header does. It is asked only of those that
	// are read or searched: for each of their Parts from the last, and then for the transcript.
	Title func(*File, history.Session) string
	// Order sorts files. Of those that share an id, the first is the transcript and the others its Parts. By default the newest is first.
	Order func(a, b Header) int
	// ResumesAnywhere says that a session can be resumed in another folder and stays
	// where it was filed. The latest sessions of other folders are then passed to End too.
	ResumesAnywhere bool

	// Children returns the transcripts in the folder of a session's subagents.
	Children func(history.Session) []string
	// Siblings is a pattern for the transcripts of subagents that lie beside their parent's.
	Siblings string
	// Child reads a subagent's header, if Start does not.
	Child func(path string) Header

	// Prompts describes the logs that List names in Search.PromptLogs.
	Prompts PromptLog
	// PidFiles returns the client's pid files or locks. It may leave out those of other sessions than the given one, if that has an ID.
	PidFiles func(history.Session, history.Machine) []PidFile
	// Caller is the session that the client named in our environment.
	Caller string
	// CallerKey is the entry in a request's _meta that names the session. It counts before all else.
	CallerKey string
	// Hosts recognises a process, such as a daemon or an editor, that may have a session open from any folder.
	Hosts func(history.Process, history.Session) bool
}

// Header is what the start and the end of a file say. The kit sets Client, Path and Resume.
// A file whose header has no ID is reported as damaged, unless it is Skipped.
type Header struct {
	history.Session
	Skipped bool   // it is the client's, but no session in scope
	MovedTo string // the folder that it went on in
	// MayHaveMoved asks for End although Dir is out of scope.
	MayHaveMoved bool
	// NoResume says that the client's command cannot reopen it.
	NoResume bool
	// Parent is the session whose subagent this one is, and Call the call that started it, if known.
	Parent, Call string
	// Next is the session that took the conversation over. If that comes later in Order, this one is a Part of it.
	Next string
}

// File is a transcript that is open for a look at its start and its end.
type File struct {
	*jsonl.Edges
	Path  string
	Scope history.Scope
	Dir   string // its launch folder, if List knew it
	// Listed is false for a file that the user named, which only its content can identify.
	Listed bool
	// Elsewhere says that it was launched out of scope, and may have been resumed in it.
	Elsewhere bool

	ctx      context.Context
	problems []history.Problem
	damaged  int // lines that First passed over
}

// startBytes is how much of a file Edges.Start holds.
const startBytes = 4096

// Context is that of the search or the reading.
func (f *File) Context() context.Context { return f.ctx }

// Reject says that a file of the client's has no header because its format has an unknown version.
func (f *File) Reject(version string) {
	f.problems = []history.Problem{{Kind: history.UnknownVersion, Path: f.Path, Cause: version}}
}

// Peek returns the first string under a key in the file's start, at any depth.
func (f *File) Peek(key string) string { return jsonl.Peek(f.Start(), key) }

// First visits at most limit records from the start, until found returns true.
// A record is valid only during its visit.
func (f *File) First(limit int, found func(jsonl.Value) bool) {
	const mostDamaged = 100
	for record := range f.Forward() {
		if record.IsObject() {
			limit--
		} else {
			f.damaged++
		}
		if record.IsObject() && found(record) || limit == 0 || f.damaged > mostDamaged || f.ctx.Err() != nil {
			return
		}
	}
}

// Head returns the first record, which is valid until the next look at the file.
func (f *File) Head() (head jsonl.Value) {
	f.First(1, func(record jsonl.Value) bool {
		head = record
		return true
	})
	return head
}

// Last returns the last record that matches, within reach bytes of the end. Only
// the lines that hold the marker are parsed. The record is valid until the next look at the end.
func (f *File) Last(marker string, reach int64, matches func(jsonl.Value) bool) jsonl.Value {
	for record := range f.BackwardWith(marker, reach) {
		if matches(record) {
			return record
		}
	}
	return jsonl.Value{}
}

// LastText returns the string at these keys in the last record that has one, within reach bytes of the end.
func (f *File) LastText(reach int64, keys ...string) string {
	hasText := func(record jsonl.Value) bool { return record.Get(keys...).IsString() }
	return f.Last(keys[len(keys)-1]+`"`, reach, hasText).Get(keys...).Text()
}

// Latest returns the latest time among so many of the last records that timeOf
// dates. Without any it is the file's own time, which a copy resets.
func (f *File) Latest(count int, timeOf func(jsonl.Value) time.Time) (latest time.Time) {
	for record := range f.Backward() {
		if at := timeOf(record); !at.IsZero() {
			latest = Later(latest, at)
			count--
		}
		if count == 0 {
			break
		}
	}
	return cmp.Or(latest, f.FileTime())
}

// Client implements history.Source.
func (l *Logs) Client() schemas.Client { return l.Name }

// Recognize implements history.Source.
func (l *Logs) Recognize(ctx context.Context, path string) []history.Session {
	if l.Threads != nil {
		search := &Search{ctx: ctx}
		l.Threads(search, path)
		return l.sessionsOf(search, search.added)
	}
	found := l.inspect(&File{Path: path, ctx: ctx})
	if found.Header == nil {
		return nil
	}
	return []history.Session{l.Titled(ctx, l.sessionOf(*found.Header))}
}

// Titled implements history.Titler.
func (l *Logs) Titled(ctx context.Context, session history.Session) history.Session {
	for _, path := range slices.Backward(append([]string{session.Path}, session.Parts...)) {
		if l.Title != nil && session.Title == "" && !session.Expired {
			session.Title = Title(Look(ctx, path, func(file *File) string { return l.Title(file, session) }))
		}
	}
	return session
}

// Read implements history.Source.
func (l *Logs) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	if session.Expired {
		return l.Prompts.read(ctx, session, emit)
	}
	thread := l.thread(session, emit)
	l.Translate(ctx, thread)
	return thread.Report
}

// ReadFrom implements history.Follower.
func (l *Logs) ReadFrom(ctx context.Context, session history.Session, offset int64, emit func(*history.Event)) int64 {
	if !session.Expired {
		thread := l.thread(session, emit)
		thread.tail = &offset
		l.Translate(ctx, thread)
	}
	return offset
}

func (l *Logs) thread(session history.Session, emit func(*history.Event)) *Thread {
	thread := NewThread(emit)
	thread.Session = session
	thread.logs = l
	return thread
}

// Look opens a file for a reader that needs a header while it reads. Damage is reported when the file is scanned.
func Look[T any](ctx context.Context, path string, read func(*File) T) (found T) {
	edges, err := jsonl.OpenEdges(path, startBytes)
	if err != nil {
		return found
	}
	defer edges.Close()
	return read(&File{Edges: edges, Path: path, Listed: true, ctx: ctx})
}
