package tools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func TestEditsThatWerePutAsideAreFoundAndNotRedone(t *testing.T) {
	for place, putAside := range map[string]func(*fixture.World){
		"stash@{0}": func(w *fixture.World) { w.Git("stash") },
		"parked": func(w *fixture.World) {
			w.Git("switch", "-qc", "parked")
			w.Commit("Park")
			w.Git("switch", "-q", "main")
		},
	} {
		t.Run(place, func(t *testing.T) {
			w := fixture.New(t)
			w.Interrupted("s1")
			putAside(w)
			result := recoverIn(w, takeOver)
			wantSame(t, "mode", result.Mode, schemas.ModeConfirm)
			wantWithin(t, "where the edits are", result.Past.Files[0].Where, place)
			wantWithin(t, "conflict", result.Conflicts[0].Text, "do not redo them")
		})
	}
}

func TestOneAnswerSettlesEveryDoubt(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	w.Write(filepath.Join(w.Home, ".claude/sessions/s1.json"), `{"pid":7,"sessionId":"s1","pidDomain":"linux:another:pid:[1]"}`)
	w.Write("README.md", "# mine\n")
	asked := recoverIn(w, takeOver)
	wantSame(t, "mode", asked.Mode, schemas.ModeConfirm)
	wantWithin(t, "question", asked.Question.Text, "other uncommitted work")
	wantWithin(t, "question", asked.Question.Text, "may still be open")
	arguments, err := json.Marshal(asked.Question.Options[0].Arguments)
	w.Must(err)
	var answer schemas.RecoverArgs
	w.Must(json.Unmarshal(arguments, &answer))
	answered := recoverIn(w, answer)
	wantSame(t, "mode after the answer", answered.Mode, schemas.ModeContinue)
	wantWithin(t, "advice", answered.Recommendation, "other uncommitted work")
}

func TestOlderUnfinishedWorkIsNamedBesideNewerWork(t *testing.T) {
	w := fixture.New(t)
	w.Now = w.Now.AddDate(0, 0, -3)
	w.Interrupted("older")
	w.Now = w.Now.AddDate(0, 0, 2)
	newer := moonThread(w, "newer")
	newer.HitLimit()
	newer.Save()
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "session", result.Source.SessionID, "newer")
	if left := result.OtherUnfinished; len(left) != 1 || left[0].SessionID != "older" || left[0].Goal != fixture.Goal {
		t.Errorf("other_unfinished = %+v", left)
	}
	w.Git("checkout", "tide.go")
	wantSame(t, "left once its edits are gone", len(recoverIn(w, schemas.RecoverArgs{}).OtherUnfinished), 0)
}

func TestARenamedProjectKeepsItsSessions(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("ours")
	stranger := w.Codex("strangers", filepath.Join(w.Home, "deleted"), "")
	stranger.Prompt("Paint the boathouse door")
	stranger.Item("FileChange", `"status":"completed","changes":{"door.go":{"type":"add","content":"package door"}}`)
	stranger.HitLimit()
	stranger.Save()
	renamed := filepath.Join(w.Home, "tide-tables")
	w.Must(os.Rename(w.Project, renamed))
	w.Project = renamed
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "session", result.Source.SessionID, "ours")
	wantSame(t, "files", fileStates(result), "tide.go:uncommitted")
	wantWithout(t, "the result", string(render.JSON(result)), "boathouse")
}

func TestScriptedRunsDoNotBuryAPersonsWork(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("persons")
	for id := range strings.FieldsSeq("a b c d e f g h i j k l") {
		w.Now = w.Now.Add(time.Hour)
		script := w.Codex("script-"+id, w.Project, `,"source":"exec"`)
		script.Prompt("Write the nightly report")
		script.Create("local/report.md", "All is well at "+id+"\n")
		script.HitLimit()
		script.Save()
	}
	wantSame(t, "session", recoverIn(w, schemas.RecoverArgs{}).Source.SessionID, "persons")
}

func TestALargerBudgetNeverLosesAFact(t *testing.T) {
	w := fixture.New(t)
	session := busySession(w, "s1")
	session.Save()
	var before []string
	for budget := schemas.MinTokens; budget < 30_000; budget += budget / 4 {
		args := takeOver
		args.MaxTokens = budget
		facts := factsOf(recoverIn(w, args))
		for _, fact := range before {
			if !strings.Contains(strings.Join(facts, "\n")+"\n", fact+"\n") {
				t.Errorf("at %d tokens %q is gone", budget, fact)
			}
		}
		before = facts
	}
	if len(before) < 40 {
		t.Errorf("only %d facts were compared", len(before))
	}
}

// factsOf names the items of a result that a budget can leave out.
func factsOf(result *schemas.Recovery) []string {
	var facts []string
	for _, file := range result.Past.Files {
		facts = append(facts, "file "+file.Path)
	}
	for _, check := range result.Past.Verifications {
		facts = append(facts, "check "+check.Ref)
	}
	for _, direction := range result.Past.UserDirections {
		facts = append(facts, "user "+direction.Ref)
	}
	for _, step := range result.Future.Plan {
		facts = append(facts, "step "+step.Text)
	}
	for _, entry := range result.Conversation {
		if entry.Role != schemas.RoleGap {
			facts = append(facts, string(entry.Role)+" "+entry.Ref)
		}
	}
	return facts
}
