package tools

import (
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func moonThread(w *fixture.World, id string) *fixture.Codex {
	thread := w.Codex(id, w.Project, "")
	thread.Prompt("Add moon phases to the table")
	thread.Create("moon.go", "package almanac\n\nconst synodicMonth = 29.53\n")
	return thread
}

func TestALaterGreetingDoesNotBeatInterruptedWork(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("work")
	w.Now = w.Now.Add(20 * time.Hour)
	greeting := w.Codex("greeting", w.Project, "")
	greeting.Prompt("hi")
	greeting.Finish("Hello!")
	greeting.Save()
	result := recoverIn(w, takeOver)
	wantSame(t, "session", result.Source.SessionID, "work")
	wantSame(t, "mode", result.Mode, schemas.ModeContinue)
}

func TestATaskThatHitTheLimitAtOnceBeatsFinishedWork(t *testing.T) {
	w := fixture.New(t)
	finished := moonThread(w, "finished")
	finished.Finish("Added.")
	finished.Save()
	blocked := w.Codex("blocked", w.Project, "")
	blocked.Prompt("Export the table as CSV, with tests")
	blocked.HitLimit()
	blocked.Save()
	wantSame(t, "session", recoverIn(w, schemas.RecoverArgs{}).Source.SessionID, "blocked")
}

func TestALaterQuestionDoesNotBuryInterruptedWork(t *testing.T) {
	w := fixture.New(t)
	w.Now = w.Now.AddDate(0, 0, -1)
	w.Interrupted("work")
	w.Now = w.Now.Add(20 * time.Hour)
	question := w.Codex("question", w.Project, "")
	question.Prompt("What does .gitignore hold?")
	question.Run("cat .gitignore", 0, "local/")
	question.Finish("One folder.")
	question.Save()
	wantSame(t, "session", recoverIn(w, schemas.RecoverArgs{}).Source.SessionID, "work")
}

func TestAgeRanksAndNeverFilters(t *testing.T) {
	w := fixture.New(t)
	w.Now = w.Now.AddDate(-1, 0, 0)
	w.Interrupted("old")
	wantSame(t, "the only session", recoverIn(w, schemas.RecoverArgs{}).Source.SessionID, "old")
	w.Now = w.Now.AddDate(0, 0, 7)
	finished := moonThread(w, "new")
	finished.Finish("Added.")
	finished.Save()
	wantSame(t, "the likeliest", recoverIn(w, schemas.RecoverArgs{}).Source.SessionID, "new")
	wantSame(t, "by query", recoverIn(w, schemas.RecoverArgs{Query: "metres heights"}).Source.SessionID, "old")
	wantSame(t, "by an error's text", recoverIn(w, schemas.RecoverArgs{Query: "got 40, want 4"}).Source.SessionID, "old")
	wantSame(t, "by client", recoverIn(w, schemas.RecoverArgs{Client: schemas.ClientClaudeCode}).Source.SessionID, "old")
	wantSame(t, "source since last week", recoverIn(w, schemas.RecoverArgs{Since: "1w"}).Source, nil)
	wantSame(t, "confidence for a query that misses", recoverIn(w, schemas.RecoverArgs{Query: "zeppelin"}).Confidence.Thread, schemas.LevelLow)
}

func TestTwoLikelyThreadsAreOfferedAndAnAnswerSettlesIt(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("same-1")
	rival := moonThread(w, "same-2")
	rival.HitLimit()
	rival.Save()
	for _, args := range []schemas.RecoverArgs{{}, {SessionID: "same"}} {
		result := recoverIn(w, args)
		wantSame(t, "mode", result.Mode, schemas.ModeOfferChoices)
		wantSame(t, "options", len(result.Question.Options), 2)
		for _, option := range result.Question.Options {
			wantSame(t, "mode after the answer", recoverIn(w, schemas.RecoverArgs{SessionID: option.Arguments.SessionID}).Mode, schemas.ModeSummarize)
		}
	}
}

func TestAFreshStartOnTheSameFilesSupersedesTheFirstTry(t *testing.T) {
	w := fixture.New(t)
	for _, id := range []string{"first", "second"} {
		thread := moonThread(w, id)
		thread.HitLimit()
		thread.Save()
	}
	wantSame(t, "session", recoverIn(w, schemas.RecoverArgs{}).Source.SessionID, "second")
}

func TestTheCallersOwnInterruptedWorkPointsToResumeContext(t *testing.T) {
	w := fixture.New(t)
	own := w.Interrupted("own")
	own.Prompt("carry on")
	own.Save()
	result := recoverAs(w, history.Caller{SessionID: "own"}, takeOver)
	wantSame(t, "mode", result.Mode, schemas.ModeStop)
	wantWithin(t, "recommendation", result.Recommendation, "resume_context")
}

func TestNativeResumeIsOfferedOnlyToTheSameClientWhenNothingBlocksIt(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Work()
	session.Save()
	claude := history.Caller{Client: schemas.ClientClaudeCode}
	wantSame(t, "same client", recoverAs(w, claude, takeOver).RecoveryType, schemas.NativeResume)
	wantSame(t, "another client", recoverAs(w, history.Caller{Client: schemas.ClientCodex}, takeOver).RecoveryType, schemas.SemanticContinuation)
	session.HitLimit()
	session.Save()
	wantSame(t, "at the limit", recoverAs(w, claude, takeOver).RecoveryType, schemas.SemanticContinuation)
}

// handOver has a Codex thread call recover_session.
func handOver(w *fixture.World) *fixture.Codex {
	w.Interrupted("first")
	answer := string(render.JSON(recoverIn(w, takeOver)))
	second := w.Codex("second", w.Project, "")
	second.Prompt("Pick up what the other agent was doing, and use tabs")
	complete := second.Script("text(await tools.mcp__recover__recover_session({intent: 'continue'}))")
	second.Item("McpToolCall", `"tool":"recover_session","status":"completed","result":{"content":[{"text":`+fixture.Quote(answer)+`}]}`)
	complete(answer)
	return second
}

func TestWorkThatCrossedAgentsIsOneChain(t *testing.T) {
	w := fixture.New(t)
	second := handOver(w)
	second.Finish("Shall I take over?")
	second.Prompt("Yes, take it over and mind the rounding rule")
	second.Run(fixture.Check, 0, "ok  \talmanac")
	second.Create("units.go", "package almanac\n")
	second.HitLimit()
	second.Save()
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "session", result.Source.SessionID, "second")
	wantSame(t, "earlier link", result.Source.Continues[0].SessionID, "first")
	wantSame(t, "goal", result.Past.Goal.Text, fixture.Goal)
	wantWithin(t, "direction", result.Past.UserDirections[0].Text, "use tabs")
	wantSame(t, "files", fileStates(result), "tide.go:uncommitted units.go:uncommitted")
	wantSame(t, "outcome", lastCheck(result).Outcome, schemas.OutcomePassed)
	wantSame(t, "candidates", len(result.Candidates), 0)
	wantWithin(t, "the goal's evidence", readAll(w, schemas.ReadEvidenceArgs{SessionID: "second", Ref: result.Past.Goal.Ref}), fixture.Goal)
}

