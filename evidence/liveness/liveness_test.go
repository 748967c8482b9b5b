package liveness

import (
	"cmp"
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
func (m fakeMachine) Writers(string) ([]Writer, error)      { return m.writers, os.ErrPermission }

func running(pid, parent int, dir, command string) history.Process {
	args := strings.Fields(command)
	return history.Process{PID: pid, Parent: parent, Name: filepath.Base(args[0]), Args: args, Dir: dir, Started: time.Unix(2000, 0)}
}

func startingWith(prefix string) func([]string) []string {
	return func(paths []string) []string {
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasPrefix(path, prefix) })
	}
}

func TestWhatCountsAsActivityInTheWorkspace(t *testing.T) {
	const (
		client   = 10
		shell    = 30
		npm      = 31
		terminal = 32
		stranger = 50
		self     = 100
	)
	const (
		active   = schemas.LiveActive
		inactive = schemas.LiveInactive
	)
	for name, test := range map[string]struct {
		command string
		parent  int
		dir     string // the workspace, if empty
		writes  string
		locked  bool
		want    schemas.Live
		warning string
	}{
		"an idle shell":                       {command: "bash", want: inactive},
		"an editor":                           {command: "vim server.go", writes: "server.go", want: inactive},
		"an unknown editor's swap file":       {command: "scribe a.go", writes: "src/.a.go.swp", want: inactive},
		"a client's state":                    {command: "node a.js", writes: ".factory/a.json", want: inactive},
		"an ignored file":                     {command: "python3 gen.py", writes: "ignored.go", want: inactive},
		"an idle MCP server":                  {command: "node mcp/server.js", want: inactive},
		"a dev server":                        {command: "npm run dev", want: inactive, warning: "a dev server"},
		"its committed database":              {command: "python3 manage.py runserver", writes: "tracked.sqlite3", want: inactive, warning: "tracked.sqlite3"},
		"its child's committed log":           {command: "node a.js", parent: npm, writes: "tracked.log", want: inactive, warning: "tracked.log"},
		"its pipe's committed log":            {command: "tee tracked.log", parent: shell, writes: "tracked.log", want: inactive, warning: "tracked.log"},
		"a server that holds source":          {command: "npm run dev", writes: "a.go", want: active, warning: "a dev server"},
		"a stranger's log":                    {command: "node a.js", writes: "a.log", want: inactive, warning: "a.log by node"},
		"a stranger's idle output":            {command: "node a.js", writes: "out.csv", want: inactive, warning: "out.csv"},
		"a stranger's committed database":     {command: "node a.js", parent: terminal, writes: "tracked.db", want: active},
		"a stranger's tracked file":           {command: "node a.js", writes: "tracked.csv", want: active},
		"a stranger's source file":            {command: "python3 gen.py", dir: "/", writes: "a.go", want: active},
		"the caller's own writer":             {command: "python3 gen.py", parent: client, writes: "a.go", want: inactive},
		"the leftover command":                {command: "/usr/bin/python3 -m pytest slow", dir: "/p/api", want: active},
		"it, in another project":              {command: "pytest slow", dir: "/q", want: inactive},
		"it, rerun by the caller":             {command: "pytest slow", parent: client, want: inactive},
		"another command":                     {command: "pytest fast", want: inactive},
		"the background job":                  {command: "/usr/bin/python3.12 fill.py --env dev", want: inactive, warning: "background_job python3.12"},
		"a background job behind its shim":    {command: `node.exe C:\node_modules\npm\bin\npm-cli.js run tables`, want: inactive, warning: "background_job"},
		"the background watcher":              {command: "node /p/node_modules/.bin/tsc --watch", want: inactive, warning: "its own server"},
		"a lock with its git":                 {command: "git commit", locked: true, want: active},
		"a lock alone":                        {command: "bash", locked: true, want: schemas.LiveUnknown, warning: "index.lock"},
		"a background job that writes source": {command: "python3 fill.py --env dev", writes: "a.go", want: active, warning: "background_job"},
	} {
		all := []history.Process{
			running(1, 0, "/", "init"),
			running(client, 1, "/p", "droid"),
			running(11, client, "/p", "sh -c server"),
			running(self, 11, "/p", "server"),
			running(shell, 1, "/p", "bash"),
			running(terminal, 1, "/", "terminal server"),
			running(stranger, cmp.Or(test.parent, 1), cmp.Or(test.dir, "/p"), test.command),
		}
		if test.parent == npm || test.parent == shell {
			all = append(all, running(npm, shell, "/p", "npm run dev"))
		}
		machine := fakeMachine{processes: withoutSelf(all, self)}
		if test.writes != "" {
			machine.writers = []Writer{{stranger, test.writes}}
		}
		scene := Scene{
			Root:       "/p",
			Unanswered: [][]string{{"pytest", "slow"}},
			Background: [][]string{{}, {"python3", "fill.py", "--env", "dev"}, {"npm", "run", "tables"}, {"tsc", "--watch"}},
			StoppedAt:  time.Unix(1000, 0),
			Ignored:    startingWith("ignored"),
			Tracked:    startingWith("tracked"),
		}
		if test.locked {
			scene.GitLocks = []string{"index.lock"}
		}
		got := Workspace(t.Context(), scene, machine)
		warnings := got.GitLocks
		for sort, signs := range map[string][]history.Sign{"background_job": got.Jobs, "its own server": got.OwnServers, "a dev server": got.OtherServers, "by": got.IdleFiles} {
			for _, sign := range signs {
				warnings = append(warnings, sign.Subject+" "+sort+" "+sign.Name)
			}
		}
		warnsRightly := (len(warnings) > 0) == (test.warning != "") && strings.Contains(strings.Join(warnings, "\n"), test.warning)
		if got.Workspace.Status != test.want || !warnsRightly || !slices.Contains(got.Unseen, history.Sign{Kind: history.OtherUsers}) {
			t.Errorf("%s: got %+v, warnings %q", name, got, warnings)
		}
	}
}

func TestAReusedParentIDMakesNoAncestor(t *testing.T) {
	newcomer := running(2, 1, "/p", "codex")
	newcomer.Started = newcomer.Started.Add(time.Hour)
	got := withoutSelf([]history.Process{newcomer, running(3, 2, "/p", "claude"), running(4, 3, "/p", "server")}, 4)
	if got[0].Depth != 0 || got[1].Depth != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutAProcessListTheWorkspaceIsUnknown(t *testing.T) {
	if got := Workspace(t.Context(), Scene{Root: t.TempDir()}, fakeMachine{err: errors.ErrUnsupported}); got.Workspace.Status != schemas.LiveUnknown {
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
		{history.RunsInFolder, true, time.Second, schemas.LiveActive},
		{history.RunsInFolder, true, time.Hour, schemas.LiveUnknown},
		{history.Unknown, true, 0, schemas.LiveUnknown},
	} {
		if got := Conversation(history.Presence{State: test.state}, test.midTurn, test.silence); got.Status != test.want {
			t.Errorf("%+v: got %s", test, got.Status)
		}
	}
}

func TestTheProcessListShowsThisProcess(t *testing.T) {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	processes, err := listProcesses()
	at := slices.IndexFunc(processes, func(p history.Process) bool { return p.PID == os.Getpid() })
	if err != nil || at < 0 {
		t.Fatalf("not listed: %v", err)
	}
	if p := processes[at]; p.Parent != os.Getppid() || filepath.Clean(p.Dir) != here || time.Since(p.Started).Abs() > time.Hour || len(p.Args) != len(os.Args) {
		t.Errorf("got %+v", p)
	}
}
