package kit

import "mcp-recover/evidence/history"

// OpenCalls are a stream's calls that have no result yet, by their ids.
type OpenCalls map[string]OpenCall

// OpenCall is what a reader needs of a call to translate its result.
type OpenCall struct {
	Tool  history.Tool
	Name  string
	Steps []history.Step // the todo list that counts if the call succeeds
}

// maxOpenCalls bounds the calls that are kept; beyond it the earlier ones are forgotten.
const maxOpenCalls = 1024

// Start sends a Call and remembers it. A Planner's Steps are kept for its result.
func (o OpenCalls) Start(s *Stream, call history.Event) {
	if len(o) >= maxOpenCalls {
		clear(o)
	}
	o[call.ID] = OpenCall{Tool: call.Tool, Name: call.Name, Steps: call.Steps}
	call.Steps = nil
	s.Send(call)
}

// Take returns the call that a result answers, and forgets it.
func (o OpenCalls) Take(id string) (call OpenCall, found bool) {
	call, found = o[id]
	delete(o, id)
	return call, found
}

// WithExit returns a Result for a command's recorded exit status.
func WithExit(exit int) history.Event {
	if exit == 0 {
		return history.Event{Kind: history.Result, Status: history.Succeeded}
	}
	return history.Event{Kind: history.Result, Status: history.Failed, Exit: exit}
}

// WithStatus returns a Result for a call that has no exit status. A failure counts as 1.
func WithStatus(status history.Status) history.Event {
	if status == history.Failed {
		return WithExit(1)
	}
	return history.Event{Kind: history.Result, Status: status}
}

// WithSignal returns a Result for a command that a signal such as "SIGTERM" ended. A crash is a failure.
func WithSignal(name string) history.Event {
	switch name {
	case "SIGHUP", "SIGINT", "SIGKILL", "SIGTERM":
		return WithStatus(history.CutOff)
	}
	return WithStatus(history.Failed)
}