func TestLookingAtASessionIsNoHandover(t *testing.T) {
	w := fixture.New(t)
	second := handOver(w)
	second.Finish("It was converting heights.")
	second.Prompt("Leave that. Write a table of moon phases instead of anything else")
	second.Create("moon.go", "package almanac\n")
	second.Save()
	result := recoverIn(w, schemas.RecoverArgs{SessionID: "second"})
	if len(result.Source.Continues) > 0 || !strings.Contains(result.Past.Goal.Text, "moon") {
		t.Error("the sessions were linked")
	}
}

func TestABadArgumentIsNamedWithWhatIsAllowed(t *testing.T) {
	w := fixture.New(t)
	for want, args := range map[string]schemas.RecoverArgs{
		"intent: \"go\" is not one of observe, summarize, continue": {Intent: "go"},
		"evidence: \"vibes\" is not one of transcript":              {Evidence: []schemas.Evidence{"vibes"}},
		"client: \"vim\" is not one of claude-code":                 {Client: "vim"},
		"since: \"soon\" is not a span":                             {Since: "soon"},
		"session_id:":                                               {SessionID: "../x"},
		"transcript:":                                               {Transcript: "absent.jsonl"},
		"max_tokens: must be at least 800":                          {Common: schemas.Common{MaxTokens: 5}},
		"workspace:":                                                {Common: schemas.Common{Workspace: "absent"}},
	} {
		if _, err := RecoverSession.Call(t.Context(), &Service{Env: w.Env()}, args); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("error = %v, want %s", err, want)
		}
	}
}
