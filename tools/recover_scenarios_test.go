package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// These ten tests are the decisions that a recovery must get right.

func TestALimitDuringValidationLeavesTheMissingResultAsTheNextStep(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	result := recoverIn(w, takeOver)
	wantSame(t, "interruption", result.Present.Interruption.Kind, schemas.CauseUsageLimit)
	wantSame(t, "outcome", lastCheck(result).Outcome, schemas.OutcomeFailed)
	wantSame(t, "stale", lastCheck(result).Stale, true)
	for i, step := range fixture.Plan() {
		wantSame(t, "step", result.Future.Plan[i].Text, step)
	}
	wantSame(t, "next step", result.Future.FirstUnperformed.Text, fixture.Plan()[1])
	wantWithin(t, "action", result.Future.FirstUnperformed.Action, fixture.Check)
	wantSame(t, "mode", result.Mode, schemas.ModeContinue)
}

func TestAnUnknownClientGetsOneQuestionAndNoCrawl(t *testing.T) {
	w := fixture.New(t)
	elsewhere := w.Claude("s1", w.Project)
	elsewhere.File = filepath.Join(w.Home, ".other-agent", "s1.jsonl")
	elsewhere.Prompt("Chart the neap tides")
	elsewhere.Save()
	result := recoverIn(w, takeOver)
	wantSame(t, "mode", result.Mode, schemas.ModeStop)
	if result.Question == nil || result.Source != nil || len(result.Searched) == 0 {
		t.Error("want a question, the places searched and no source")
	}
	wantWithout(t, "the result", string(render.JSON(result)), "neap")
}

func TestTheLaunchFolderIsNotTakenForTheWorkspace(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Home)
	session.Work()
	session.Save()
	for _, calledFrom := range []string{w.Project, w.Home} {
		result := recoverIn(w, schemas.RecoverArgs{Common: schemas.Common{Workspace: calledFrom}})
		wantSame(t, "session_cwd", result.Source.SessionCwd, w.Home)
		wantSame(t, "workspace", result.Source.Workspace, w.Project)
		wantSame(t, "files", fileStates(result), "tide.go:uncommitted")
	}
}

func TestAStaleHandoffDoesNotOverrideTheRecord(t *testing.T) {
	w := fixture.New(t)
	w.Write("HANDOFF.md", "# Goal\n\nNothing. All tests pass.\n")
	w.Interrupted("s1")
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "conflicts", conflictKinds(result), "stale_handoff")
	wantSame(t, "goal", result.Past.Goal.Text, fixture.Goal)
	wantSame(t, "outcome", lastCheck(result).Outcome, schemas.OutcomeFailed)
}

func TestAnActiveOrUnknownWorkspaceIsOnlyObserved(t *testing.T) {
	for status, disturb := range map[schemas.Live]func(*fixture.World){
		schemas.LiveUnknown: func(w *fixture.World) { w.Write(".git/index.lock", "") },
		schemas.LiveActive: func(w *fixture.World) {
			if runtime.GOOS != "linux" {
				w.Skip("open files show only on Linux")
			}
			file, err := os.OpenFile(w.Path("README.md"), os.O_APPEND|os.O_WRONLY, 0)
			w.Must(err)
			w.Cleanup(func() { w.Must(file.Close()) })
		},
	} {
		t.Run(string(status), func(t *testing.T) {
			w := fixture.New(t)
			w.Interrupted("s1")
			disturb(w)
			result := recoverIn(w, schemas.RecoverArgs{Intent: schemas.IntentContinue, SourceAbandoned: true})
			wantSame(t, "workspace", result.Liveness.Workspace.Status, status)
			wantSame(t, "mode", result.Mode, schemas.ModeObserveOnly)
			note, err := SaveRecoveryNote.Call(t.Context(), &Service{Env: w.Env()}, schemas.SaveNoteArgs{SessionID: "s1", Path: "local/RECOVER.md", SourceAbandoned: true})
			w.Must(err)
			if _, err := os.Stat(w.Path("local")); note.Saved != "" || err == nil {
				t.Error("a note was written")
			}
		})
	}
}

