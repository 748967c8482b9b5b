package opencode

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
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
	images  []string
	ignored bool

	spoke        bool // its last step has text
	called       bool // its last step has a tool call
	refused      bool // the user turned a call down, which stops the turn
	awaitsChoice bool // Kilo is asking what to do with a finished plan
}

func (m *v1Message) isUsers() bool   { return m.record.Get("role").Is("user") }
func (m *v1Message) isSummary() bool { return m.record.Get("summary").Bool() }

func (s *v1Stream) translate(r row) {
	if r.kind != messageRow {
		if part := s.parse(r); part.Exists() && !s.message.ignored {
			s.heldBytes += len(r.data)
			s.part(part)
		}
		return
	}
	s.closeMessage()
	s.rows.Reset()
	record := s.parse(r)
	s.message = v1Message{id: r.id, record: record}
	s.message.ignored = s.expectShell && !s.message.isUsers()
	s.expectShell = false
	s.AdvanceMillis(record.Get("time", "created"))
	s.Follow(record.Get("path", "cwd"), jsonl.Value{})
	s.root = cmp.Or(files.CleanPath(record.Get("path", "root").Text()), s.root)
}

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
		s.sendSnapshot(part.Get("snapshot"))
	case "step-finish", "reasoning":
		s.hold(part)
	case "file":
		s.message.images = append(s.message.images, imageIn(part)...)
	case "subtask":
		s.subtask(part)
	case "compaction":
		s.expectReplay = part.Get("overflow").Bool()
	default:
		s.Unrecognized(kind, "agent", "retry", "snapshot")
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
	if report, _, _ := kit.CutBlock(text); report.Tag == "task" {
		s.LateResult(report.Attribute("id"), kit.Printing(jobResult(report.Attribute("state")), unwrap(text)))
	}
}

func (s *v1Stream) hold(part jsonl.Value) {
	const mostBytes = 4 << 20
	s.held = append(s.held, part)
	if s.heldBytes > mostBytes {
		s.sendHeld(jsonl.Value{})
	}
}

func (s *v1Stream) sendHeld(changed jsonl.Value) {
	s.message.refused = s.sendStep(s.held, changed) || s.message.refused
	s.held = slices.Delete(s.held, 0, len(s.held))
	s.heldBytes = 0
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
	if text == "" && len(s.message.images) == 0 {
		return
	}
	replayed := s.expectReplay && text == s.lastPrompt
	s.lastPrompt = text
	s.expectReplay = false
	if replayed {
		return
	}
	prompt := history.Event{ID: s.message.id, Text: text, Body: s.message.body, Images: s.message.images}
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
	// Releases that record no finish record no parentID either.
	isEarly := !m.record.Get("finish").Exists() && !m.record.Get("parentID").Exists()
	switch {
	case m.record.Get("error").Exists():
		s.holdFailure(m.record.Get("error"))
	case m.isSummary():
		if completed.Exists() && summary != "" {
			s.Compact(summary)
		}
	case m.awaitsChoice && !m.refused:
		s.Hold(schemas.CauseAwaitingUser, kit.PlanApproval.Asks)
	case isEarly && m.spoke && !m.called && completed.Exists():
		s.Hold(schemas.CauseNone, "")
	default:
		s.holdEnding(m.record, m.called, m.refused)
	}
	s.CloseTurn()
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
	if at, text := lastStreamError(s.dataFolder, s.session.ID); text != "" && !at.Before(asked) {
		s.At = at
		s.HoldError(0, text)
	}
}

// lastStreamError returns the failure of a session's last model request. While
// the client retries, which can take days, only its log has it.
func lastStreamError(root, id string) (at time.Time, text string) {
	tail, _ := editor.End(filepath.Join(root, "log", "opencode.log"), 4<<20)
	mark := []byte(" session.id=" + id + " ")
	for recorded := range bytes.Lines(tail) {
		if !bytes.Contains(recorded, mark) {
			continue
		}
		switch line := " " + strings.TrimSpace(string(recorded)); {
		case logField(line, "small") == "true": // the request for a title
		case logField(line, "message") == "stream":
			text = ""
		case logField(line, "message") == "stream error":
			at, _ = time.Parse(time.RFC3339, logField(line, "timestamp"))
			text = strings.TrimPrefix(logField(line, "error.error"), "AI_APICallError: ")
		}
	}
	return at, text
}

// logField reads key=value or key="quoted value".
func logField(line, key string) string {
	_, rest, _ := strings.Cut(line, " "+key+"=")
	value, _, _ := strings.Cut(rest, " ")
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		value, _ = strconv.Unquote(quoted)
	}
	return strings.ToValidUTF8(value, "\uFFFD")
}
