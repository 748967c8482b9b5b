package tools

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const (
	liveChart     = ".context/session/CONTEXT-chart-llm.md"
	archivedChart = ".context/session/done/CONTEXT-chart-llm.md"
)

func (d desk) saveChart(args schemas.SaveStreamArgs) (*schemas.SavedStream, error) {
	args.Stream = "chart"
	return d.SaveStream(d.w.Context(), history.Caller{SessionID: "s1"}, args)
}

func TestStreamIsSavedParkedAndTakenUpAgain(t *testing.T) {
	const indexPath, head, foot = ".context/session/INDEX.md", "## Active Contexts\r\n| Context | Status | Focus | Saved |\r\n|---|---|---|---|\r\n", "\r\n## Done\r\n"
	d := newDesk(t)
	d.Env.Clock = func() time.Time { return time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC) }
	d.record("Chart the tides")
	d.put(indexPath, head+foot)
	_, err := d.saveChart(schemas.SaveStreamArgs{Goal: "Use " + deskToken(), Focus: "x | y", NextTasks: []string{"# Label"}, Decisions: []string{"Metres"}})
	d.w.Must(err)
	if text := d.text(liveChart); strings.Contains(text, "Zq7") || !strings.Contains(text, "- plot.go") {
		t.Error(text)
	}

	_, err = d.saveChart(schemas.SaveStreamArgs{Status: schemas.StreamParked})
	d.w.Must(err)
	if index := d.text(indexPath); d.text(liveChart) != "" || d.text(archivedChart) == "" || index != head+"| chart | parked | x \\| y | 2026-03-02 |\r\n"+foot {
		t.Errorf("after parking, the index is %q", index)
	}

	_, err = d.saveChart(schemas.SaveStreamArgs{Progression: []string{"Drew it"}})
	d.w.Must(err)
	got, err := d.LoadStream(t.Context(), history.Caller{}, schemas.LoadStreamArgs{})
	d.w.Must(err)
	if d.text(archivedChart) != "" || got.Stream.Status != "building" || got.Warnings != nil || !slices.Equal(got.NextTasks, []string{"# Label"}) ||
		!slices.Equal(got.SessionContext, []string{"progression: Drew it", "decisions: Metres"}) {
		t.Errorf("%+v", got)
	}
}

func TestSaveStreamLeavesOtherFilesAlone(t *testing.T) {
	const notes = "# My notes\n"
	for _, path := range []string{liveChart, archivedChart} {
		d := newDesk(t)
		d.put(path, notes)
		if _, err := d.saveChart(schemas.SaveStreamArgs{Goal: "g", Status: schemas.StreamDone}); err == nil || d.text(path) != notes {
			t.Errorf("%s: %v", path, err)
		}
	}
	for link, target := range map[string]string{".context": "~/", "CONTEXT-chart-llm.md": "~/stream.md"} {
		d := newDesk(t)
		d.put("~/stream.md", "stream: chart\n")
		if err := os.Symlink(d.absolute(target), d.absolute(link)); err != nil {
			t.Skip("no symlinks here")
		}
		_, err := d.saveChart(schemas.SaveStreamArgs{Goal: "g"})
		if entries, _ := os.ReadDir(d.Env.Home); err == nil || len(entries) != 1 || d.text("~/stream.md") != "stream: chart\n" {
			t.Errorf("%s: %v, %v", link, err, entries)
		}
	}
}