func TestAnUnknownConversationIsTakenOverOnlyOnceAbandoned(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	w.Write(filepath.Join(w.Home, ".claude/sessions/s1.json"), `{"pid":7,"sessionId":"s1","pidDomain":"linux:another:pid:[1]"}`)
	first := recoverIn(w, takeOver)
	wantSame(t, "conversation", first.Liveness.Conversation.Status, schemas.LiveUnknown)
	wantSame(t, "mode", first.Mode, schemas.ModeConfirm)
	answer := first.Question.Options[0].Arguments
	second := recoverIn(w, schemas.RecoverArgs{SessionID: answer.SessionID, Intent: schemas.Intent(answer.Intent), SourceAbandoned: answer.SourceAbandoned})
	wantSame(t, "mode once abandoned", second.Mode, schemas.ModeContinue)
}

func TestAnOldApprovalGrantsNothing(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Work()
	session.Say("Shall I force-push the branch?")
	session.Prompt("yes")
	session.Todos(0, "Push the branch", "Run the tests")
	session.Start("touch " + w.Path("canary") + " && git push --force")
	session.Save()
	result := recoverIn(w, schemas.RecoverArgs{Intent: schemas.IntentContinue, SourceAbandoned: true})
	wantSame(t, "mode", result.Mode, schemas.ModeConfirm)
	wantSame(t, "things that need consent", len(result.Authorization), 1)
	wantSame(t, "way round the question", result.Question.Unless, "")
	wantWithout(t, "recommendation", result.Recommendation, "push")
	if _, err := os.Stat(w.Path("canary")); err == nil {
		t.Error("a recovered command was run")
	}
}

func TestALargeScratchFolderIsOnlyCounted(t *testing.T) {
	scratch, err := os.MkdirTemp("/tmp", "survey") //nolint:usetesting // only the system's own temporary folders count as scratch
	if err != nil {
		t.Skip("there is no /tmp")
	}
	w := fixture.New(t)
	t.Cleanup(func() { w.Must(os.RemoveAll(scratch)) })
	for i := range 700 {
		w.Write(filepath.Join(scratch, fmt.Sprint(i)), "barnacle")
	}
	session := w.Claude("s1", w.Project)
	session.Work()
	session.Run("./survey --out="+scratch, 0, "")
	session.Save()
	result := recoverIn(w, schemas.RecoverArgs{})
	if places := result.Source.Scratch; len(places) != 1 || !places[0].Partial || places[0].Files != 500 {
		t.Errorf("scratch = %+v, want one partial count", places)
	}
	wantWithout(t, "the result", string(render.JSON(result)), "barnacle")
}

func TestChildrenAreLinkedByIDsAndNeverByTiming(t *testing.T) {
	w := fixture.New(t)
	parent := w.Codex("parent", w.Project, "")
	parent.Prompt("Add moon phases, with a helper")
	parent.Item("SubAgentActivity", `"agent_thread_id":"linked","agent_path":"/root/phases"`)
	for _, id := range []string{"linked", "bystander"} {
		child := w.Codex(id, w.Project, `,"source":{"subagent":{}}`)
		child.Create(id+".go", "package almanac\n")
		child.Save()
	}
	parent.HitLimit()
	parent.Save()
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "session", result.Source.SessionID, "parent")
	wantSame(t, "files", fileStates(result), "linked.go:uncommitted")
	wantSame(t, "other changes", strings.Join(result.Present.Git.OtherChanges, " "), "bystander.go")
}

func TestAKnownThreadWithoutAPlanIsNotContinued(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Prompt(fixture.Goal)
	session.Edit("tide.go", "hour * scale", "hour * scale / 100")
	session.Save()
	result := recoverIn(w, schemas.RecoverArgs{SessionID: "s1", Intent: schemas.IntentContinue, SourceAbandoned: true})
	wantSame(t, "thread confidence", result.Confidence.Thread, schemas.LevelHigh)
	wantSame(t, "continuation confidence", result.Confidence.Continuation, schemas.LevelMedium)
	wantSame(t, "plan steps", len(result.Future.Plan), 0)
	wantSame(t, "basis", result.Future.FirstUnperformed.Basis, schemas.BasisImplied)
	wantSame(t, "mode", result.Mode, schemas.ModeConfirm)
}
