package tools

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

const (
	liveChart     = ".context/session/CONTEXT-chart-llm.md"
	archivedChart = ".context/session/done/CONTEXT-chart-llm.md"
)

func (d desk) saveChart(args schemas.SaveStreamArgs) (*schemas.SavedStream, error) {
	args.Stream = "chart"
	return SaveStream.Call(d.w.Context(), d.calledBy(history.Caller{SessionID: "s1"}), args)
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
	got, err := LoadStream.Call(t.Context(), d.Service, schemas.LoadStreamArgs{})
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
		if err := os.Symlink(d.Env.Absolute(target), d.Env.Absolute(link)); err != nil {
			t.Skip("no symlinks here")
		}
		_, err := d.saveChart(schemas.SaveStreamArgs{Goal: "g"})
		if entries, _ := os.ReadDir(d.Env.Home); err == nil || len(entries) != 1 || d.text("~/stream.md") != "stream: chart\n" {
			t.Errorf("%s: %v, %v", link, err, entries)
		}
	}
}

func (d desk) mustSaveChart(args schemas.SaveStreamArgs) *schemas.SavedStream {
	saved, err := d.saveChart(args)
	d.w.Must(err)
	return saved
}

func (d desk) loadStream(name string) *schemas.LoadedStream {
	loaded, err := LoadStream.Call(d.w.Context(), d.Service, schemas.LoadStreamArgs{Stream: name, AllowArchived: true})
	d.w.Must(err)
	return loaded
}

func newDatedDesk(t *testing.T) desk {
	d := newDesk(t)
	d.Env.Clock = func() time.Time { return time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC) }
	return d
}

const indexTable = "| Context | Status | Focus | Saved |\n|---|---|---|---|\n"

func TestEveryJobOfOneNameStaysLoadable(t *testing.T) {
	for _, status := range []schemas.StreamStatus{"", schemas.StreamParked, schemas.StreamDone} {
		d := newDatedDesk(t)
		d.put(".context/session/INDEX.md", indexTable)
		d.mustSaveChart(schemas.SaveStreamArgs{Goal: "Ebb", NextTasks: []string{"Plot"}, Status: schemas.StreamDone})
		first := d.text(archivedChart)
		for _, job := range []struct{ goal, earlier string }{{"Flood", "chart-2026-03-02"}, {"Slack", "chart-2026-03-02-2"}} {
			saved := d.mustSaveChart(schemas.SaveStreamArgs{Goal: job.goal, Status: status})
			wantSame(t, "the earlier stream", saved.Earlier, job.earlier)
			d.mustSaveChart(schemas.SaveStreamArgs{Status: schemas.StreamDone})
		}
		for name, goal := range map[string]string{"chart-2026-03-02": "Ebb", "chart-2026-03-02-2": "Flood", "chart": "Slack"} {
			loaded := d.loadStream(name)
			wantSame(t, "goal", loaded.Stream.Goal, goal)
			wantSame(t, "has the first job's task", loaded.NextTasks != nil, goal == "Ebb")
			wantWithout(t, "warnings", strings.Join(loaded.Warnings, "\n"), "INDEX.md")
			wantWithout(t, "warnings", strings.Join(loaded.Warnings, "\n"), "header says")
		}
		wantSame(t, "the first archive", d.text(".context/session/done/CONTEXT-chart-2026-03-02-llm.md"), first)
	}
}

func TestArchiveBehindALiveStreamOfItsNameIsLoadedAndKept(t *testing.T) {
	d := newDatedDesk(t)
	d.put(archivedChart, "saved: 2026-01-05\nstream: chart\nstatus: done\ngoal: Ebb\n")
	d.put(liveChart, "stream: chart\ngoal: Flood\n")
	wantSame(t, "before", d.loadStream("chart-2026-01-05").Stream.Goal, "Ebb")
	d.mustSaveChart(schemas.SaveStreamArgs{Status: schemas.StreamDone})
	wantSame(t, "after", d.loadStream("chart-2026-01-05").Stream.Goal, "Ebb")
	wantSame(t, "the later one", d.loadStream("chart").Stream.Goal, "Flood")
}

func TestFinishedStreamOnlyGains(t *testing.T) {
	d := newDatedDesk(t)
	for _, learning := range []string{"Metres", "Metres", "UTC"} {
		saved := d.mustSaveChart(schemas.SaveStreamArgs{Goal: "Ebb", Learnings: []string{learning}, Status: schemas.StreamDone})
		wantSame(t, "the earlier stream", saved.Earlier, "")
	}
	if _, err := d.saveChart(schemas.SaveStreamArgs{Learnings: []string{"Feet"}}); err == nil {
		t.Error("a save of no job changed a finished stream")
	}
	d.mustSaveChart(schemas.SaveStreamArgs{Status: schemas.StreamBuilding})
	wantWithin(t, "the reopened stream", d.text(liveChart), "## Learnings\n\n- Metres\n- UTC\n")
}

