package pi

import (
	"context"
	"slices"
	"strconv"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// reader translates one session file, with all its branches: an abandoned one's edits are still on disk.
type reader struct {
	*kit.Thread
	kit.Stream
	home   history.Home
	header header
	ending kit.Ending
	calls  kit.OpenCalls

	tree        tree
	position    int
	isAbandoned bool      // the entry in hand is off the conversation's path
	withdrawn   string    // the first prompt of the abandoned entries in hand
	resultAt    time.Time // the time of the last message, if that is a tool's result
}

// newestVersion is the latest format that this reader was written for.
const newestVersion = 3

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	thread := kit.NewThread(emit)
	r := &reader{Thread: thread, Stream: thread.Stream(""), home: s.home, calls: kit.OpenCalls{}}
	r.tree = readTree(ctx, session.Path)
	if r.tree.hasTwoWriters {
		r.Report.Problems = append(r.Report.Problems, session.Path+": two processes wrote to it at once, so all its branches are read as one conversation")
	}
	r.Place(session.Dir, history.GitPlace{})
	r.Scan(ctx, session.Path, func(entry jsonl.Value) {
		r.followTree()
		r.translate(entry)
		r.position++
	})
	r.ending.Send(&r.Stream)
	return r.Report
}

// followTree withdraws an abandoned branch's prompts where the conversation goes on without them.
func (r *reader) followTree() {
	r.isAbandoned = r.tree.isAbandoned(r.position)
	if r.isAbandoned || r.withdrawn == "" {
		return
	}
	r.ending.Send(&r.Stream)
	r.Send(history.Event{Kind: history.Rewind, ID: r.withdrawn})
	r.withdrawn = ""
	r.resultAt = time.Time{}
}

// bookkeeping includes branch_summary, which retells entries that have just been read.
var bookkeeping = []string{
	"branch_summary", "context_edit", "custom_message", "label", "model_change",
	"session_info", "thinking_level_change", "title", "usage",
}

func (r *reader) translate(entry jsonl.Value) {
	kind := entry.Get("type")
	if kind.Is("session") {
		r.open(entry)
		return
	}
	r.Advance(entry.Get("timestamp"))
	r.noteBase()
	switch string(kind.Word()) {
	case "message":
		r.message(entry.Get("message"))
	case "compaction":
		r.ending.Compaction(&r.Stream, entry.Get("summary").Ends(history.MaxOutput))
	case "custom":
		r.extensionState(entry)
	default:
		if !slices.ContainsFunc(bookkeeping, kind.Is) {
			r.Unrecognized(kind)
		}
	}
}

func (r *reader) open(record jsonl.Value) {
	r.header = headerOf(record)
	if version := record.Get("version").Int(); version > newestVersion {
		history.AddOnce(&r.Report.Unrecognized, "session format "+strconv.Itoa(version))
	}
}

// noteBase names the parent session once an entry proves to be copied from it.
// A session that an extension starts afresh names a parent too, but holds none of its work.
func (r *reader) noteBase() {
	if r.header.parent != "" && !r.At.IsZero() && r.At.Before(r.header.started) {
		history.AddOnce(&r.Report.Bases, r.header.parent)
	}
}

// injectedRoles are what pi and its extensions tell the model.
var injectedRoles = []string{"system", "custom", "hookMessage"}

func (r *reader) message(message jsonl.Value) {
	role := message.Get("role")
	switch string(role.Word()) {
	case "user":
		r.prompt(message)
	case "assistant":
		r.reply(message)
	case "toolResult":
		r.result(message)
	case "bashExecution":
		r.userCommand(message)
	default:
		if !slices.ContainsFunc(injectedRoles, role.Is) {
			r.Unrecognized(role)
		}
	}
}

// entryID names the entry in hand. Its own id will not do: version 1 has none.
func (r *reader) entryID() string { return "entry" + strconv.Itoa(r.position) }
