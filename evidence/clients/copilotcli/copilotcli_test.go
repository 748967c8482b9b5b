package copilotcli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/copilotcli"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const folder = ".copilot/session-state/abcd/"

func event(kind, data string) string {
	return fmt.Sprintf(`{"type":%q,"data":{%s},"timestamp":"2025-03-01T08:00:00Z"}`+"\n", kind, data)
}

var (
	opening = event("session.start", `"sessionId":"abcd","context":{"cwd":"/srv/orchard"}`)
	goal    = event("user.message", `"content":"Goal"`) + event("assistant.turn_start", "")
)

func start(name, args string) string {
	return event("tool.execution_start", fmt.Sprintf(`"toolCallId":%q,"toolName":%q,"arguments":%s`, name, name, args))
}

func tool(name, args, output string) string {
	return start(name, args) + event("tool.execution_complete", fmt.Sprintf(`"toolCallId":%q,"success":true,"result":{"content":%q}`, name, output))
}

func read(t *testing.T, files clienttest.Files) clienttest.Reading {
	t.Helper()
	source := copilotcli.New(files.Home(t))
	r := clienttest.Read(t, source, clienttest.Only(t, source, "abcd"))
	r.WantWellFormed(t)
	return r
}

func TestTranslation(t *testing.T) {
	const build = `{"command":"make"}`
	outlasts := tool("bash", build, "…\n<command with shellId: 3 is still running after 30 seconds>")
	for name, test := range map[string]struct{ log, want string }{
		"interrupt":        {start("bash", build) + event("abort", "") + event("session.shutdown", ""), "command: make|cut off|end: user_interrupt"},
		"resumed kill":     {start("bash", build) + event("session.resume", ""), "command: make|end: abrupt"},
		"context overflow": {event("session.error", `"errorType":"query","statusCode":400,"message":"maximum context length is 9"`), "end: context_overflow"},
		"error when idle":  {event("assistant.message", `"content":"Done."`) + event("assistant.turn_end", "") + event("session.error", ""), "message: Done.|end: none"},
		"injected and steering": {
			event("user.message", `"content":"A skill","source":"skill-x"`) + event("user.message", `"content":"Use tabs","delivery":"steering"`), "queued: Use tabs",
		},
		"exit code as text": {tool("bash", build, "no\n<exited with exit code 2>"), "command: make|failed 2"},
		"no exit code":      {tool("bash", build, "make: exit code 0>"), "command: make|ended"},
		"polled to its end": {
			outlasts + tool("read_bash", `{"shellId":"3"}`, "no\n<shellId: 3 completed with exit code 1>"), "command: make|background|other:|succeeded|failed 1",
		},
		"notified of its end": {outlasts + event("system.notification", `"kind":{"type":"shell_completed","shellId":"3","exitCode":0}`), "command: make|background|succeeded"},
		"refused edit": {
			start("create", `{"path":"a","file_text":"x"}`) +
				event("tool.execution_complete", `"toolCallId":"create","success":false,"error":{"code":"rejected","message":"Rejected. User feedback: Not there"}`),
			"edit: write a (→x)|refused|answered: Not there",
		},
		"patch":          {tool("apply_patch", `"*** Begin Patch\n*** Delete File: a\n*** End Patch"`, ""), "edit: delete a (→)|succeeded"},
		"older view":     {tool("str_replace_editor", `{"command":"view","path":"a"}`, ""), "other: a|succeeded"},
		"older todo":     {tool("update_todo", `{"todos":"# Work\n- [x] Dig\n- [ ] Plant"}`, ""), "plan: Dig [done], Plant [pending]"},
		"plan file":      {tool("create", `{"path":"C:\\Users\\u\\.copilot\\session-state\\abcd\\plan.md","file_text":"1. Dig"}`, ""), "proposal: 1. Dig"},
		"question":       {tool("ask_user", `{"question":"Unit?","choices":["C","F"]}`, "User selected: C"), "question: Unit? (C / F)|succeeded|answered: Unit? → C"},
		"credit limit":   {event("abort", `"reason":"autopilot_credit_limit"`), "end: usage_limit"},
		"throttled":      {event("session.error", `"statusCode":429,"message":"The model is under high demand."`), "end: api_error"},
		"task done":      {event("session.task_complete", `"summary":"Dug.","success":true`), "message: Dug.|end: none"},
		"task failed":    {event("session.task_complete", `"summary":"Rock.","success":false`), "message: Rock.|end: unknown"},
		"task sent back": {event("session.task_complete", `"success":false,"outcome":"continue"`) + start("bash", build), "command: make"},
		"task blocked, and a last word": {
			event("session.task_complete", `"success":false,"outcome":"blocked"`) + event("assistant.message", `"content":"I need a spade."`) + event("assistant.turn_end", ""),
			"end: awaiting_user|message: I need a spade.|end: awaiting_user",
		},
		"reminder before the words": {event("user.message", `"content":"<system_reminder>Be brief.</system_reminder>\nDig deeper"`), "prompt: Dig deeper"},
		"only an attachment":        {event("user.message", `"content":"","attachments":[{"displayName":"plot.png"}]`), "prompt: (attached: plot.png)"},
		"child in the background": {
			tool("task", `{"description":"Dig","mode":"background"}`, "Started.") + event("subagent.completed", `"toolCallId":"task"`),
			"delegate: Dig|background|child spawn: Dig|child end: none|succeeded",
		},
		"older child at the usage limit": {
			start("task", `{"description":"Dig"}`) + event("subagent.started", `"toolCallId":"task"`) +
				event("assistant.message", `"content":"Digging.","parentToolCallId":"task"`) + event("subagent.failed", `"toolCallId":"task","error":"rate limit"`),
			"delegate: Dig|child spawn: Dig|child message: Digging.|child end: usage_limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read(t, clienttest.Files{folder + "events.jsonl": opening + goal + test.log}).Want(t, strings.Split("prompt: Goal|"+test.want, "|")...)
		})
	}
}

