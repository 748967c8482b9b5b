package geminicli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// linkChild notes a child's id, which its call names only once it has finished.
func (r *reader) linkChild(call, child string) {
	if at := r.Children.IndexOfCall(call); at >= 0 {
		r.Children[at].ID = child
	}
}

// concludeDelegation takes the report out of "Subagent 'x' finished.\nTermination Reason: GOAL\nResult:\n…".
func concludeDelegation(result *history.Event) {
	header, report, hasHeader := strings.Cut(result.Printed(), "\nResult:\n")
	_, reason, hasReason := strings.Cut(header, "\nTermination Reason: ")
	if !hasHeader || !hasReason {
		return
	}
	if reason != "GOAL" { // it ran out of time or turns, or failed
		result.Status = history.CutOff
	}
	if structured, _ := jsonl.Parse([]byte(report)); structured.Get("response").IsString() {
		report = structured.Get("response").Text()
	}
	result.Output = func() string { return report }
}

func (r *reader) readChildren(ctx context.Context, session history.Session) {
	chats := filepath.Dir(session.Path)
	entries, _ := files.ReadDir(chats, session.ID)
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
			if child == nil && saysOrDoes(record) {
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

func saysOrDoes(record jsonl.Value) bool {
	return record.Get("type").Exists() && (wordsOf(record.Get("content")) != "" || record.Get("toolCalls").Exists())
}

// spawn opens a child's stream. first is the record that holds its brief.
func (r *reader) spawn(id string, first jsonl.Value) *stream {
	child := r.newStream(id)
	child.advance(first)
	child.Spawn(r.Children.Claim(id, "", kit.BriefOf(wordsOf(first.Get("content")))))
	return child
}
