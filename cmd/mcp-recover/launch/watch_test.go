package launch

import (
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/liveness"
	"mcp-recover/internal/fixture"
)

// noSuchProcess stands for a client of which the process list shows nothing.
const noSuchProcess = -2

func watchFor(w *fixture.World, name string) *Watch {
	row, err := clients.Find(clients.All(), name)
	w.Must(err)
	env := w.Env()
	env.Clock = func() time.Time { return w.Now }
	return NewWatch(env, &Seat{Installed: Installed{Client: row}}, w.Project)
}

// look lets enough time pass for a listing to be due.
func look(w *fixture.World, watch *Watch) *Limit {
	w.Now = w.Now.Add(longestRest)
	return watch.Look(w.Context(), noSuchProcess)
}

func TestOnlyAStandingLimitOfThisRunCounts(t *testing.T) {
	w := fixture.New(t)
	c := w.Interrupted("s1")
	w.Now = w.Now.Add(time.Hour)
	watch := watchFor(w, "claude")
	for _, step := range []struct {
		name string
		act  func()
		want bool
	}{
		{"an old limit in a reopened session", func() {}, false},
		{"work", func() { c.Prompt("Go on."); c.Say("On it.") }, false},
		{"an error", func() {
			c.Record("assistant", `"message":{"model":"<synthetic>","content":[{"type":"text","text":"Overloaded"}]},"isApiErrorMessage":true,"error":"server_error"`)
		}, false},
		{"a limit", func() { c.Prompt("Again."); c.HitLimit() }, true},
		{"a reply after it", func() { c.Prompt("With the small model."); c.Say("On it.") }, false},
	} {
		step.act()
		c.Save()
		if got := look(w, watch) != nil; got != step.want {
			t.Errorf("after %s: %t", step.name, got)
		}
	}
}

func TestALimitWaitsForTheUserAndNamesAnOpenCommand(t *testing.T) {
	w := fixture.New(t)
	watch := watchFor(w, "claude")
	c := w.Claude("s1", w.Project)
	c.Prompt(fixture.Goal)
	c.Start("make tables")
	c.HitLimit()
	c.Save()
	watch.keyboard.lastKey = w.Now.Add(longestRest)
	if look(w, watch) != nil {
		t.Error("the user was typing")
	}
	if got := look(w, watch); got == nil || !got.HasOpenCommand || !got.IsFirst || got.Session.ID != "s1" {
		t.Errorf("got %+v", got)
	}
}

func TestThrottlingThatIsRetriedGetsTimeToPass(t *testing.T) {
	watch := Watch{client: clients.Client{Start: clients.Start{RecordsRetries: true}}}
	if watch.mayPass(&Limit{Quota: refused(3)}, noon) {
		t.Error("a reset in three hours was waited for")
	}
	limit := &Limit{Quota: refused(0)}
	if !watch.mayPass(limit, noon.Add(retrySpan/2)) || watch.mayPass(limit, noon.Add(retrySpan)) {
		t.Error("a refusal should count once it has stood, and no sooner")
	}
	watch.mayPass(nil, noon.Add(retrySpan))
	if !watch.mayPass(limit, noon.Add(2*retrySpan)) {
		t.Error("a reply did not start the time anew")
	}
}

// twoWindows has the watched client as process 10, with its child 11, and another as 20.
type twoWindows struct {
	dir, program string
	writers      []liveness.Writer
}

func (m twoWindows) Processes() ([]history.Process, error) {
	return []history.Process{{PID: 10, Name: "node"}, {PID: 11, Parent: 10, Name: m.program, Dir: m.dir}, {PID: 20, Name: m.program, Dir: m.dir}}, nil
}
func (twoWindows) Locked(string) (bool, error)                 { return false, fs.ErrNotExist }
func (twoWindows) Domain() string                              { return "" }
func (m twoWindows) Writers(string) ([]liveness.Writer, error) { return m.writers, nil }

func TestAnotherWindowsSessionIsNotOurs(t *testing.T) {
	w := fixture.New(t)
	isOurs := func(id string, machine twoWindows) bool {
		watch := watchFor(w, machine.program)
		entry, err := watch.catalog.ByID(t.Context(), "", id).One(id)
		w.Must(err)
		return watch.isOurs(entry, 10, machine)
	}
	w.Interrupted("s1")
	w.Interrupted("s2")
	w.Write(filepath.Join(w.Home, ".claude", "sessions", "11.json"), `{"pid":11,"sessionId":"s2"}`)
	if machine := (twoWindows{dir: w.Project, program: "claude"}); isOurs("s1", machine) || !isOurs("s2", machine) {
		t.Error("the pid file was not believed")
	}
	codex := w.Codex("t1", w.Project, "")
	codex.Prompt(fixture.Goal)
	codex.Save()
	for pid, want := range map[int]bool{11: true, 20: false} {
		if isOurs("t1", twoWindows{w.Project, "codex", []liveness.Writer{{PID: pid, Path: filepath.Base(codex.File)}}}) != want {
			t.Errorf("with process %d writing it, want %t", pid, want)
		}
	}
}
