// Package kit holds what the readers of clients' history share. Like
// them, it translates and never interprets. See docs/adding-a-client.md.
package kit

import (
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// Thread is one call of Source.Read: what a conversation and its children share.
type Thread struct {
	Report   history.Report
	Children Children

	emit  func(*history.Event)
	event history.Event // reused, to spare an allocation per event
}

// NewThread returns a thread whose streams send their events to emit.
func NewThread(emit func(*history.Event)) *Thread { return &Thread{emit: emit} }

// Stream returns the sender for a child's conversation, or for the thread's own if child is "".
func (t *Thread) Stream(child string) Stream { return Stream{Child: child, thread: t} }

// Problem reports a file that could not be read.
func (t *Thread) Problem(path string, err error) {
	t.Report.Problems = append(t.Report.Problems, Problem(path, err))
}

// Unrecognized reports a record type that the reader does not know.
func (t *Thread) Unrecognized(kind jsonl.Value) {
	history.AddOnce(&t.Report.Unrecognized, kind.Ends(80))
}

// Inaccessible reports something that the client keeps but nobody can read, such as Reasoning.
func (t *Thread) Inaccessible(what string) { history.AddOnce(&t.Report.Inaccessible, what) }

// Reasoning is the name under which every reader reports a model's thoughts.
const Reasoning = "the model's reasoning"

// Problem words an entry of Listing.Problems or Report.Problems.
func Problem(path string, err error) string { return path + ": " + files.Reason(err) }
