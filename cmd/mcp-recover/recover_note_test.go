//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

// carriedAway writes a note, and removes the history as a move to another machine does.
func carriedAway(t *testing.T, note string) *desk {
	d := newDesk(t)
	session := d.Claude("first", d.Project)
	session.Work()
	session.Create("units.md", "Metres.\n")
	session.HitLimit()
	session.Save()
	d.want(d.run("recover", "--note", note).stdout, "Wrote "+note, "mcp-recover continue --note "+note)
	if source := d.recovered().Source; source == nil {
		t.Error("the note hides the transcript that it was written from")
	}
	d.Must(os.RemoveAll(filepath.Join(d.Home, ".claude")))
	return d
}

func (d *desk) recovered() (result schemas.Recovery) {
	d.Must(json.Unmarshal([]byte(d.run("recover", "--json").stdout), &result))
	return result
}

func TestANoteGivesTheGoalTheCauseAndWhatIsAbsent(t *testing.T) {
	d := carriedAway(t, "RECOVER.md")
	if conflicts := d.recovered().Conflicts; len(conflicts) > 0 {
		t.Errorf("with its files in place: %+v", conflicts)
	}
	d.Git("checkout", ".")
	d.Must(os.Remove(d.Path("units.md")))
	result := d.recovered()
	if result.Present.Interruption.Kind != schemas.CauseUsageLimit {
		t.Errorf("the cause is %s", result.Present.Interruption.Kind)
	}
	d.want(result.Past.Goal.Text, fixture.Goal)
	d.wantNo(result.Future.FirstUnperformed.Text, "**", "(explicit)", "(implied)")
	d.want(d.run("recover").stdout, "tide.go (reverted)", "units.md (missing)", "did not come with the note")
}

func TestANoteIsPreferredToAnOlderSession(t *testing.T) {
	d := carriedAway(t, "RECOVER.md")
	d.Now = d.Now.AddDate(0, 0, -9)
	older := d.Codex("older", d.Project, "")
	older.Prompt("Paint the boathouse door")
	older.Run("ls", 0, "tide.go")
	older.HitLimit()
	older.Save()
	d.want(d.recovered().Past.Goal.Text, fixture.Goal)
}

func TestContinueWorksFromANote(t *testing.T) {
	d := carriedAway(t, "carried.md")
	d.want(d.run("continue", "--note", "carried.md", "--print").stdout, history.NoteOpening, fixture.Goal, "hit its usage limit", "> ## Conversation")
	d.run("continue", "codex", "--note", "carried.md", "--yes")
	if started := d.started(); started.program != "codex" {
		t.Errorf("started %+v", started)
	}
	d.want(d.run("continue", "--note", ".gitignore", "--print").stderr, "no conversation")
}