func TestATodoListThatCannotBeReadIsNamed(t *testing.T) {
	files := clienttest.Files{folder + "events.jsonl": opening + goal + tool("sql", `{"query":"update TODOS set status='done'"}`, "")}
	r := read(t, files)
	if r.Want(t, "prompt: Goal"); len(r.Inaccessible) != 1 {
		t.Errorf("without session.db: %+v", r.Report)
	}
	files[folder+"session.db"] = strings.Repeat("junk", 1024)
	r = read(t, files)
	if r.Want(t, "prompt: Goal"); len(r.Problems) != 1 {
		t.Errorf("with a broken session.db: %+v", r.Report)
	}
}

func TestAFolderReplacesTheFlatFileOfItsID(t *testing.T) {
	read(t, clienttest.Files{folder + "events.jsonl": opening + goal, ".copilot/session-state/abcd.jsonl": opening}).Want(t, "prompt: Goal")
}

func TestLaunchFolderSpellings(t *testing.T) {
	for yaml, want := range map[string]string{
		"cwd: C:\\Users\\u\\my app\r\n":          `C:\Users\u\my app`,
		"id: abcd\ncwd: '/srv/it''s #1'\nx: 1\n": "/srv/it's #1",
		"cwd: >-\n  /srv/long\n  name\n":         "/srv/long name",
		"cwd: /srv/cut sh":                       clienttest.Dir,
		"cwd: \"\\q\n":                           clienttest.Dir,
	} {
		source := copilotcli.New(clienttest.Files{folder + "events.jsonl": opening, folder + "workspace.yaml": yaml}.Home(t))
		if got := clienttest.Only(t, source, "abcd").Dir; got != want {
			t.Errorf("%q gave %q, want %q", yaml, got, want)
		}
	}
}

func client(pid, depth int, started time.Time) history.Process {
	return history.Process{PID: pid, Parent: 5, Name: "MainThread", Args: []string{"/opt/bin/copilot"}, Dir: clienttest.Dir, Started: started, Depth: depth}
}

