package liveness

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

type fakeMachine struct {
	history.Machine
	processes []history.Process
	writers   []Writer
	err       error
}

func (m fakeMachine) Processes() ([]history.Process, error) { return m.processes, m.err }
func (m fakeMachine) Writers(string) ([]Writer, string)     { return m.writers, "other users' files" }

func running(pid, parent int, dir, command string) history.Process {
	args := strings.Fields(command)
	return history.Process{PID: pid, Parent: parent, Name: filepath.Base(args[0]), Args: args, Dir: dir, Started: time.Unix(2000, 0)}
}

func TestWhatCountsAsActivityInTheWorkspace(t *testing.T) {
	const self, stranger, client = 100, 50, 10
	for name, test := range map[string]struct {
		process history.Process
		writes  string
		locks   []string
		want    schemas.Live
		warns   bool
	}{
		"an idle shell":             {process: running(stranger, 1, "/p", "bash"), want: schemas.LiveInactive},
		"an editor":                 {process: running(stranger, 1, "/p", "vim a.go"), writes: ".a.go.swp", want: schemas.LiveInactive},
		"a dev server with its log": {process: running(stranger, 1, "/p", "npm run dev"), writes: "ignored.log", want: schemas.LiveInactive, warns: true},
		"one whose log git sees":    {process: running(stranger, 1, "/p", "npm run dev"), writes: "dev.log", want: schemas.LiveInactive, warns: true},
		"a writer":                  {process: running(stranger, 1, "/", "python3 gen.py"), writes: "a.go", want: schemas.LiveActive},
		"the caller's own writer":   {process: running(stranger, client, "/p", "python3 gen.py"), writes: "a.go", want: schemas.LiveInactive},
		"the leftover command":      {process: running(stranger, 1, "/p/api", "/usr/bin/python3 -m pytest slow"), want: schemas.LiveActive},
		"it, in another project":    {process: running(stranger, 1, "/q", "pytest slow"), want: schemas.LiveInactive},
		"it, rerun by the caller":   {process: running(stranger, client, "/p", "pytest slow"), want: schemas.LiveInactive},
		"another command":           {process: running(stranger, 1, "/p", "pytest fast"), want: schemas.LiveInactive},
		"a lock with its git":       {process: running(stranger, 1, "/p", "git commit"), locks: []string{"index.lock"}, want: schemas.LiveActive},
		"a lock alone":              {process: running(stranger, 1, "/p", "bash"), locks: []string{"index.lock"}, want: schemas.LiveUnknown},
	} {
		all := []history.Process{running(1, 0, "/", "init"), running(client, 1, "/p", "claude"), running(11, client, "/p", "sh -c server"), running(self, 11, "/p", "server"), test.process}
		machine := fakeMachine{processes: withoutSelf(all, self)}
		if test.writes != "" {
			machine.writers = []Writer{{stranger, test.writes}}
		}
		scene := Scene{Root: "/p", Unanswered: [][]string{{"pytest", "slow"}}, StoppedAt: time.Unix(1000, 0), GitLocks: test.locks,
			Ignored: func([]string) []string { return []string{"ignored.log"} }}
		got, warnings := Workspace(scene, machine)
		if got.Status != test.want || (len(warnings) > 0) != test.warns || !slices.Contains(got.Evidence, "not inspected: other users' files") {
			t.Errorf("%s: got %+v, warnings %q", name, got, warnings)
		}
	}
}

func TestWithoutAProcessListTheWorkspaceIsUnknown(t *testing.T) {
	if got, _ := Workspace(Scene{}, fakeMachine{err: errors.ErrUnsupported}); got.Status != schemas.LiveUnknown {
		t.Errorf("got %+v", got)
	}
}

func TestAConversationIsActiveOnlyWhileATurnIsWorkedOn(t *testing.T) {
	for _, test := range []struct {
		state   history.State
		midTurn bool
		silence time.Duration
		want    schemas.Live
	}{
		{history.Gone, true, 0, schemas.LiveInactive},
		{history.Working, false, time.Hour, schemas.LiveActive},
		{history.Attached, true, time.Hour, schemas.LiveActive},
		{history.Attached, false, 0, schemas.LiveUnknown},
		{history.Idle, true, 0, schemas.LiveUnknown},
		{history.Nearby, true, time.Second, schemas.LiveActive},
		{history.Nearby, true, time.Hour, schemas.LiveUnknown},
		{history.Untold, true, 0, schemas.LiveUnknown},
	} {
		if got := Conversation(history.Presence{State: test.state}, test.midTurn, test.silence); got.Status != test.want {
			t.Errorf("%+v: got %s", test, got.Status)
		}
	}
}

func TestBothProcessListsShowThisProcess(t *testing.T) {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	for _, list := range []func() ([]history.Process, error){listProcesses, portableProcesses} {
		processes, err := list()
		at := slices.IndexFunc(processes, func(p history.Process) bool { return p.PID == os.Getpid() })
		if err != nil || at < 0 {
			t.Fatalf("not listed: %v", err)
		}
		if p := processes[at]; p.Parent != os.Getppid() || filepath.Clean(p.Dir) != here || p.Started.IsZero() || len(p.Args) != len(os.Args) {
			t.Errorf("got %+v", p)
		}
	}
}

func TestAFileThatIsWrittenAgainIsStillChanging(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.go")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := StillChanging(t.Context(), map[string]time.Time{file: time.Now().Add(time.Minute)}); got != file {
		t.Errorf("got %q for a changed file", got)
	}
	if got := StillChanging(t.Context(), map[string]time.Time{file: time.Now().Add(-time.Minute)}); got != "" {
		t.Errorf("got %q for a file that has long been quiet", got)
	}
}
