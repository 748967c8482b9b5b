package opencode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// v1Stream translates version 1 and Kilo, where a message's row is followed by those of its parts.
type v1Stream struct {
	*stream
	message v1Message

	// held are the parts of the current step. They wait for its patch, which
	// comes last and says which files changed.
	held      []jsonl.Value
	heldBytes int

	busyUntil    time.Time // when the last request ended
	lastPrompt   string
	expectReplay bool // after an overflow, the client sends the last prompt again
	expectShell  bool // the next message is a command that the user ran with !
}

// v1Message is the one whose parts are arriving. An assistant message is one model request.
type v1Message struct {
	id      string
	record  jsonl.Value
	texts   []string // of a prompt or a summary, which are sent whole
	body    string   // what a slash command stood for, or what stood before the words
	ignored bool

	spoke        bool // its last step has text
	called       bool // its last step has a tool call
	refused      bool // the user turned a call down, which stops the turn
	awaitsChoice bool // Kilo is asking what to do with a finished plan
}

func (m *v1Message) isUsers() bool   { return m.record.Get("role").Is("user") }
func (m *v1Message) isSummary() bool { return m.record.Get("summary").Bool() }

func (s *v1Stream) translate(r row, record jsonl.Value) {
	if r.kind == messageRow {
		s.closeMessage()
		s.openMessage(r.id, record)
	} else if record.Exists() && !s.message.ignored {
		s.part(record)
	}
}

func (s *v1Stream) openMessage(id string, record jsonl.Value) {
	s.message = v1Message{id: id, record: record}
	s.message.ignored = s.expectShell && !s.message.isUsers()
	s.expectShell = false
	s.AdvanceMillis(record.Get("time", "created"))
	s.Follow(record.Get("path", "cwd"), jsonl.Value{})
}

var v1Bookkeeping = []string{"step-finish", "file", "agent", "retry", "snapshot"}

func (s *v1Stream) part(part jsonl.Value) {
	switch kind := part.Get("type"); string(kind.Word()) {
	case "text":
		s.text(part)
	case "tool":
		s.message.called = true
		s.message.awaitsChoice = s.product == kilo && part.Get("tool").Is("plan_exit") && part.Get("state", "status").Is("completed")
		s.hold(part)
	case "patch":
		s.sendHeld(part.Get("files"))
	case "step-start":
		s.sendHeld(jsonl.Value{})
		s.message.spoke = false
		s.message.called = false
	case "subtask":
		s.subtask(part)
	case "compaction":
		s.expectReplay = part.Get("overflow").Bool()
	case "reasoning":
		s.Inaccessible(kit.Reasoning)
	default:
		if !slices.ContainsFunc(v1Bookkeeping, kind.Is) {
			s.Unrecognized(kind)
		}
	}
}

// subtask reads a slash command that a child carries out. Its arguments are recorded only within its prompt.
func (s *v1Stream) subtask(part jsonl.Value) {
	typed := cmp.Or(part.Get("prompt").Ends(history.MaxOutput), part.Get("description").Text())
	if command := part.Get("command").Text(); command != "" {
		s.message.body = typed
		typed = "/" + command
	}
	s.message.texts = append(s.message.texts, typed)
}

func (s *v1Stream) text(part jsonl.Value) {
	m := &s.message
	text := part.Get("text")
	switch {
	case !m.record.Exists(): // it is unknown who speaks
	case m.isUsers():
		s.usersText(part, text.Ends(history.MaxOutput))
	case part.Get("synthetic").Bool() || part.Get("ignored").Bool():
	case m.isSummary():
		m.texts = append(m.texts, text.Ends(history.MaxOutput))
	default:
		m.spoke = m.spoke || len(text.Word()) > 0
		s.hold(part)
	}
}

// usersText sorts the parts of a user's message. A synthetic one is the client's.
// An ignored one is shown but not sent to the model: a plugin's notice, or Kilo's /goal.
func (s *v1Stream) usersText(part jsonl.Value, text string) {
	switch {
	case s.kiloChoice(s.message.id, text):
	case part.Get("synthetic").Bool():
		s.syntheticText(text)
	case part.Get("ignored").Bool() && !strings.HasPrefix(text, "/goal "):
	default:
		typed := sortTyped(text)
		s.message.texts = append(s.message.texts, typed.Words)
		s.message.body += typed.Preamble
	}
}

