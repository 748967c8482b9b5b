package opencode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/schemas"
)

// message is the one whose parts are arriving. An assistant message is one model request.
type message struct {
	id     string
	record jsonl.Value
	texts  []string // of a prompt or a summary, which are sent whole
	spoke  bool     // its last step has text
	called bool     // its last step has a tool call
	ignore bool
}

func (m *message) isUsers() bool   { return m.record.Get("role").Is("user") }
func (m *message) isSummary() bool { return m.record.Get("summary").Bool() }

type turnState struct {
	busyUntil  time.Time // when the last request ended
	prompt     string
	replays    bool // after an overflow, the client sends the last prompt again
	usersShell bool // the next message is a command that the user ran with !
	refused    bool // the user turned a call down, which stops the turn
	reverted   bool
	rewindTo   string
}

func (s *stream) openMessage(id string, record jsonl.Value) {
	s.message = message{id: id, record: record, ignore: s.turn.usersShell && !record.Get("role").Is("user")}
	s.turn.usersShell, s.turn.refused = false, false
	s.turn.reverted = s.turn.reverted || id == s.session.revertedTo
	s.AdvanceMillis(record.Get("time", "created"))
	s.Follow(record.Get("path", "cwd"), jsonl.Value{})
}

var bookkeeping = []string{"step-finish", "file", "agent", "retry", "snapshot"}

func (s *stream) part(part jsonl.Value) {
	if s.message.ignore {
		return
	}
	switch kind := part.Get("type"); string(kind.Word()) {
	case "text":
		s.text(part)
	case "tool":
		s.message.called = true
		s.hold(part)
	case "patch":
		s.flush(part.Get("files"))
	case "step-start":
		s.flush(jsonl.Value{})
		s.message.spoke, s.message.called = false, false
	case "subtask": // a slash command that a child carries out
		s.message.texts = append(s.message.texts, history.SubjectOf(part, "prompt", "description"))
	case "compaction":
		s.turn.replays = part.Get("overflow").Bool()
	case "reasoning":
		s.Inaccessible(sourcekit.Reasoning)
	default:
		if !slices.ContainsFunc(bookkeeping, kind.Is) {
			s.Unrecognized(kind)
		}
	}
}

func (s *stream) text(part jsonl.Value) {
	switch text := part.Get("text"); {
	case part.Get("synthetic").Bool() || part.Get("ignored").Bool():
		s.turn.usersShell = s.turn.usersShell || text.Is("The following tool was executed by the user")
	case s.message.isUsers() || s.message.isSummary():
		s.message.texts = append(s.message.texts, text.Ends(history.MaxOutput))
	case s.message.record.Exists(): // else it is unknown who speaks
		s.message.spoke = s.message.spoke || len(text.Word()) > 0
		s.hold(part)
	}
}

func (s *stream) closeMessage() {
	s.flush(jsonl.Value{})
	text := strings.TrimSpace(strings.Join(s.message.texts, "\n"))
	switch {
	case s.message.ignore || !s.message.record.Exists():
	case s.message.isUsers():
		s.prompt(unquote(text))
	default:
		s.closeRequest(text)
	}
}

func (s *stream) prompt(text string) {
	if text == "" || s.Child != "" {
		return
	}
	replayed := s.turn.replays && text == s.turn.prompt
	if s.turn.prompt, s.turn.replays = text, false; replayed {
		return
	}
	prompt := history.Event{Kind: history.Prompt, ID: s.message.id, Text: text}
	if s.At.Before(s.turn.busyUntil) {
		prompt.Via = history.Queued
	}
	if s.turn.reverted && s.turn.rewindTo == "" {
		s.turn.rewindTo = prompt.ID
	}
	s.Send(prompt)
}

// unquote undoes what `opencode run` does to an argument with spaces.
func unquote(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	inner := text[1 : len(text)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

func (s *stream) closeRequest(summary string) {
	m := &s.message
	completed, finish := m.record.Get("time", "completed"), m.record.Get("finish")
	s.AdvanceMillis(completed)
	s.turn.busyUntil = s.At
	tokens := m.record.Get("tokens")
	size := tokens.Get("input").Int() + tokens.Get("cache", "read").Int() + tokens.Get("cache", "write").Int()
	if !m.isSummary() { // a summary's figure describes the context that it replaces
		s.Usage(size, 0)
	}
	switch failure := m.record.Get("error"); {
	case failure.Exists():
		s.EndTurnWith(endOf(failure, s.At))
	case m.isSummary():
		if completed.Exists() && summary != "" {
			s.Send(history.Event{Kind: history.Compaction, Text: summary})
		}
	case s.turn.refused:
		s.EndTurn(schemas.CauseUserInterrupt, "the user refused a tool call")
	case m.called:
	case finish.Is("stop"), !finish.Exists() && completed.Exists() && m.spoke && !m.record.Get("parentID").Exists():
		// Releases that record no finish record no parentID either.
		s.EndTurn(schemas.CauseNone, "")
	case finish.Is("length"), finish.Is("content-filter"):
		s.EndTurn(schemas.CauseAPIError, "the reply was cut off: "+finish.Text())
	}
}

func endOf(failure jsonl.Value, at time.Time) history.Event {
	data, name := failure.Get("data"), failure.Get("name").Text()
	end := history.Event{Text: cmp.Or(data.Get("message").Ends(history.MaxOutput), name)}
	switch name {
	case "MessageAbortedError":
		end.Cause = schemas.CauseUserInterrupt
	case "ContextOverflowError":
		end.Cause = schemas.CauseContextOverflow
	default:
		end.Cause = history.CauseOfError(data.Get("statusCode").Int(), end.Text+" "+data.Get("responseBody").Ends(4096))
	}
	if wait, _ := strconv.Atoi(data.Get("responseHeaders", "retry-after").Text()); wait > 0 && end.Cause == schemas.CauseUsageLimit {
		end.Limit = history.Limit{Percent: 100, ResetsAt: at.Add(time.Duration(wait) * time.Second)}
	}
	return end
}

func (s *stream) finish() {
	m := &s.message
	unanswered := m.record.Get("role").Is("assistant") && !m.spoke && !m.called && len(m.texts) == 0 && !m.ignore
	if unanswered && !m.record.Get("finish").Exists() && !m.record.Get("error").Exists() {
		if at, text := lastStreamError(s.root, s.session.id); text != "" && !at.Before(sourcekit.Millis(m.record.Get("time", "created"))) {
			s.At = at
			s.EndTurn(history.CauseOfError(0, text), text)
		}
	}
	// What /undo took back stays in the store until the next prompt.
	if s.turn.rewindTo != "" {
		s.Send(history.Event{Kind: history.Rewind, ID: s.turn.rewindTo})
	}
}
