package geminicli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
)

// delegation is a call that starts a child. It names the child only once it has finished.
type delegation struct{ call, task, child string }

func (r *reader) linkChild(call, child string) {
	if at := slices.IndexFunc(r.delegations, func(d delegation) bool { return d.call == call }); at >= 0 {
		r.delegations[at].child = child
	}
}

func (r *reader) readChildren(ctx context.Context, session history.Session) {
	chats := filepath.Dir(session.Path)
	entries, _ := textfile.ReadDir(chats, session.ID)
	var children []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok && entry.Type().IsRegular() {
			children = append(children, id)
		}
	}
	// In the order of their calls, and those still at work last.
	order := func(child string) uint {
		return uint(slices.IndexFunc(r.delegations, func(d delegation) bool { return d.child == child }))
	}
	slices.SortStableFunc(children, func(a, b string) int { return cmp.Compare(order(a), order(b)) })
	for _, id := range children {
		var child *stream
		r.scan(ctx, filepath.Join(chats, session.ID, id+".jsonl"), func(record jsonl.Value) {
			if child == nil && record.Get("type").Exists() && wordsOf(record.Get("content"))+string(record.Get("toolCalls").Raw()) != "" {
				child = r.spawn(id, record)
			}
			if child != nil {
				child.translate(record)
			}
		})
		if child != nil {
			child.finish()
		}
	}
}

// spawn links a child to its call: by id, else by the brief that opens its file.
func (r *reader) spawn(id string, first jsonl.Value) *stream {
	event := history.Event{Kind: history.Spawn, Text: briefOf(wordsOf(first.Get("content")))}
	at := slices.IndexFunc(r.delegations, func(d delegation) bool { return d.child == id })
	if at < 0 {
		at = slices.IndexFunc(r.delegations, func(d delegation) bool { return d.child == "" && d.task == event.Text })
	}
	if at >= 0 {
		r.delegations[at].child, event.ID, event.Text = id, r.delegations[at].call, cmp.Or(r.delegations[at].task, event.Text)
	}
	child := r.newStream(id)
	child.advance(first)
	child.send(event)
	return child
}