func (s *v1Stream) syntheticText(text string) {
	s.expectShell = s.expectShell || text == "The following tool was executed by the user"
	// A background subagent reports as <task id="ID" state="STATE">.
	if rest, isReport := strings.CutPrefix(text, `<task id="`); isReport {
		child, rest, _ := strings.Cut(rest, `" state="`)
		state, _, _ := strings.Cut(rest, `"`)
		status, exit := statusOfJob(state)
		s.sendJobResult(child, text, status, exit)
	}
}

func (s *v1Stream) hold(part jsonl.Value) {
	const mostBytes = 4 << 20
	s.held = append(s.held, part)
	s.heldBytes += len(part.Raw())
	if s.heldBytes > mostBytes {
		s.sendHeld(jsonl.Value{})
	}
}

func (s *v1Stream) sendHeld(changed jsonl.Value) {
	if s.sendStep(step{parts: s.held, toolOf: v1Tool, changed: changed}) {
		s.message.refused = true
	}
	clear(s.held)
	s.held = s.held[:0]
	s.heldBytes = 0
}

func v1Tool(part jsonl.Value) toolUse {
	state := part.Get("state")
	return toolUse{
		id:      part.Get("callID").Text(),
		name:    part.Get("tool").Text(),
		state:   state,
		output:  state.Get("output"),
		started: state.Get("time", "start"),
		ended:   state.Get("time", "end"),
	}
}

func (s *v1Stream) closeMessage() {
	s.sendHeld(jsonl.Value{})
	text := strings.TrimSpace(strings.Join(s.message.texts, "\n"))
	switch {
	case s.message.ignored || !s.message.record.Exists():
	case s.message.isUsers():
		s.closePrompt(unquote(text))
	default:
		s.closeRequest(text)
	}
}

func (s *v1Stream) closePrompt(text string) {
	if text == "" {
		return
	}
	replayed := s.expectReplay && text == s.lastPrompt
	s.lastPrompt = text
	s.expectReplay = false
	if replayed {
		return
	}
	prompt := history.Event{ID: s.message.id, Text: text, Body: s.message.body}
	if s.At.Before(s.busyUntil) {
		prompt.Via = history.Queued
	}
	s.sendPrompt(prompt)
}

func (s *v1Stream) closeRequest(summary string) {
	m := &s.message
	completed := m.record.Get("time", "completed")
	s.AdvanceMillis(completed)
	s.busyUntil = s.At
	if !m.isSummary() { // a summary's figure describes the context that it replaces
		s.Usage(contextSize(m.record.Get("tokens")), 0)
	}
	cutOff, wasCut := cutOffEnding(m.record.Get("finish"))
	switch failure := m.record.Get("error"); {
	case failure.Exists():
		s.EndTurnWith(v1RequestError(failure).ending(s.At))
	case m.isSummary():
		if completed.Exists() && summary != "" {
			s.Send(history.Event{Kind: history.Compaction, Text: summary})
		}
	case m.refused:
		s.EndTurn(schemas.CauseUserInterrupt, refusalEnding)
	case m.awaitsChoice:
		s.EndTurn(schemas.CauseAwaitingUser, kit.PlanApproval.Asks)
	case m.called:
	case m.finishesTurn():
		s.EndTurn(schemas.CauseNone, "")
	case wasCut:
		s.EndTurnWith(cutOff)
	}
}

func (m *v1Message) finishesTurn() bool {
	if finish := m.record.Get("finish"); finish.Exists() {
		return finish.Is("stop")
	}
	// Releases that record no finish record no parentID either.
	return m.spoke && m.record.Get("time", "completed").Exists() && !m.record.Get("parentID").Exists()
}

// isUnanswered is true for a request to which the store has neither a reply nor an error.
func (m *v1Message) isUnanswered() bool {
	hasReply := m.spoke || m.called || len(m.texts) > 0
	hasEnding := m.record.Get("finish").Exists() || m.record.Get("error").Exists()
	return m.record.Get("role").Is("assistant") && !m.ignored && !hasReply && !hasEnding
}

func (s *v1Stream) finish(whole bool) {
	s.closeMessage()
	if !whole || !s.message.isUnanswered() || s.dataFolder == "" {
		return
	}
	asked := kit.Millis(s.message.record.Get("time", "created"))
	if at, text := lastStreamError(s.dataFolder, s.session.id); text != "" && !at.Before(asked) {
		s.At = at
		s.EndTurn(history.CauseOfError(0, text), text)
	}
}
