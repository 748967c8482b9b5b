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
type v2Stream struct {
	*stream
	root string // of the project; lists of changed files are relative to it

	// end is how the turn ends unless it goes on; its Cause is "" while nothing says so.
	// It is held back because the client retries after errors, and because
	// sessions copied from version 1 have no idle rows.
	end          history.Event
	inTurn       bool // the turn has had no idle row yet
	betweenSteps bool // the last reply's calls have returned, so the agent is about to go on
	prompted     bool
	goalID       string
}

func newV2Stream(s *stream) *v2Stream {
	return &v2Stream{stream: s, root: projectRoot(s.Dir, s.session.subpath)}
}

func projectRoot(dir, subpath string) string {
	return strings.TrimSuffix(history.CleanPath(dir), "/"+subpath)
}

// v2Bookkeeping includes "shell", a command that the user ran with !.
var v2Bookkeeping = []string{"agent-switched", "model-switched", "system", "shell"}

func (s *v2Stream) translate(r row, record jsonl.Value) {
	if !record.Exists() {
		return
	}
	switch r.kind {
	case "user":
		s.user(r.id, record)
	case inboxRow:
		s.inbox(r.id, record)
	case "skill":
		s.startTurn(record)
		s.sendPrompt(history.Event{ID: r.id, Text: "/" + record.Get("skill").Text(), Body: record.Get("text").Ends(history.MaxOutput)})
	case "synthetic":
		s.synthetic(r.id, record)
	case "assistant":
		s.assistant(record)
	case "compaction":
		s.compaction(record)
	case "idle":
		s.idle(record)
	case originRow:
		s.move(record.Get("previous"))
	case "location-switched":
		s.move(record)
	default:
		if !slices.Contains(v2Bookkeeping, r.kind) {
			history.AddOnce(&s.Report.Unrecognized, strings.ToValidUTF8(r.kind, ""))
		}
	}
}

func (s *v2Stream) move(to jsonl.Value) {
	if dir := to.Get("location", "directory").Text(); dir != "" {
		s.Place(dir, history.GitPlace{})
		s.root = projectRoot(dir, to.Get("subpath").Text())
	}
}

// sendEnd sends the ending that was held back, if there is one.
func (s *v2Stream) sendEnd() {
	if s.end.Cause != "" {
		s.EndTurnWith(s.end)
		s.end = history.Event{}
	}
}

func (s *v2Stream) startTurn(record jsonl.Value) {
	s.sendEnd()
	s.inTurn = true
	s.AdvanceMillis(record.Get("time", "created"))
}

func (s *v2Stream) user(id string, record jsonl.Value) {
	s.startTurn(record)
	via := history.Typed
	if s.betweenSteps {
		via = history.Queued
	}
	s.prompt(id, record, via)
}

// inbox sends a prompt that was still queued when the work stopped. It comes
// before an ending that cut the turn short, so that the cause stays the last word.
func (s *v2Stream) inbox(id string, payload jsonl.Value) {
	if s.end.Cause == schemas.CauseNone {
		s.sendEnd()
	}
	s.prompt(id, payload, history.Queued)
}

func (s *v2Stream) prompt(id string, record jsonl.Value, via history.Via) {
	metadata := record.Get("metadata")
	switch {
	case metadata.Get("source").Is("goal"):
		s.goal(id, record)
		return
	case metadata.Get("schedule").Exists() && s.prompted:
		return // a schedule's words count only as the task of a session that has no other
	}
	typed := sortTyped(record.Get("text").Ends(history.MaxOutput))
	body := []string{typed.Preamble}
	for skill := range record.Get("skills").Items() {
		body = append(body, skill.Get("text").Ends(history.MaxOutput))
	}
	s.prompted = true
	s.sendPrompt(history.Event{ID: id, Via: via, Text: unquote(typed.Words), Body: strings.TrimSpace(strings.Join(body, "\n"))})
}

// goal sends the user's /goal, which the client quotes again each time that it urges the agent on.
func (s *v2Stream) goal(id string, record jsonl.Value) {
	goalID := record.Get("metadata", "goalID").Text()
	objective := history.Tagged(record.Get("text").Ends(history.MaxOutput), "untrusted_objective")
	if goalID == s.goalID || objective == "" {
		return
	}
	s.goalID = goalID
	s.prompted = true
	s.startTurn(record)
	s.sendPrompt(history.Event{ID: id, Text: kit.Unescaped(objective)})
}

