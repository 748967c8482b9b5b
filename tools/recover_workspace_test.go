package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func TestWhatBecameOfTheEdits(t *testing.T) {
	for name, test := range map[string]struct {
		afterwards       func(*fixture.World)
		state, conflicts string
		mode             schemas.Mode
	}{
		"nothing":              {func(*fixture.World) {}, "uncommitted", "", schemas.ModeContinue},
		"committed":            {func(w *fixture.World) { w.Commit("Save") }, "committed", "head_moved", schemas.ModeContinue},
		"built upon":           {func(w *fixture.World) { w.Commit("Save"); w.Commit("More") }, "committed", "head_moved", schemas.ModeConfirm},
		"discarded":            {func(w *fixture.World) { w.Git("checkout", "tide.go") }, "reverted", "edits_missing", schemas.ModeConfirm},
		"deleted":              {func(w *fixture.World) { w.Must(os.Remove(w.Path("tide.go"))) }, "missing", "edits_missing", schemas.ModeConfirm},
		"extended":             {func(w *fixture.World) { w.Write("tide.go", w.Read("tide.go")+"// more\n") }, "changed_since", "edited_since", schemas.ModeConfirm},
		"switched":             {func(w *fixture.World) { w.Git("switch", "-qc", "other") }, "uncommitted", "branch_changed", schemas.ModeConfirm},
		"merging":              {func(w *fixture.World) { w.Write(".git/MERGE_HEAD", w.Git("rev-parse", "HEAD")) }, "uncommitted", "git_operation", schemas.ModeConfirm},
		"other tracked work":   {func(w *fixture.World) { w.Write("README.md", "# mine\n") }, "uncommitted", "", schemas.ModeConfirm},
		"other untracked work": {func(w *fixture.World) { w.Write("notes.txt", "mine\n") }, "uncommitted", "", schemas.ModeConfirm},
		"a later log":          {func(w *fixture.World) { w.Write("dev.log", "up\n") }, "uncommitted", "", schemas.ModeContinue},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			w.Interrupted("s1")
			test.afterwards(w)
			result := recoverIn(w, takeOver)
			wantSame(t, "files", fileStates(result), "tide.go:"+test.state)
			wantSame(t, "conflicts", conflictKinds(result), test.conflicts)
			wantSame(t, "mode", result.Mode, test.mode)
		})
	}
}

func TestWhatTheAgentDidItselfIsNoConflict(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Prompt(fixture.Goal)
	session.Create("probe.go", "package almanac // a probe\n")
	w.Must(os.Remove(w.Path("probe.go")))
	session.Run("rm probe.go && rm -f build.log", 0, "")
	session.Edit("tide.go", "hour * scale", "hour*scale/100")
	w.Write("tide.go", strings.Replace(w.Read("tide.go"), "hour*scale/100", "hour * scale / 100", 1))
	session.Run("gofmt -w .", 0, "")
	w.Commit("Use metres")
	session.Run("git commit -am 'Use metres'", 0, "")
	session.Say("Done.")
	session.Save()
	result := recoverIn(w, takeOver)
	wantSame(t, "files", fileStates(result), "probe.go:missing tide.go:committed")
	wantSame(t, "conflicts", conflictKinds(result), "")
	wantSame(t, "mode", result.Mode, schemas.ModeSummarize)
}

func TestWhatTheAgentsCommandsChangedIsNotOtherWork(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Work()
	session.Create("probe/a.go", "package probe\n")
	w.Must(os.RemoveAll(w.Path("probe")))
	session.Run("rm -r probe", 0, "")
	call := session.Start("go generate ./...")
	w.Write("README.md", "# generated\n")
	session.Answer(call, "", false, "{}")
	session.HitLimit()
	session.Save()
	result := recoverIn(w, takeOver)
	wantSame(t, "mode", result.Mode, schemas.ModeContinue)
	wantWithin(t, "inference", result.Inferences[0].Text, "README.md")
}

func TestACheckGoesStaleByFileTimeAlone(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Work()
	session.Run(fixture.Check, 0, "ok  \talmanac")
	session.Save()
	wantSame(t, "stale at first", lastCheck(recoverIn(w, schemas.RecoverArgs{})).Stale, false)
	w.Write("moon.go", "package almanac\n")
	wantSame(t, "stale after a stranger's file", lastCheck(recoverIn(w, schemas.RecoverArgs{})).Stale, true)
}

