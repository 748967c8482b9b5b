package geminicli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/textfile"
)

// linkChild notes a child's id, which its call names only once it has finished.
func (r *reader) linkChild(call, child string) {
	if at := r.Children.IndexOfCall(call); at >= 0 {
		r.Children[at].ID = child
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
	order := func(child string) uint { return uint(r.Children.Index(child)) }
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

// spawn opens a child's stream. first is the record that holds its brief.
func (r *reader) spawn(id string, first jsonl.Value) *stream {
	child := r.newStream(id)
	child.advance(first)
	child.Spawn(r.Children.Claim(id, "", sourcekit.BriefOf(wordsOf(first.Get("content")))))
	return child
}
