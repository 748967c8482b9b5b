//go:build unix

package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func TestAContainersSessionIsFoundBesideAnOlderOne(t *testing.T) {
	w := fixture.New(t)
	old := w.Claude("host", w.Project)
	old.Prompt("Give the almanac a title page")
	old.Create("title.go", "package almanac\n")
	old.Say("Done.")
	old.Save()
	w.Commit("Add a title")
	session := w.Interrupted("container")
	record := strings.ReplaceAll(w.Read(session.File), w.Project, "/workspaces/book")
	w.Must(os.Remove(session.File))
	w.Write(filepath.Join(w.Home, ".claude/projects/-workspaces-book/container.jsonl"), record)
	foreign := strings.NewReplacer("container", "stranger", "tide.go", "ledger.go", "tide heights", "salaries").Replace(record)
	w.Write(filepath.Join(w.Home, ".claude/projects/-workspaces-book/stranger.jsonl"), foreign)

	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "session", result.Source.SessionID, "container")
	wantSame(t, "files", fileStates(result), "tide.go:uncommitted")
	wantWithout(t, "result", fmt.Sprint(result.Candidates, result.OtherUnfinished, result.Skipped), "stranger")
}

func TestAnAgentAtWorkBlocksUnlessItsEditsAreElsewhere(t *testing.T) {
	for edited, want := range map[string]schemas.Mode{"map.go": schemas.ModeConfirm, "tide.go": schemas.ModeObserveOnly, "": schemas.ModeObserveOnly} {
		w := fixture.New(t)
		w.Interrupted("s1")
		w.Now = time.Now().Add(-time.Minute - 30*time.Second)
		busy := w.Claude("busy", w.Project)
		busy.Prompt("Draw the harbour map")
		if edited != "" {
			busy.Create(edited, "package almanac\n")
		}
		busy.Start("./draw")
		busy.Save()
		w.Write(filepath.Join(w.Home, ".claude/sessions/busy.json"), fmt.Sprintf(`{"pid":%d,"status":"busy","sessionId":"busy","startedAt":%d}`, os.Getpid(), time.Now().UnixMilli()))

		args := schemas.RecoverArgs{SessionID: "s1", Intent: schemas.IntentContinue}
		result := recoverIn(w, args)
		wantSame(t, "mode beside edits to "+edited, result.Mode, want)
		if want == schemas.ModeConfirm {
			wantSame(t, "cautions", fmt.Sprint(result.Liveness.Cautions), "[{other_agent claude-code busy [map.go] }]")
			wantSame(t, "unless", result.Question.Unless, "")
			args.Confirmed = true
			wantSame(t, "mode once confirmed", recoverIn(w, args).Mode, schemas.ModeContinue)
		}
	}
}

func TestALockThatOutlivedGitIsNamedWithItsRemedy(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	w.Write(".git/index.lock", "")
	result := recoverIn(w, takeOver)
	wantSame(t, "locks", strings.Join(result.Liveness.GitLocks, " "), ".git/index.lock")
	wantWithin(t, "recommendation", result.Recommendation, "remove")
}

func TestInstructionsIncludeNestedOnesTheUsersOwnAndMemory(t *testing.T) {
	w := fixture.New(t)
	memory := filepath.Join(".claude/projects", claudecode.FolderName(w.Project), "memory/MEMORY.md")
	for _, name := range []string{"AGENTS.md", "sky/CLAUDE.md", "sea/CLAUDE.md", "../.claude/CLAUDE.md", "../.codex/AGENTS.md", "../" + memory} {
		w.Write(name, "Use tabs.\n")
	}
	session := w.Claude("s1", w.Project)
	session.Prompt(fixture.Goal)
	session.Create("sky/moon/phase.go", "package moon\n")
	session.Save()
	got := strings.ReplaceAll(strings.Join(recoverIn(w, schemas.RecoverArgs{}).Instructions, " "), w.Home, "~")
	wantSame(t, "instructions", got, "AGENTS.md sky/CLAUDE.md ~/.claude/CLAUDE.md ~/"+memory)
}

func TestWithoutGitTheStateIsUnknownAndSaysSo(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	env := w.Env()
	env.Vars = nil
	result, err := RecoverSession.Call(t.Context(), &Service{Env: env}, takeOver)
	w.Must(err)
	wantSame(t, "files", fileStates(result), "tide.go:unknown")
	wantSame(t, "git", result.Present.Git, nil)
	wantSame(t, "conflicts", conflictKinds(result), "")
	wantWithin(t, "warnings", strings.Join(result.Warnings, "\n"), "git is not installed")
}

func TestAPastedImageIsListedWithItsPrompt(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Record("user", `"message":{"role":"user","content":[{"type":"text","text":"Make the tide chart look like this sketch"},`+
		`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}`)
	session.Create("chart.go", "package almanac\n")
	session.Save()
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "images", fmt.Sprint(result.Images), fmt.Sprint([]schemas.Image{{Ref: result.Past.Goal.Ref}}))
}