func (s *v2Stream) synthetic(id string, record jsonl.Value) {
	metadata := record.Get("metadata")
	status, exit := statusOfJob(metadata.Get("state").Text())
	var job string
	switch string(metadata.Get("source").Word()) {
	case "goal":
		s.goal(id, record)
		return
	case "subagent":
		job = metadata.Get("childID").Text()
	case "shell":
		job = metadata.Get("shellID").Text()
		if status == history.Succeeded {
			status, exit = statusOfCommand(metadata)
		}
	default:
		return
	}
	s.AdvanceMillis(record.Get("time", "created"))
	s.sendJobResult(job, record.Get("text").Ends(history.MaxOutput), status, exit)
}

func (s *v2Stream) assistant(record jsonl.Value) {
	if !s.inTurn {
		s.sendEnd() // the client began this turn by itself
	}
	s.inTurn = true
	s.AdvanceMillis(record.Get("time", "created"))
	reply := step{toolOf: v2Tool, changed: record.Get("snapshot", "files"), root: s.root}
	called := false
	for part := range record.Get("content").Items() {
		switch kind := part.Get("type"); {
		case kind.Is("tool") || kind.Is("text"):
			called = called || kind.Is("tool")
			reply.parts = append(reply.parts, part)
		case kind.Is("reasoning"):
			s.Inaccessible(kit.Reasoning)
		default:
			s.Unrecognized(kind)
		}
	}
	refused := s.sendStep(reply)
	completed := record.Get("time", "completed")
	s.AdvanceMillis(completed)
	s.Usage(contextSize(record.Get("tokens")), 0)
	s.end = s.endingOf(record, called, refused)
	s.betweenSteps = called && completed.Exists() && s.end.Cause == ""
}

func v2Tool(part jsonl.Value) toolUse {
	state := part.Get("state")
	return toolUse{
		id:      part.Get("id").Text(),
		name:    part.Get("name").Text(),
		state:   state,
		output:  state.Get("content"),
		started: part.Get("time", "created"),
		ended:   part.Get("time", "completed"),
	}
}

// endingOf returns how the turn ends if this reply is its last.
func (s *v2Stream) endingOf(reply jsonl.Value, called, refused bool) history.Event {
	switch {
	case refused:
		return history.Event{Cause: schemas.CauseUserInterrupt, Text: refusalEnding}
	case reply.Get("retry", "error").Exists():
		return v2RequestError(reply.Get("retry", "error")).ending(s.At)
	case reply.Get("error").Exists():
		return v2RequestError(reply.Get("error")).ending(s.At)
	case called:
		return history.Event{}
	case reply.Get("finish").Is("stop"):
		return history.Event{Cause: schemas.CauseNone}
	}
	end, _ := cutOffEnding(reply.Get("finish"))
	return end
}

func (s *v2Stream) compaction(record jsonl.Value) {
	if !record.Get("status").Is("completed") {
		return
	}
	if !s.inTurn || s.end.Cause == schemas.CauseNone {
		s.sendEnd()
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
	cutShort := s.end.Cause != "" && s.end.Cause != schemas.CauseNone
	switch outcome := record.Get("outcome"); {
	case outcome.Is("failed"):
		s.failTurn(v2RequestError(record.Get("error")))
	case cutShort: // the reply says more, as when the user gave up on the retries after a limit
	case outcome.Is("interrupted"):
		s.end = history.Event{Cause: schemas.CauseUserInterrupt}
	case outcome.Is("succeeded"):
		s.end = history.Event{Cause: schemas.CauseNone}
	}
}

func (s *v2Stream) failTurn(failure requestError) {
	end := failure.ending(s.At)
	switch {
	case end.Cause == schemas.CauseUserInterrupt:
		end.Cause = schemas.CauseAbrupt // the server gave up restarting the turn; the user's own stop is "interrupted"
	case end.Cause == schemas.CauseAPIError && s.end.Cause == schemas.CauseContextOverflow:
		return // the compaction that was to cure the overflow failed
	}
	s.end = end
}

func (s *v2Stream) finish(bool) { s.sendEnd() }
