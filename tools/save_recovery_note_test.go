package tools

import (
	"os"
	"path/filepath"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func saveNote(w *fixture.World, args schemas.SaveNoteArgs) (*schemas.SavedNote, error) {
	args.SessionID = "harbour-7"
	return SaveRecoveryNote.Call(w.Context(), &Service{Env: w.Env()}, args)
}

func TestANoteCarriesTheWorkToAMachineWithoutTheHistory(t *testing.T) {
	w := fixture.New(t)
	session := w.Interrupted("harbour-7")
	session.Prompt("Also compare with file:/home/someone/tables.csv, " + w.Path("README.md") + " and /api/tides, as in session harbour-7")
	session.Save()
	for range 2 {
		saved, err := saveNote(w, schemas.SaveNoteArgs{Path: "local/RECOVER.md"})
		w.Must(err)
		wantSame(t, "saved", saved.Saved, "local/RECOVER.md")
	}
	wantWithin(t, "the note", w.Read("local/RECOVER.md"), "with file:<path>, README.md and /api/tides, as in session <id>")
	wantWithout(t, "the note", w.Read("local/RECOVER.md"), w.Home)
	w.Must(os.RemoveAll(filepath.Join(w.Home, ".claude")))
	result := recoverIn(w, takeOver)
	wantSame(t, "goal", result.Past.Goal.Text, fixture.Goal)
	wantWithin(t, "next step", result.Future.FirstUnperformed.Text, "Also compare with")
	wantSame(t, "mode", result.Mode, schemas.ModeConfirm)
}

func TestAPathThatGitSeesNeedsConsent(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("harbour-7")
	asked, err := saveNote(w, schemas.SaveNoteArgs{Path: "RECOVER.md"})
	w.Must(err)
	wantSame(t, "status", asked.Status, schemas.StatusNeedsInput)
	if _, err := os.Stat(w.Path("RECOVER.md")); err == nil {
		t.Fatal("the note was written without consent")
	}
	answer := asked.Question.Options[0].Arguments
	saved, err := saveNote(w, schemas.SaveNoteArgs{Path: answer.Path, AllowTracked: answer.AllowTracked})
	w.Must(err)
	wantSame(t, "saved", saved.Saved, "RECOVER.md")
}

func TestANoteNeverLeavesTheWorkspaceOrReplacesAnotherFile(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("harbour-7")
	outside := t.TempDir()
	w.Must(os.Symlink(outside, w.Path("exit")))
	w.Must(os.Symlink(filepath.Join(outside, "new.md"), w.Path("dangling.md")))
	for _, path := range []string{"../RECOVER.md", "exit/RECOVER.md", "dangling.md", "README.md", ".git/RECOVER.md", "AGENTS.md", "run.sh", ""} {
		if saved, err := saveNote(w, schemas.SaveNoteArgs{Path: path, AllowTracked: true}); err == nil {
			t.Errorf("%q: got %+v, want an error", path, saved)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 || w.Read("README.md") != "# almanac\n" {
		t.Error("a file was written")
	}
}

func TestANoteHoldsOnlyTheTaskInHand(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("harbour-7", w.Project)
	session.Prompt("Draft my letter to the harbour master")
	session.Create("local/letter.txt", "Dear harbour master\n")
	session.Say("The letter is drafted.")
	session.Work()
	session.Save()
	_, err := saveNote(w, schemas.SaveNoteArgs{Path: "local/RECOVER.md"})
	w.Must(err)
	wantWithin(t, "the note", w.Read("local/RECOVER.md"), fixture.Goal)
	wantWithout(t, "the note", w.Read("local/RECOVER.md"), "harbour master")
}