func TestPresenceGoesByTheLock(t *testing.T) {
	const own, others = folder + "inuse.19.lock", ".copilot/session-state/ef01/inuse.19.lock"
	early, late := time.Unix(1, 0), time.Now().Add(time.Hour)
	note := func(at time.Time, working bool) string {
		return fmt.Sprintf(`{"abcd":{"refreshedAt":%q,"working":%t}}`, at.Format(time.RFC3339), working)
	}
	holder, launcher := client(19, 0, early), client(5, 0, early)
	for name, test := range map[string]struct {
		lock, note string
		running    []history.Process
		want       history.State
	}{
		"held":               {own, "", []history.Process{holder}, history.Attached},
		"working":            {own, note(late, true), []history.Process{holder}, history.Working},
		"idle":               {own, note(late, false), []history.Process{holder}, history.Idle},
		"stale note":         {own, note(early, false), []history.Process{holder}, history.Attached},
		"killed":             {own, note(late, true), nil, history.Gone},
		"pid reused later":   {own, "", []history.Process{client(19, 0, late)}, history.Gone},
		"pid of another":     {own, "", []history.Process{{PID: 19, Args: []string{"sshd"}, Started: early}}, history.Gone},
		"in another session": {others, "", []history.Process{launcher, holder}, history.Gone},
	} {
		source := copilotcli.New(clienttest.Files{folder + "events.jsonl": opening, test.lock: "19", ".copilot/open-sessions-state.json": test.note}.Home(t))
		if got := source.Presence(clienttest.Only(t, source, "abcd"), clienttest.Machine{Running: test.running}); got.State != test.want {
			t.Errorf("%s: %+v, want state %d", name, got, test.want)
		}
	}
}

func TestOpenSessionsAreThoseWithAHeldLock(t *testing.T) {
	source := copilotcli.New(clienttest.Files{folder + "inuse.19.lock": "19", ".copilot/session-state/ef01/inuse.20.lock": "20"}.Home(t))
	tracker, _ := source.(interface {
		OpenSessions(history.Machine) []string
	})
	open := tracker.OpenSessions(clienttest.Machine{Running: []history.Process{client(19, 0, time.Unix(1, 0))}})
	if len(open) != 1 || open[0] != "abcd" {
		t.Errorf("OpenSessions = %q", open)
	}
}

func TestASessionIsDatedByItsLastWork(t *testing.T) {
	closed := strings.Replace(event("session.shutdown", ""), "T08", "T20", 1)
	source := copilotcli.New(clienttest.Files{folder + "events.jsonl": opening + goal + closed}.Home(t))
	if got := clienttest.Only(t, source, "abcd").Modified; !got.Equal(time.Date(2025, 3, 1, 8, 0, 0, 0, time.UTC)) {
		t.Errorf("Modified = %v", got)
	}
}

func TestIdentify(t *testing.T) {
	home := clienttest.Files{folder + "inuse.19.lock": "19"}.Home(t)
	home.Env.Vars = []string{"COPILOT_AGENT_SESSION_ID=ef01"}
	source, caller := copilotcli.New(home), history.Caller{Client: schemas.ClientCopilotCLI}
	movedOn := clienttest.Machine{Running: []history.Process{client(19, 1, time.Unix(1, 0))}}
	for want, got := range map[string]string{
		"ef01": source.Identify(caller, clienttest.Machine{}),
		"abcd": source.Identify(caller, movedOn),
		"":     source.Identify(history.Caller{Client: schemas.ClientCodex}, movedOn),
	} {
		if got != want {
			t.Errorf("Identify = %q, want %q", got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	source := copilotcli.New(clienttest.Files{folder + "events.jsonl": opening, folder + "workspace.yaml": "name: 'Rows: nine'\n"}.Home(t))
	if got := clienttest.Only(t, source, "abcd").Title; got != "Rows: nine" {
		t.Errorf("Title = %q", got)
	}
}
