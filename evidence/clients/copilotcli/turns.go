package copilotcli

import (
	"maps"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

func (s *stream) user(data jsonl.Value) {
	// Skills, other agents and the autopilot also speak in the user's name, and say so.
	from := data.Get("source").Text()
	isUsers := from == "" || from == "user"
	if !isUsers || data.Get("isAutopilotContinuation").Bool() {
		return
	}
	content := data.Get("content").Ends(history.MaxOutput)
	sorted := kit.SortUserText(content, kit.Unmarked)
	prompt := history.Event{Kind: history.Prompt, ID: s.record.Get("id").Text(), Text: sorted.Words, Body: sorted.Preamble}
	if strings.TrimSpace(content) == "" {
		prompt.Text = wordAttachments(data.Get("attachments"))
	}
	if s.child != "" || prompt.Text == "" || strings.HasPrefix(prompt.Text, "<skill-context") {
		return
	}
	if data.Get("delivery").Is("steering") {
		prompt.Via = history.Queued
	} else {
		s.closeTurn()
	}
	s.inTurn = true
	s.unfinished = ""
	s.send(prompt)
}

// wordAttachments stands for a prompt without words, as in "(attached: chart.png)".
func wordAttachments(attachments jsonl.Value) string {
	var names []string
	for attachment := range attachments.Items() {
		names = append(names, history.SubjectOf(attachment, "displayName", "path", "type"))
	}
	if len(names) == 0 {
		return ""
	}
	return "(attached: " + strings.Join(names, ", ") + ")"
}

func (s *stream) reply(data jsonl.Value) {
	if data.Get("reasoningOpaque").Exists() || data.Get("encryptedContent").Exists() {
		s.Inaccessible(kit.Reasoning)
	}
	s.say(data.Get("content"))
	s.spoke = true
	for range data.Get("toolRequests").Items() {
		s.spoke = false
	}
}

func (s *stream) say(content jsonl.Value) {
	if text := content.Ends(history.MaxOutput); strings.TrimSpace(text) != "" {
		s.lastWords = text
		s.send(history.Event{Kind: history.Message, Text: text})
	}
}

func (s *stream) failure(data jsonl.Value) {
	text := data.Get("message").Ends(history.MaxOutput)
	cause := history.CauseOfError(data.Get("statusCode").Int(), data.Get("errorType").Text()+" "+text)
	if data.Get("errorType").Is("context_limit") {
		cause = schemas.CauseContextOverflow
	}
	// An error between turns, as from a failed sign-in or hook, stopped no work.
	if s.inTurn {
		s.endTurn(cause, text)
	}
}

// abort ends the calls under way, which get no completion of their own.
func (s *stream) abort(reason string) {
	if !s.inTurn {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		if call := s.open[id]; call.in == s {
			delete(s.open, id)
			s.send(history.Event{Kind: history.Result, ID: id, Status: history.CutOff})
		}
	}
	cause := history.CauseOfError(0, reason) // such as autopilot_credit_limit
	if cause == schemas.CauseAPIError {
		cause = schemas.CauseUserInterrupt
	}
	s.endTurn(cause, reason)
}

// taskComplete reads the autopilot's verdict on its task.
func (s *stream) taskComplete(data jsonl.Value) {
	s.say(data.Get("summary"))
	success := data.Get("success")
	switch outcome := data.Get("outcome"); {
	case outcome.Is("continue"): // the claim was rejected, and the work goes on
		return
	case outcome.Is("blocked"):
		s.unfinished = schemas.CauseAwaitingUser
	case success.Exists() && !success.Bool(), outcome.Exists() && !outcome.Is("completed"):
		s.unfinished = schemas.CauseUnknown
	default:
		s.unfinished = ""
	}
	s.finishTurn()
}

// childCompleted also answers the call of a child that ran in the background, with its last words.
func (s *stream) childCompleted(call string) {
	if s.inTurn {
		s.endTurn(schemas.CauseNone, "")
	}
	if parent := s.detached[call]; parent != nil {
		delete(s.detached, call)
		parent.send(history.Event{Kind: history.Result, ID: call, Output: func() string { return s.lastWords }})
	}
}

func (s *stream) leave(how string) {
	record := s.record
	s.record = jsonl.Value{} // the turn stopped at its last event, not now
	defer func() { s.record = record }()
	s.closeTurn()
	if s.inTurn {
		s.endTurn(schemas.CauseAbrupt, how)
	}
}

func (s *stream) closeTurn() {
	if s.spoke {
		s.finishTurn()
	}
}

// finishTurn ends a turn that nothing cut short.
func (s *stream) finishTurn() {
	switch s.unfinished {
	case "":
		s.endTurn(schemas.CauseNone, "")
	case schemas.CauseAwaitingUser:
		s.endTurn(s.unfinished, "the agent closed its task as blocked")
	default:
		s.endTurn(s.unfinished, "the agent closed its task as unsuccessful")
	}
}

func (s *stream) endTurn(cause schemas.Cause, text string) {
	s.inTurn = false
	s.spoke = false
	s.send(history.Event{Kind: history.TurnEnd, Cause: cause, Text: text})
}