func TestParkedStreamResumedWithAnotherGoalLeavesACopy(t *testing.T) {
	d := newDatedDesk(t)
	d.mustSaveChart(schemas.SaveStreamArgs{Goal: "Ebb", Learnings: []string{"Metres"}, Status: schemas.StreamParked})
	saved := d.mustSaveChart(schemas.SaveStreamArgs{Goal: "Flood"})
	wantSame(t, "the copy's goal", d.loadStream(saved.Earlier).Stream.Goal, "Ebb")
	wantWithin(t, "the live stream", d.text(liveChart), "- Metres")
}

func TestEitherStoreUsesTheProjectsIndex(t *testing.T) {
	for index, stream := range map[string]string{"INDEX.md": liveChart, ".context/session/INDEX.md": "CONTEXT-chart-llm.md"} {
		d := newDatedDesk(t)
		d.put(stream, "stream: chart\nstatus: building\n")
		d.put(index, indexTable+"| chart | exploring | | |\n")
		wantWithin(t, "warnings", strings.Join(d.loadStream("chart").Warnings, "\n"), "gives the status as exploring")
		wantSame(t, "index", d.mustSaveChart(schemas.SaveStreamArgs{Focus: "Axes"}).Index, index)
		wantSame(t, "rows", d.text(index), indexTable+"| chart | building | Axes | 2026-03-02 |\n")
	}
}

func TestLinkInTheIndexFollowsItsStream(t *testing.T) {
	d := newDatedDesk(t)
	d.put("CONTEXT-chart-llm.md", "stream: chart\n")
	d.put("INDEX.md", indexTable+"| [chart](CONTEXT-chart-llm.md) | building | Axes | |\n")
	d.mustSaveChart(schemas.SaveStreamArgs{Status: schemas.StreamDone})
	d.mustSaveChart(schemas.SaveStreamArgs{Focus: "Moon"})
	wantSame(t, "rows", d.text("INDEX.md"), indexTable+
		"| [chart](done/CONTEXT-chart-2026-03-02-llm.md) | done | Axes | 2026-03-02 |\n| chart | building | Moon | 2026-03-02 |\n")
}

func TestRefusedSaveChangesNothing(t *testing.T) {
	const shiftJIS = "stream: chart\ngoal: \x92\xaa\n"
	d := newDesk(t)
	d.put(liveChart, shiftJIS)
	_, err := d.saveChart(schemas.SaveStreamArgs{Focus: "Marée", Status: schemas.StreamDone})
	wantWithin(t, "error", fmt.Sprint(err), "not UTF-8 text at line 2")
	wantWithin(t, "skipped", strings.Join(d.loadStream("chart").Skipped, "\n"), "not UTF-8 text at line 2")
	wantSame(t, "the stream", d.text(liveChart), shiftJIS)

	const stream = "stream: chart\ngoal: Tides\n"
	d.put(liveChart, stream)
	d.put(".context/session/done", "a file, not a folder")
	if _, err := d.saveChart(schemas.SaveStreamArgs{Status: schemas.StreamDone}); err == nil {
		t.Error("archived into a file")
	}
	d.w.Must(os.Chmod(d.Env.Absolute(liveChart), 0o444))
	_, err = d.saveChart(schemas.SaveStreamArgs{Focus: "Axes"})
	wantWithin(t, "error", fmt.Sprint(err), "read-only")
	wantSame(t, "the stream", d.text(liveChart), stream)
}

func TestAnIndexThatIsNotTextIsNamedAndKept(t *testing.T) {
	const index = indexTable + "| moon | done | mar\xe9e | |\n"
	d := newDesk(t)
	d.put("INDEX.md", index)
	saved, err := d.saveChart(schemas.SaveStreamArgs{Goal: "Tides"})
	d.w.Must(err)
	wantWithin(t, "warnings", strings.Join(saved.Warnings, "\n"), "INDEX.md was not updated: not UTF-8 text")
	wantSame(t, "the index", d.text("INDEX.md"), index)
}

func TestParallelSavesLoseNoRow(t *testing.T) {
	d := newDesk(t)
	d.put("INDEX.md", indexTable)
	var group sync.WaitGroup
	for n := range 12 {
		group.Go(func() {
			args := schemas.SaveStreamArgs{Stream: fmt.Sprint("port", n), Goal: "Tides", HotFiles: []string{}}
			if _, err := SaveStream.Call(t.Context(), d.Service, args); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	wantSame(t, "rows", strings.Count(d.text("INDEX.md"), "| port"), 12)
}

func TestLoadWarnsOfAnotherBranch(t *testing.T) {
	w := fixture.New(t)
	d := desk{&Service{Env: w.Env()}, w}
	w.Git("checkout", "-q", "-b", "tides")
	d.mustSaveChart(schemas.SaveStreamArgs{NextTasks: []string{"Plot"}})
	wantSame(t, "warnings", strings.Join(d.loadStream("chart").Warnings, "\n"), "")
	w.Git("checkout", "-q", "-b", "moon")
	wantSame(t, "warnings", strings.Join(d.loadStream("chart").Warnings, "\n"), "saved on branch tides; the checkout is on moon")
	w.Git("checkout", "-q", "--detach")
	wantWithin(t, "warnings", strings.Join(d.loadStream("chart").Warnings, "\n"), "a detached HEAD")
	d.mustSaveChart(schemas.SaveStreamArgs{})
	wantSame(t, "warnings", strings.Join(d.loadStream("chart").Warnings, "\n"), "")
}
