package tools

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func restoreIn(w *fixture.World, caller history.Caller, args schemas.RestoreArgs) *schemas.Restoration {
	w.Helper()
	result, err := RestoreEdits.Call(w.Context(), &Service{Env: w.Env(), Caller: caller}, args)
	w.Must(err)
	return result
}

func TestAPreviewIsRedactedAndTheFileIsNot(t *testing.T) {
	w := fixture.New(t)
	token, password := "ghp"+"_"+strings.Repeat("Zq7", 12), "plain-words-of-a-password"
	c := w.Claude("s1", w.Project)
	c.Prompt(fixture.Goal)
	c.Create("client.go", "const token = \""+token+"\"\n")
	c.Create(".env", "DB="+password+"\n")
	c.Save()
	w.Git("clean", "-fd")

	preview := string(render.JSON(restoreIn(w, history.Caller{}, schemas.RestoreArgs{})))
	if strings.Contains(preview, token[8:]) || strings.Contains(preview, password) || !strings.Contains(preview, "+const token") {
		t.Errorf("the preview is %s", preview)
	}
	restoreIn(w, history.Caller{}, schemas.RestoreArgs{Apply: true})
	if !strings.Contains(w.Read("client.go"), token) || !strings.Contains(w.Read(".env"), password) {
		t.Error("the files did not come back whole")
	}
}

func TestABudgetCutsTheDiffsAndNeverTheFiles(t *testing.T) {
	w := fixture.New(t)
	text := strings.Repeat("high water at noon\n", 500)
	c := w.Claude("s1", w.Project)
	c.Prompt(fixture.Goal)
	for i := range 60 {
		c.Create(fmt.Sprintf("port%02d.txt", i), text)
	}
	c.Save()
	w.Git("clean", "-fd")

	args := schemas.RestoreArgs{Common: schemas.Common{MaxTokens: schemas.MinTokens}}
	preview := restoreIn(w, history.Caller{}, args)
	if size := len(render.JSON(preview)); size > 4*schemas.MinTokens || !strings.Contains(preview.Summary, "60 restorable") || len(preview.Files) < 10 {
		t.Errorf("the preview has %d bytes: %+v", size, preview)
	}
	args.Apply = true
	restoreIn(w, history.Caller{}, args)
	if w.Read("port59.txt") != text {
		t.Error("the last file did not come back whole")
	}
}

func TestASessionThatOnlyAskedIsPassedOver(t *testing.T) {
	w := fixture.New(t)
	worker := w.Claude("worker", w.Project)
	worker.Prompt("Write the notes")
	worker.Create("notes.txt", "notes\n")
	worker.Save()
	w.Git("clean", "-fd")
	w.Now = w.Now.Add(6 * time.Hour)
	asker := w.Codex("asker", w.Project, "")
	asker.Prompt("Where did the notes go? Look at what git says.")
	asker.Run("git status", 0, "nothing to commit")
	asker.Finish("The tree is clean.")
	asker.Save()
	if result := restoreIn(w, history.Caller{}, schemas.RestoreArgs{}); result.SessionID != "worker" {
		t.Errorf("got %+v", result)
	}
}

func TestAnAgentCanRestoreItsOwnEdits(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("older")
	w.Git("checkout", ".")
	own := w.Claude("own", w.Project)
	own.Prompt("Write the notes")
	own.Create("notes.txt", "mine\n")
	own.Call("mcp__recover__restore_edits", `{"apply":true}`)
	own.Save()
	w.Git("clean", "-fd")

	result := restoreIn(w, history.Caller{Client: schemas.ClientClaudeCode, SessionID: "own", Tool: "restore_edits"}, schemas.RestoreArgs{Apply: true})
	if result.SessionID != "own" || w.Read("notes.txt") != "mine\n" {
		t.Errorf("got %+v", result)
	}
}
