package qwencode_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/qwencode"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

func TestListing(t *testing.T) {
	as := func(id string, records ...string) string { return strings.ReplaceAll(log(records...), "s1", id) }
	source := qwencode.New(clienttest.Files{
		chat:                                   log(user("Prune.")),
		project + "subagents/s1/agent-a.jsonl": log(`"timestamp":"2025-12-31T00:00:00Z",` + reply("Later.")),
		project + "chats/s1.ledger.jsonl":      "{}\n",
		project + "chats/archive/s2.jsonl":     as("s2", system("parent_session", ""), user("Dig.")),
		project + "chats/s3.jsonl":             "{}\n",
	}.Home(t))
	listing := clienttest.WantIDs(t, source, history.Scope{}, "s1", "s2")
	if got := listing.Sessions[0]; got.Unattended || !got.Modified.Equal(time.Date(2025, 12, 31, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("a session whose child went on = %+v", got)
	}
	if !listing.Sessions[1].Unattended || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Path, "s3.jsonl") {
		t.Errorf("listing = %+v", listing)
	}
}

func TestSessionThatChangedFolder(t *testing.T) {
	source := qwencode.New(clienttest.Files{
		".qwen/projects/-srv-quarry/chats/s1.jsonl": log(user("Prune."), `"cwd":"/srv/quarry",`+user("Dig.")),
		project + "subagents/s1/agent-a.jsonl":      log(user("Look.")),
	}.Home(t))
	for _, dir := range []string{clienttest.Dir, clienttest.OtherDir} {
		session := clienttest.WantIDs(t, source, history.Scope{Roots: []string{dir}}, "s1").Sessions[0]
		if session.Dir != dir {
			t.Errorf("Dir = %q, want %q", session.Dir, dir)
		}
		clienttest.Read(t, source, session).Want(t, "prompt: Prune.", "prompt: Dig.", "child spawn: Look.")
	}
}

func TestRuntimeFolder(t *testing.T) {
	home := clienttest.Files{
		"run/projects/-srv-orchard/chats/s1.jsonl": log(user("Prune.")),
		".qwen/settings.json":                      "// moved\n" + `{"advanced":{"runtimeOutputDir":"~/run"}} // for good`,
	}.Home(t)
	clienttest.WantIDs(t, qwencode.New(home), history.Scope{}, "s1")
	byVariable := history.Home{Dir: t.TempDir(), Env: host.Env{Vars: []string{"QWEN_RUNTIME_DIR=" + filepath.Join(home.Dir, "run")}}}
	clienttest.WantIDs(t, qwencode.New(byVariable), history.Scope{}, "s1")
}

func TestRecognizesOnlyMainChats(t *testing.T) {
	files := clienttest.Files{
		"child.jsonl":  log(`"isSidechain":true,` + user("Dig.")),
		"claude.jsonl": log(`"type":"user","message":{"role":"user","content":"Dig."}`),
	}
	home := files.Home(t)
	for name := range files {
		if found := qwencode.New(home).Recognize(t.Context(), filepath.Join(home.Dir, name)); len(found) > 0 {
			t.Errorf("Recognize(%s) = %+v", name, found)
		}
	}
}

type linux struct{ clienttest.Machine }

func (linux) Domain() string { return "linux:m:pid:[41]" }

// client is the three nested processes of one Qwen Code, the innermost with the given pid and depth.
func client(pid, depth int, ticks string) []history.Process {
	var processes []history.Process
	for i := range 3 {
		process := history.Process{PID: pid - i, Parent: pid - i - 1, Name: "MainThread", Dir: clienttest.Dir, StartTicks: ticks}
		process.Args = []string{"node", "/lib/node_modules/@qwen-code/qwen-code/cli.js"}
		if depth > 0 {
			process.Depth = depth + i
		}
		processes = append(processes, process)
	}
	return processes
}

func withPidFile(t *testing.T, session, namespace string) history.Source {
	home := clienttest.Files{".qwen/sessions/30.json": `{"pid":30,"procStart":"boot:77","pidNs":` + namespace + `,"sessionId":"` + session + `"}`}.Home(t)
	home.Env.Vars = []string{"QWEN_CODE_SESSION_ID=first"}
	return qwencode.New(home)
}

func TestPresence(t *testing.T) {
	for name, test := range map[string]struct {
		session, namespace string
		running            []history.Process
		want               history.State
	}{
		"open":                     {"s1", "41", client(30, 0, "77"), history.Attached},
		"killed":                   {"s1", "41", nil, history.Gone},
		"its pid was reused":       {"s1", "41", []history.Process{{PID: 30, Name: "vim", StartTicks: "99"}}, history.Gone},
		"killed, then headless":    {"s1", "41", client(50, 0, "99"), history.RunsInFolder},
		"another session's client": {"s2", "41", client(30, 0, "77"), history.Gone},
		"another container":        {"s1", "42", nil, history.Unknown},
		"another system":           {"s1", "null", nil, history.Unknown},
	} {
		source := withPidFile(t, test.session, test.namespace)
		got := source.Presence(history.Session{ID: "s1", Dir: clienttest.Dir}, linux{clienttest.Machine{Running: test.running}})
		if got.State != test.want {
			t.Errorf("%s: Presence = %+v, want state %d", name, got, test.want)
		}
	}
}

func TestOpenSessions(t *testing.T) {
	source, _ := withPidFile(t, "s1", "41").(interface {
		OpenSessions(history.Machine) []string
	})
	if got := source.OpenSessions(linux{clienttest.Machine{Running: client(30, 0, "77")}}); !slices.Equal(got, []string{"s1"}) {
		t.Errorf("while it runs, OpenSessions = %q", got)
	}
	if got := source.OpenSessions(linux{}); len(got) > 0 {
		t.Errorf("after a kill, OpenSessions = %q", got)
	}
}

func TestIdentify(t *testing.T) {
	source := withPidFile(t, "cleared", "41")
	for name, test := range map[string]struct {
		caller  schemas.Client
		running []history.Process
		want    string
	}{
		"after /clear":            {"qwen-code", client(30, 1, "77"), "cleared"},
		"as a shell command":      {"", client(30, 2, "77"), "cleared"},
		"headless, under another": {"qwen-code", append(client(30, 5, "77"), client(50, 1, "99")...), "first"},
		"another client":          {"codex", client(30, 2, "77"), ""},
	} {
		if got := source.Identify(history.Caller{Client: test.caller}, linux{clienttest.Machine{Running: test.running}}); got != test.want {
			t.Errorf("%s: Identify = %q, want %q", name, got, test.want)
		}
	}
}

func TestKeepsTokensOut(t *testing.T) {
	story := storyteller(t)
	clienttest.WantNoToken(t, story, clienttest.Files{
		".qwen/oauth_creds.json": `{"access_token":"TOKEN"}`,
		".qwen/settings.json":    `{"env":{"KEY":"TOKEN"}}`,
		".qwen/sessions/30.json": `{"pid":30,"sessionId":"` + story.ID + `","ipcToken":"TOKEN"}`,
		".qwen/sessions/31.json": `{"ipcToken":TOKEN`,
	})
}

func TestTheLatestNameIsTheTitle(t *testing.T) {
	named := func(title string) string { return system("custom_title", `"customTitle":"`+title+`"`) }
	source := qwencode.New(clienttest.Files{chat: log(user("Prune."), named("Pruning"), named("Row nine"), reply("Done."))}.Home(t))
	if got := clienttest.Only(t, source, "s1").Title; got != "Row nine" {
		t.Errorf("Title = %q", got)
	}
}
