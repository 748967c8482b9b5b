package kit

import (
	"cmp"
	"hash/maphash"
	"strings"

	"mcp-recover/evidence/history"
)

// job is a subagent or a command that may go on after its call has returned.
type job struct {
	call     string
	hasEnded bool
	report   uint64 // a hash of the last one
}

// maxAliases bounds the names that are kept; beyond it the earlier ones are forgotten.
const maxAliases = 4096

// Alias notes the names by which later records may refer to the work that
// a call started. The call's id is one of them. Call does that for a subagent.
func (s *Stream) Alias(call string, names ...string) {
	if s.jobs == nil || len(s.jobs) > maxAliases {
		s.jobs = map[string]*job{}
	}
	if s.jobs[call] == nil {
		s.jobs[call] = &job{call: call}
	}
	for _, name := range names {
		if name != "" {
			s.jobs[name] = s.jobs[call]
		}
	}
}

// NameChild gives the subagent that a call started its id, unless that is "", and further aliases.
func (s *Stream) NameChild(call, id string, names ...string) {
	s.Alias(call, append(names, id)...)
	if id != "" {
		s.Children.Add(Child{ID: id, Call: call})
	}
}

// Detach answers a call whose work goes on under these names. output is the file that it writes to, or "".
func (s *Stream) Detach(call OpenCall, output string, names ...string) {
	s.Alias(call.ID, names...)
	s.Result(call, history.Event{Status: history.Background, Path: output})
}

// Knows reports whether a name is an Alias.
func (s *Stream) Knows(name string) bool { return s.jobs[name] != nil }

// IsSubagent reports whether a name is an Alias of a call that started a subagent.
func (s *Stream) IsSubagent(name string) bool {
	return s.Knows(name) && s.Children.IndexOfCall(s.jobs[name].call) >= 0
}

// LateResult sends a further Result for the call that has this Alias, if any has.
// Clients pass one report on in several ways, so nothing is sent if it says nothing new.
func (s *Stream) LateResult(name string, result history.Event) {
	known := s.jobs[name]
	if known == nil {
		return
	}
	report := strings.TrimSpace(result.Printed())
	sum := maphash.String(seed, report)
	if known.hasEnded && (report == "" || sum == known.report) {
		return
	}
	known.hasEnded = known.hasEnded || result.Status != history.Background
	known.report = sum
	s.isCalling = false
	s.sendResult(known.call, Printing(result, report))
}

// TaskEnd is news of a command or a subagent that ran in the background.
type TaskEnd struct {
	Task, Call string // its aliases; either may be ""
	Status     string // the client's word for it
	Code       string // a command's exit code, if recorded
	File       string // where a command's output went
	Output     string
}

// EndTask sends the LateResult of a task, unless it is still running. It goes by
// the task's own id where it can: a subagent that was resumed names the call that resumed it.
func (s *Stream) EndTask(end TaskEnd) {
	result := WithStatus(history.CutOff)
	switch end.Status {
	case "", "running", "pending", "background":
		return
	case "completed":
		result = WithCode(end.Code, history.Succeeded)
	case "ended":
		result = WithStatus(history.Ended)
	case "failed", "error":
		result = WithExit(cmp.Or(WithCode(end.Code, history.Failed).Exit, 1))
	}
	if !s.Knows(end.Task) {
		end.Task = end.Call
	}
	if !s.IsSubagent(end.Task) {
		result.Path = end.File
	}
	s.LateResult(end.Task, Printing(result, end.Output))
}

// NotifiedEnd reads the content of a <task-notification>. Its result may hold any tag, so the other fields are sought before it.
func NotifiedEnd(notification string) TaskEnd {
	fields, result, _ := strings.Cut(notification, "<result>")
	result, _, _ = CutLast(result, "</result>")
	_, code, _ := CutLast(history.Tagged(fields, "summary"), "exit code ") // `… completed (exit code 0)`
	return TaskEnd{
		Task:   cmp.Or(history.Tagged(fields, "task-id"), history.Tagged(fields, "agent-id")),
		Call:   history.Tagged(fields, "tool-use-id"),
		Status: history.Tagged(fields, "status"),
		Code:   cmp.Or(history.Tagged(fields, "exit-code"), strings.TrimRight(code, ").")),
		File:   history.Tagged(fields, "output-file"),
		Output: Unescaped(result),
	}
}
