package cline

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// subtask is one of Roo's children, which has a task folder of its own.
type subtask struct {
	path  string // of its UI file
	brief string
	began time.Time
}

func subtasksAt(ctx context.Context, paths []string) []subtask {
	var subtasks []subtask
	for _, path := range paths {
		first := firstRecord(ctx, path)
		subtasks = append(subtasks, subtask{path: path, brief: kit.BriefOf(first.Get("text").Text()), began: kit.Millis(first.Get("ts"))})
	}
	slices.SortStableFunc(subtasks, func(a, b subtask) int { return a.began.Compare(b.began) })
	return subtasks
}

// readSubtaskOf reads the subtask that a call started, if it is there, and returns how it ended.
// The store links a subtask to its parent but not to the call, which the brief or else the time tells.
func (s *taskStream) readSubtaskOf(call *entry, next nextRequest) history.Event {
	at := slices.IndexFunc(s.subtasks, func(child subtask) bool { return child.brief == call.event.Text })
	if at < 0 {
		at = slices.IndexFunc(s.subtasks, func(child subtask) bool {
			return !child.began.Before(call.at) && (!next.exists() || child.began.Before(next.at))
		})
	}
	if at < 0 {
		return history.Event{}
	}
	child := s.readSubtask(at, kit.Child{Call: call.event.ID, Task: call.event.Text})
	s.At = kit.Later(s.At, child.At)
	return child.lastEnd
}

func (t *taskThread) readSubtask(index int, as kit.Child) *taskStream {
	child := t.subtasks[index]
	t.subtasks = slices.Delete(t.subtasks, index, index+1)
	s := t.newStream(filepath.Base(filepath.Dir(child.path)))
	if t.ctx.Err() != nil {
		return s
	}
	s.At = child.began
	as.Task = cmp.Or(as.Task, child.brief)
	s.Spawn(as)
	s.read(child.path)
	return s
}

// subagent is one of Cline's children. They only read, and leave nothing but their status and answer in the parent.
type subagent struct {
	status string // pending, running, completed or failed; "" before it starts
	answer string
}

// subagents reads the request {prompts} for subagents, and the record of their progress {items}, which is rewritten as they work.
func (s *taskStream) subagents(record, details jsonl.Value) {
	var calls []*taskCall
	for _, held := range s.step.entries {
		if held.call != nil && held.call.subagent != nil {
			calls = append(calls, held.call)
		}
	}
	add := func(prompt jsonl.Value) {
		call := s.holdCall(record, history.Event{Tool: history.Delegate, Name: "use_subagents", Text: kit.BriefOf(prompt.Text())})
		call.subagent = &subagent{}
		calls = append(calls, call)
	}
	for prompt := range details.Get("prompts").Items() {
		add(prompt)
	}
	items := slices.Collect(details.Get("items").Items())
	for i := len(calls); i < len(items); i++ {
		add(items[i].Get("prompt"))
	}
	for i, item := range items {
		call := calls[len(calls)-len(items)+i]
		call.asked = false
		call.subagent.status = item.Get("status").Text()
		call.subagent.answer = cmp.Or(item.Get("result").Ends(history.MaxOutput), item.Get("error").Ends(history.MaxOutput))
	}
}

func (s *taskStream) sendSubagent(call history.Event, of *subagent) {
	if of.status == "" {
		return
	}
	child := s.Stream.Stream("subagent-" + call.ID)
	child.At = s.At
	child.Spawn(kit.Child{Call: call.ID, Task: call.Text})
	switch of.status {
	case "completed":
		child.Say(of.answer)
		child.EndTurn(schemas.CauseNone, "")
	case "failed":
		child.EndTurnWith(requestFailure(of.answer))
	}
}

func (a *subagent) result(next nextRequest) (result history.Event, ended bool) {
	result.Output = func() string { return a.answer }
	switch a.status {
	case "completed":
		return result, true
	case "failed":
		result.Status = history.Failed
		result.Exit = 1
		return result, true
	case "":
		return history.Event{Status: history.Refused}, next.exists()
	}
	return history.Event{Status: history.CutOff}, next.exists()
}
