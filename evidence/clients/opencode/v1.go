package opencode

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// v1Stream translates version 1 and Kilo, where an assistant's message is one model request.
type v1Stream struct {
	*stream
	busyUntil    time.Time   // when the last request ended
	unanswered   jsonl.Value // the last message, if it is a request with neither a reply nor an error
	lastPrompt   string
	expectReplay bool // after an overflow, the client sends the last prompt again
	expectShell  bool // the next message is a command that the user ran with !
}

func (s *v1Stream) translate(record jsonl.Value, m message) {
	parts := make([]jsonl.Value, 0, len(m.parts))
	for _, data := range m.parts {
		if part := s.parse(data); part.Exists() {
			parts = append(parts, part)
		}
	}
	s.AdvanceMillis(record.Get("time", "created"))
	s.Follow(record.Get("path", "cwd"), jsonl.Value{})
	s.root = cmp.Or(files.CleanPath(record.Get("path", "root").Text()), s.root)
	isUsersCommand := s.expectShell
	s.expectShell, s.unanswered = false, jsonl.Value{}
	if record.Get("role").Is("user") {
		s.prompt(m.id, parts)
	} else if !isUsersCommand {
		s.request(record, parts)
	}
}

func (s *v1Stream) prompt(id string, parts []jsonl.Value) {
	prompt := history.Event{ID: id}
	for _, part := range parts {
		switch kind, text := part.Get("type"), part.Get("text").Ends(history.MaxOutput); {
		case kind.Is("file"):
			prompt.Images = append(prompt.Images, imageIn(part)...)
		case kind.Is("compaction"):
			s.expectReplay = part.Get("overflow").Bool()
		case kind.Is("subtask"): // a slash command that a child carries out; its arguments are recorded only within its prompt
			typed := cmp.Or(part.Get("prompt").Ends(history.MaxOutput), part.Get("description").Text())
			if command := part.Get("command").Text(); command != "" {
				prompt.Body, typed = typed, "/"+command
			}
			prompt.Text = kit.JoinLines(prompt.Text, typed)
		case !kind.Is("text"):
			s.Unrecognized(kind, "agent")
		case s.kiloChoice(id, text):
		case part.Get("synthetic").Bool():
			s.synthetic(text)
		case part.Get("ignored").Bool() && !strings.HasPrefix(text, "/goal "): // shown but not sent to the model, as a plugin's notice is
		default:
			typed := sortTyped(text)
			prompt.Text = kit.JoinLines(prompt.Text, typed.Words)
			prompt.Body += typed.Preamble
		}
	}
	if prompt.Text = unquote(prompt.Text); prompt.Text == "" && len(prompt.Images) == 0 {
		return
	}
	if s.At.Before(s.busyUntil) {
		prompt.Via = history.Queued
	}
	if !s.expectReplay || prompt.Text != s.lastPrompt {
		s.sendPrompt(prompt)
	}
	s.lastPrompt, s.expectReplay = prompt.Text, false
}

func (s *v1Stream) synthetic(text string) {
	s.expectShell = s.expectShell || text == "The following tool was executed by the user"
	// A background subagent reports as <task id="ID" state="STATE">.
	if report, _, _ := kit.CutBlock(text); report.Tag == "task" {
		s.EndTask(kit.TaskEnd{Task: report.Attribute("id"), Status: report.Attribute("state"), Output: unwrap(text)})
	}
}

// What Kilo writes in the user's name for each choice that it offers after a plan.
const (
	kiloImplement = "Implement the plan above."
	kiloRefine    = "Continue refining the plan. Do not implement yet."
	// In a new session: "Plan file: PATH", this sentence, and notes from the planning session.
	kiloPlanFile = "Plan file: "
	kiloHandover = "Read this file first and treat it as the source of truth for implementation."
)

// kiloChoice translates one of Kilo's stock prompts, and reports whether text was one.
func (s *v1Stream) kiloChoice(id, text string) bool {
	accepted := history.Event{ID: id, Via: history.Accepted, Text: kit.PlanAccepted}
	switch {
	case s.product != kilo:
		return false
	case text == kiloImplement:
		s.sendPrompt(accepted)
	case text == kiloRefine:
		s.sendPrompt(history.Event{ID: id, Via: history.Answered, Text: text})
	case strings.HasPrefix(text, kiloPlanFile) && strings.Contains(text, kiloHandover):
		s.Send(history.Event{Kind: history.Proposal, Path: kit.LineAfter(text, kiloPlanFile), Text: text})
		s.sendPrompt(accepted)
	default:
		return false
	}
	return true
}

// request reads an assistant's message. If its record is lost, it is unknown who speaks, and only the calls count.
func (s *v1Stream) request(record jsonl.Value, parts []jsonl.Value) {
	isSummary, summary := record.Get("summary").Bool(), ""
	var held []jsonl.Value // the parts of a step wait for its patch, which comes last and says which files changed
	for _, part := range parts {
		switch kind := part.Get("type"); {
		case kind.Is("step-start"), kind.Is("patch"):
			s.sendStep(held, part.Get("files"))
			held = append(held[:0], part)
		case kind.Is("text") && (!record.Exists() || part.Get("synthetic").Bool() || part.Get("ignored").Bool()):
		case kind.Is("text") && isSummary:
			summary = kit.JoinLines(summary, part.Get("text").Ends(history.MaxOutput))
		default:
			held = append(held, part)
		}
	}
	s.sendStep(held, jsonl.Value{})
	completed, isFinished := record.Get("time", "completed"), record.Get("finish").Exists()
	s.AdvanceMillis(completed)
	s.busyUntil = s.At
	if !isSummary { // a summary's figure describes the context that it replaces
		s.Usage(contextSize(record.Get("tokens")), 0)
	}
	isEarly := !isFinished && !record.Get("parentID").Exists() // releases that record no finish record no parentID either
	switch {
	case record.Get("error").Exists():
		s.holdFailure(record.Get("error"))
	case !isFinished && !s.step.spoke && !s.step.called && summary == "":
		s.unanswered = record
	case isSummary && completed.Exists() && summary != "":
		s.Compact(summary)
	case isSummary, !record.Exists():
	case s.step.awaitsChoice && !s.step.refused:
		s.Hold(schemas.CauseAwaitingUser, kit.PlanApproval.Asks)
	case isEarly && !s.step.called && completed.Exists():
		s.Hold(schemas.CauseNone, "")
	default:
		s.holdEnding(record)
	}
	s.CloseTurn()
}

// holdLoggedError looks up why the last model request got no answer. While the client retries, which can take days, only its log says so.
func (s *v1Stream) holdLoggedError() {
	if !s.unanswered.Exists() || s.dataFolder == "" {
		return
	}
	tail, _ := kit.Tail(filepath.Join(s.dataFolder, "log", "opencode.log"), 4<<20)
	mark := []byte(" session.id=" + s.session.ID + " ")
	failure := ""
	for recorded := range bytes.Lines(tail) {
		if !bytes.Contains(recorded, mark) {
			continue
		}
		line := " " + strings.TrimSpace(string(recorded))
		isTitles := logField(line, "small") == "true"
		if message := logField(line, "message"); !isTitles && (message == "stream" || message == "stream error") {
			failure = line
		}
	}
	at, _ := time.Parse(time.RFC3339, logField(failure, "timestamp"))
	if text := logField(failure, "error.error"); text != "" && !at.Before(kit.Millis(s.unanswered.Get("time", "created"))) {
		s.At = at
		s.HoldError(0, strings.TrimPrefix(text, "AI_APICallError: "))
	}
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