func TestWithoutATranscriptNotesAndGitAreReportedAtLowConfidence(t *testing.T) {
	w := fixture.New(t)
	w.Write("AGENTS.md", "Use tabs.\n")
	w.Write("docs/HANDOFF.md", "# Handoff\n\n**Goal:** Tides in metres\n\n## Next steps\n\n- [x] Convert\n- [ ] Fix rounding\n")
	result := recoverIn(w, takeOver)
	wantSame(t, "mode", result.Mode, schemas.ModeConfirm)
	wantSame(t, "confidence", result.Confidence.Overall, schemas.LevelLow)
	wantSame(t, "goal", result.Past.Goal.Text, "Tides in metres")
	wantSame(t, "next", result.Future.FirstUnperformed.Text, "Fix rounding")
	wantSame(t, "instructions", strings.Join(result.Instructions, " "), "AGENTS.md")
}

func TestAnUnreadableTranscriptIsSaidToBeSo(t *testing.T) {
	w := fixture.New(t)
	w.Write("other.log", "not a transcript\n")
	result := recoverIn(w, schemas.RecoverArgs{Transcript: "other.log"})
	wantSame(t, "mode", result.Mode, schemas.ModeStop)
	wantWithin(t, "advice", result.Recommendation, "could not be read")
	wantWithin(t, "skipped", strings.Join(result.Skipped, ""), "other.log: not a history file of a supported client (claude-code, ")
}

func TestHistoryFromAnotherMachineIsMappedOntoThisCheckout(t *testing.T) {
	for name, spell := range map[string]*strings.Replacer{
		"windows": strings.NewReplacer("@/tide.go", `C:\\src\\tides\\tide.go`, "@", `c:\\src\\tides`),
		"wsl":     strings.NewReplacer("@", "/mnt/c/src/tides"),
		"unc":     strings.NewReplacer("@/tide.go", `\\\\wsl$\\Debian\\tides\\tide.go`, "@", `\\\\wsl$\\Debian\\tides`),
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			session := w.Interrupted("s1")
			record := strings.ReplaceAll(w.Read(session.File), w.Project, "@")
			w.Must(os.RemoveAll(filepath.Join(w.Home, ".claude")))
			laptop := filepath.Join(w.Home, "laptop")
			w.Write(filepath.Join(laptop, ".claude/projects/tides/s1.jsonl"), spell.Replace(record))
			w.Write(filepath.Join(laptop, ".claude/projects/other/s2.jsonl"), strings.NewReplacer("@", "/src/other", "s1", "s2", "scale", "elephant").Replace(record))
			result, err := RecoverSession.Call(t.Context(), &Service{Env: w.Env(), Histories: []string{laptop}}, schemas.RecoverArgs{})
			w.Must(err)
			wantSame(t, "mode", result.Mode, schemas.ModeSummarize)
			wantSame(t, "files", fileStates(result), "tide.go:uncommitted")
			wantSame(t, "conversation", result.Liveness.Conversation.Status, schemas.LiveUnknown)
			w.Git("checkout", "tide.go")
			result, err = RecoverSession.Call(t.Context(), &Service{Env: w.Env(), Histories: []string{laptop}}, schemas.RecoverArgs{})
			w.Must(err)
			wantSame(t, "conflicts when the edits stayed on the laptop", conflictKinds(result), "edits_missing")
		})
	}
}

func TestASessionOfAnUnrelatedProjectClaimsNothingAboutThisOne(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", "/nowhere/ledger")
	session.Prompt("Balance the books")
	session.Answer(session.Call("Write", `{"file_path":"/nowhere/ledger/README.md","content":"# Double entry"}`), "ok", false, "{}")
	session.Save()
	result := recoverIn(w, schemas.RecoverArgs{SessionID: "s1", Intent: schemas.IntentContinue})
	wantSame(t, "files", fileStates(result), "README.md:unknown")
	wantSame(t, "conflicts", conflictKinds(result), "")
	wantSame(t, "mode", result.Mode, schemas.ModeConfirm)
}

func TestAWipedMoveIsAConflict(t *testing.T) {
	for _, source := range []string{"tide.go", "charts", "drafts"} {
		w := fixture.New(t)
		w.Write("charts/bay.txt", "the bay\n")
		w.Commit("Add charts")
		session := w.Claude("s1", w.Project)
		session.Prompt(fixture.Goal)
		if source == "drafts" {
			session.Create("drafts/sound.txt", "the sound\n")
		}
		w.Must(os.Rename(w.Path(source), w.Path("maps")))
		session.Run("mv "+source+" maps", 0, "")
		session.Save()
		wantSame(t, "conflicts after moving "+source, conflictKinds(recoverIn(w, takeOver)), "")
		w.Git("reset", "-q", "--hard")
		w.Git("clean", "-qfd")
		wantSame(t, "conflicts after wiping "+source, conflictKinds(recoverIn(w, takeOver)), "edits_missing")
	}
}
