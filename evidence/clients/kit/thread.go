// Package kit holds what the readers of clients' history share: listing, dating,
// open calls, turn ends and children. Like the readers, it translates and never
// interprets. See docs/adding-a-client.md.
package kit

import (
	"context"
	"io"
	"math"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// Thread is one call of Source.Read: what a conversation and its children share.
type Thread struct {
	Session  history.Session // set by Logs
	Report   history.Report
	Children Children
	// Preview, if it is set, is that of jsonl.ScanFileAhead. It must not touch the reader's state.
	Preview func(jsonl.Value)

	logs    *Logs
	spawned map[string]bool // the children whose own records were found
	tail    *int64          // the offset from which ReadFrom reads
	emit    func(*history.Event)
	event   history.Event // reused, to spare an allocation per event
}

// NewThread returns a thread whose streams send their events to emit.
func NewThread(emit func(*history.Event)) *Thread {
	return &Thread{emit: emit, spawned: map[string]bool{}}
}

// Stream returns the sender for a child's conversation, or for the thread's own if child is "".
func (t *Thread) Stream(child string) Stream { return Stream{Child: child, Thread: t} }

// Amend has every later event changed before it is sent.
func (t *Thread) Amend(change func(*history.Event)) {
	emit := t.emit
	t.emit = func(event *history.Event) {
		change(event)
		emit(event)
	}
}

// ReadsTail reports whether only the end of the session's own file is wanted.
// Scan sees to that; a reader asks in order to spare itself a search for other files.
func (t *Thread) ReadsTail() bool { return t.tail != nil }

// Scan visits every record of a file of JSON lines, and reports its damage.
// A record is valid only during its visit.
func (t *Thread) Scan(ctx context.Context, path string, visit func(jsonl.Value)) {
	t.ScanWhile(ctx, path, func(record jsonl.Record) bool {
		visit(record.Value)
		return true
	})
}

// ScanWhile is Scan for a visit that may end it by returning false.
func (t *Thread) ScanWhile(ctx context.Context, path string, visit func(jsonl.Record) bool) {
	switch {
	case t.tail == nil:
		t.Report.Logs = append(t.Report.Logs, path)
		t.Report.Problems = append(t.Report.Problems, scanFile(ctx, path, t.Preview, visit)...)
	case path == t.Session.Path:
		t.scanTail(ctx, visit)
	}
}

// ScanFile is jsonl.ScanFile with its damage as problems.
func ScanFile(ctx context.Context, path string, visit func(jsonl.Record) bool) []history.Problem {
	return scanFile(ctx, path, nil, visit)
}

func scanFile(ctx context.Context, path string, preview func(jsonl.Value), visit func(jsonl.Record) bool) []history.Problem {
	damage, err := jsonl.ScanFileAhead(ctx, path, preview, visit)
	problems := slices.DeleteFunc([]history.Problem{
		{Kind: history.MiddleUnread, Path: path, Count: damage.UnreadMB},
		{Kind: history.DamagedRecords, Path: path, Count: damage.Malformed},
		{Kind: history.OversizedRecords, Path: path, Count: damage.TooLong},
	}, func(problem history.Problem) bool { return problem.Count == 0 })
	if err != nil {
		problems = append(problems, history.ProblemOf(path, err))
	}
	return problems
}

func (t *Thread) scanTail(ctx context.Context, visit func(jsonl.Record) bool) {
	file, _, err := files.OpenRegular(t.Session.Path)
	if err != nil {
		return
	}
	defer file.Close()
	// The byte before the offset belongs to a line that is not wanted, so the first line never is.
	isInside := *t.tail > 0
	from := max(*t.tail-1, 0)
	_, _ = jsonl.Scan(ctx, io.NewSectionReader(file, from, math.MaxInt64-from), func(record jsonl.Record) bool {
		if isInside && record.Offset == 0 {
			return true
		}
		*t.tail = from + record.Offset + int64(len(record.Raw()))
		return visit(record)
	})
}

// Problem reports a file that could not be read.
func (t *Thread) Problem(path string, err error) {
	t.Report.Problems = append(t.Report.Problems, history.ProblemOf(path, err))
}

// Note reports any other problem with a file.
func (t *Thread) Note(problem history.Problem) { history.AddOnce(&t.Report.Problems, problem) }

// Base names a session that this one was forked from, or goes on from.
func (t *Thread) Base(id string) {
	if history.ValidID(id) && id != t.Session.ID {
		history.AddOnce(&t.Report.Bases, id)
	}
}

// Unrecognized reports a record type that the reader does not know, unless it is among those to pass over.
func (t *Thread) Unrecognized(kind jsonl.Value, passedOver ...string) {
	if !slices.ContainsFunc(passedOver, kind.Is) {
		history.AddOnce(&t.Report.Unrecognized, kind.Ends(80))
	}
}

// Inaccessible reports something that the client keeps but nobody can read.
func (t *Thread) Inaccessible(what history.Hidden) { history.AddOnce(&t.Report.Inaccessible, what) }
