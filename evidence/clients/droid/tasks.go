package droid

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// delegationResult reads the answer to a Task call: the subagent's report, or word that it has started.
func (s *stream) delegationResult(call, text string) (result history.Event, report string) {
	if strings.HasPrefix(text, "Task launched in background") {
		s.agents.Add(call, fieldIn(text, "task_id"), fieldIn(text, "session_id"))
		return kit.WithStatus(history.Background), ""
	}
	for _, heading := range []string{"session_id: ", "Use this report as"} {
		if strings.HasPrefix(text, heading) {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	return kit.WithStatus(history.Succeeded), strings.TrimSpace(text)
}

// taskEndings begin the message with which the client passes on a background subagent's report.
var taskEndings = kit.Openings{
	{Words: "Background task completed.\ntask_id: ", Status: history.Succeeded},
	{Words: "Background task stopped.\ntask_id: ", Status: history.CutOff},
	{Words: "Background task error.\ntask_id: ", Status: history.Failed},
}

func isTaskReport(record jsonl.Value, text string) bool {
	_, found := taskEndings.StatusOf(unwrapped(text))
	return found || strings.HasPrefix(string(record.Get("id").Word()), "task-completion:")
}

func unwrapped(text string) string {
	block, _, _ := kit.CutBlock(text)
	return cmp.Or(block.Inner, text)
}

func (s *stream) taskReport(text string) {
	text = unwrapped(text)
	status, found := taskEndings.StatusOf(text)
	if !found {
		return
	}
	_, report, _ := strings.Cut(text, "\noutput: ")
	if at := strings.LastIndex(report, "\n\nBackground task \""); at >= 0 {
		report = report[:at] // the client's advice to the agent
	}
	s.ending.Send(&s.Stream)
	s.agents.Report(&s.Stream, fieldIn(text, "task_id"), status, report)
}
