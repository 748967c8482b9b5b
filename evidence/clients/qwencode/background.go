package qwencode

import (
	"cmp"
	"html"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// maxShells bounds the background commands that are waited for; beyond it the earlier ones are forgotten.
const maxShells = 1024

func (s *stream) startedInBackground(call, text string) history.Event {
	if len(s.shells) >= maxShells {
		clear(s.shells)
	}
	id := cmp.Or(kit.LineAfter(text, "\nid: "), strings.TrimSuffix(kit.LineAfter(text, "promoted to background as "), "."))
	if id != "" {
		s.shells[id] = call
	}
	result := kit.WithStatus(history.Background)
	result.Path = kit.LineAfter(text, "\noutput file: ")
	return result
}

// taskStatuses are the states of a subagent or a background command.
var taskStatuses = map[string]history.Status{
	"background": history.Background,
	"running":    history.Background,
	"completed":  history.Succeeded,
	"failed":     history.Failed,
	"cancelled":  history.CutOff,
}

func (s *stream) delegationResult(call string, answer answer) history.Event {
	text := answer.text()
	status := taskStatuses[answer.display().Get("status").Text()]
	if status == history.Background || strings.HasPrefix(text, "Background agent launched") {
		id, _, _ := strings.Cut(kit.LineAfter(text, "\ntask_id: "), " ")
		s.agents.Add(call, id)
		return kit.WithStatus(history.Background)
	}
	result := kit.WithStatus(status)
	result.Output = func() string { return text }
	return result
}

// notices reads how background commands and subagents ended.
func (s *stream) notices(notices []kit.Block) {
	for _, notice := range notices {
		field := func(tag string) string { return html.UnescapeString(history.Tagged(notice.Inner, tag)) }
		status, isKnown := taskStatuses[field("status")]
		if !isKnown || status == history.Background {
			continue
		}
		call, isShell := s.shells[field("task-id")]
		if !isShell {
			s.agents.Report(&s.Stream, cmp.Or(field("tool-use-id"), field("task-id")), status, field("result"))
			continue
		}
		delete(s.shells, field("task-id"))
		result := shellEnded(status, cmp.Or(field("exit-code"), kit.LineAfter(field("result"), "exited with code ")))
		result.ID = call
		result.Path = field("output-file")
		if _, tail, found := strings.Cut(notice.Inner, "<output-tail truncated="); found {
			block, _, _ := kit.CutBlock("<output-tail truncated=" + tail)
			result.Output = func() string { return html.UnescapeString(block.Inner) }
		}
		s.Send(result)
	}
}

func shellEnded(status history.Status, code string) history.Event {
	exit, err := strconv.Atoi(code)
	switch {
	case err == nil && status != history.CutOff:
		return kit.WithExit(exit)
	case status == history.Succeeded:
		return kit.WithStatus(history.Ended)
	}
	return kit.WithStatus(status)
}
