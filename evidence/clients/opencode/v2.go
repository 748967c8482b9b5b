package opencode

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// v2Stream translates version 2, where a row is a whole message and an "idle" row closes each turn.
// An ending is only held until then: the client retries after errors, and sessions copied from version 1 have no such rows.
type v2Stream struct {
	*stream
	inTurn       bool // the turn has had no idle row yet
	betweenSteps bool // the last reply's calls have returned, so the agent is about to go on
	prompted     bool
	goalID       string
}

func (s *v2Stream) translate(record jsonl.Value, m message) {
	if !record.Exists() {
		return
	}
	switch m.kind {
	case "user":
		s.startTurn(record)
		s.prompt(m.id, record, s.betweenSteps)
	case inboxKind:
		s.prompt(m.id, record, true)
	case "skill":
		s.startTurn(record)
		s.sendPrompt(history.Event{ID: m.id, Text: "/" + record.Get("skill").Text(), Body: record.Get("text").Ends(history.MaxOutput)})
	case "synthetic":
		s.synthetic(m.id, record)
	case "assistant":
		s.assistant(record)
	case "compaction":
		s.compaction(record)
	case "idle":
		s.idle(record)
	case originKind:
		s.move(record.Get("previous"))
	case "location-switched":
		s.move(record)
	case "agent-switched", "model-switched", "system", "shell": // the last is a command that the user ran with !
	default:
		history.AddOnce(&s.Report.Unrecognized, strings.ToValidUTF8(m.kind, ""))
	}
}

func (s *v2Stream) move(to jsonl.Value) {
	if dir := to.Get("location", "directory").Text(); dir != "" {
		s.Place(dir, history.GitPlace{})
		s.root = projectRoot(dir, to.Get("subpath").Text())
	}
}

func (s *v2Stream) startTurn(record jsonl.Value) {
	s.CloseTurn()
	s.inTurn = true
	s.AdvanceMillis(record.Get("time", "created"))
}

func (s *v2Stream) prompt(id string, record jsonl.Value, isQueued bool) {
	if s.goal(id, record) || record.Get("metadata", "schedule").Exists() && s.prompted {
		return // a schedule's words count only as the task of a session that has no other
	}
	typed := sortTyped(record.Get("text").Ends(history.MaxOutput))
	prompt := history.Event{ID: id, Text: unquote(typed.Words), Body: typed.Preamble}
	for skill := range record.Get("skills").Items() {
		prompt.Body = kit.JoinLines(prompt.Body, skill.Get("text").Ends(history.MaxOutput))
	}
	for file := range record.Get("files").Items() {
		prompt.Images = append(prompt.Images, imageIn(file)...)
	}
	if isQueued {
		prompt.Via = history.Queued
	}
	s.prompted = true
	s.sendPrompt(prompt)
}

// goal reports whether a record is of the user's /goal. The client quotes that again each time that it urges the agent on.
func (s *v2Stream) goal(id string, record jsonl.Value) bool {
	if !record.Get("metadata", "source").Is("goal") {
		return false
	}
	goalID := record.Get("metadata", "goalID").Text()
	if objective := history.Tagged(record.Get("text").Ends(history.MaxOutput), "untrusted_objective"); goalID != s.goalID && objective != "" {
		s.goalID = goalID
		s.prompted = true
		s.startTurn(record)
		s.sendPrompt(history.Event{ID: id, Text: kit.Unescaped(objective), IsGoal: true})
	}
	return true
}

func (s *v2Stream) synthetic(id string, record jsonl.Value) {
	if s.goal(id, record) {
		return
	}
	metadata := record.Get("metadata")
	job, output := history.SubjectOf(metadata, "childID", "shellID"), unwrap(record.Get("text").Ends(history.MaxOutput))
	if s.Knows(job) {
		s.AdvanceMillis(record.Get("time", "created"))
	}
	if state := metadata.Get("state").Text(); state == "completed" && metadata.Get("source").Is("shell") {
		s.LateResult(job, kit.Printing(commandResult(metadata), output))
	} else {
		s.EndTask(kit.TaskEnd{Task: job, Status: state, Output: output})
	}
}

func (s *v2Stream) assistant(record jsonl.Value) {
	if !s.inTurn {
		s.startTurn(record) // the client began it by itself
	}
	s.AdvanceMillis(record.Get("time", "created"))
	s.sendSnapshot(record.Get("snapshot", "start"))
	s.sendStep(slices.Collect(record.Get("content").Items()), record.Get("snapshot", "files"))
	completed := record.Get("time", "completed")
	s.AdvanceMillis(completed)
	s.sendSnapshot(record.Get("snapshot", "end"))
	s.Usage(contextSize(record.Get("tokens")), 0)
	s.holdEnding(record)
	s.betweenSteps = s.step.called && completed.Exists() && s.Held() == ""
}

func (s *v2Stream) compaction(record jsonl.Value) {
	if !record.Get("status").Is("completed") {
		return
	}
	if !s.inTurn || s.Held() == schemas.CauseNone {
		s.CloseTurn()
	}
	s.AdvanceMillis(record.Get("time", "created"))
	s.Send(history.Event{Kind: history.Compaction, Text: record.Get("summary").Ends(history.MaxOutput)})
}

// idle closes a turn. One also follows /compact, and then says nothing of the work.
func (s *v2Stream) idle(record jsonl.Value) {
	if !s.inTurn {
		return
	}
	s.inTurn = false
	s.betweenSteps = false
	s.AdvanceMillis(record.Get("time", "created"))
	switch outcome, held := record.Get("outcome"), s.Held(); {
	case outcome.Is("failed"):
		s.holdFailure(record.Get("error"))
		if s.Held() == schemas.CauseUserInterrupt { // the user's own stop is "interrupted"
			s.Hold(schemas.CauseAbrupt, "the server gave up restarting the turn")
		} else if s.Held() == schemas.CauseAPIError && held == schemas.CauseContextOverflow {
			s.Hold(held, "the compaction that was to cure an overflow failed")
		}
	case held != "" && held != schemas.CauseNone: // the reply says more, as when the user gave up on the retries after a limit
	case outcome.Is("interrupted"):
		s.Hold(schemas.CauseUserInterrupt, "")
	case outcome.Is("succeeded"):
		s.Hold(schemas.CauseNone, "")
	}
}
