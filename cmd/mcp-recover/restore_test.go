//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

const wipedID = "5a3f1c9e-7b20"

// wiped leaves a session with a changed, a new and a partly scripted file, all thrown away.
func (d *desk) wiped() {
	c := d.Claude(wipedID, d.Project)
	c.Work()
	c.Create("units.go", "package almanac\n\nconst centimetresPerMetre = 100\n")
	c.Edit("README.md", "# almanac", "# almanac\n\nHeights are in metres.")
	c.Run("sed -i 's/metres/meters/' README.md", 0, "")
	c.HitLimit()
	c.Save()
	d.Git("checkout", ".")
	d.Git("clean", "-fd")
}

func TestRestoreShowsADiffAndAsksOnce(t *testing.T) {
	d := newDesk(t)
	d.wiped()
	terminal := d.open("restore")
	d.want(terminal.awaitPicker("Bring the edits back?"), `Claude Code session 5a3f1c9e · ~/almanac
restorable     tide.go    +1 -1, replay
restorable     units.go   +3, new, copy
partial        README.md  +2 -0, replay
`, "Restore 2 files")
	d.want(terminal.raw.String(), "\x1b[31m-    return hour * scale\x1b[0m", "\x1b[32m+const centimetresPerMetre = 100\x1b[0m")
	d.wantNo(d.Read("tide.go"), "centimetresPerMetre")
	terminal.press("\r")
	d.want(terminal.end(0), "restored       tide.go")
	d.want(d.Read("tide.go"), "scale / centimetresPerMetre")
	d.wantNo(d.Read("README.md"), "metres")
}

func TestRestoreWritesNothingThatWasNotShown(t *testing.T) {
	d := newDesk(t)
	d.wiped()
	terminal := d.open("restore")
	terminal.awaitPicker("Bring the edits back?")
	d.Write("tide.go", "// Typed meanwhile.\n"+d.Read("tide.go"))
	terminal.press("\r")
	d.want(terminal.end(1), "tide.go changed while the question waited")
	d.wantNo(d.Read("tide.go"), "centimetresPerMetre")
}

func TestRestoreNamesBadInputAndGoesOn(t *testing.T) {
	d := newDesk(t)
	d.wiped()
	if got := d.run("restore", "ffff"); got.status != 1 || strings.Count(got.stderr, "\n") != 1 {
		t.Errorf("an unknown session gave %+v", got)
	}
	d.Must(os.Chmod(d.Path("tide.go"), 0o444))
	got := d.run("restore", "--yes", "--path", "tide.go", "--path", "units.go", "--path", "../x", "--path", ".gitignore")
	d.want(got.stdout, "units.go: restored (copy)", "not written: the file is read-only", "the path leaves the working tree", "the thread left no edit of this file")
	if got.status != 1 || got.stderr != "mcp-recover: 3 files could not be restored\n" {
		t.Errorf("got %+v", got)
	}
}

func TestLostEditsComeFirstInAHandover(t *testing.T) {
	d := newDesk(t)
	d.wiped()
	d.want(d.run("continue", "--print").stdout, "Getting them back comes first", "\nmcp-recover restore "+wipedID+"\n",
		"[unknown] Convert Height to metres (ticked, but its edits are missing)")

	terminal := d.open("continue", "codex")
	terminal.awaitPicker("Bring the edits back?")
	terminal.press("\r")
	d.wantNo(terminal.awaitPicker("Carry on?"), "Changed after the session stopped")
	d.want(d.Read("units.go"), "centimetresPerMetre")
}
