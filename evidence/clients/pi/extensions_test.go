package pi_test

import (
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/pi"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
)

func named(name string) string { return `"type":"session_info","name":"` + name + `"` }

func TestSubagentsWithFilesOfTheirOwn(t *testing.T) {
	const fork = `{"type":"session","id":"s2","timestamp":"2025-03-01T08:02:00Z","cwd":"/srv/orchard","parentSession":"/x/0Z_s1.jsonl"}` + "\n"
	parent := log(user("Prune."), call("subagent", `{"task":"Dig."}`))
	later := func(entries ...string) string { return strings.ReplaceAll(log(entries...), "08:01", "08:03") }
	for name, child := range map[string]struct{ file, content string }{
		"a named fork":    {"0Z_s2.jsonl", fork + parent + later(named("subagent-worker-1"), user("Dig."), reply("Dug."))},
		"an unnamed fork": {"0Z_s2.jsonl", fork + parent + later(user("Task: Dig."), user("Five calls are left."), reply("Dug."))},
		"a fresh one":     {"0Z_s1/run/run-0/session.jsonl", strings.ReplaceAll(header, "s1", "s2") + later(user("Task: Dig."), reply("Dug."))},
	} {
		t.Run(name, func(t *testing.T) {
			source := pi.New(clienttest.Files{folder + "0Z_s1.jsonl": header + parent, folder + child.file: child.content}.Home(t))
			clienttest.WantIDs(t, source, history.Scope{}, "s1")
			clienttest.Read(t, source, clienttest.Only(t, source, "s1")).
				Want(t, "prompt: Prune.", "delegate: Dig.", "child spawn: Dig.", "child message: Dug.", "child end: none")
		})
	}
	usersOwn := clienttest.Files{folder + "0Z_s2.jsonl": fork + parent + later(user("Graft instead."), named("Grafting"))}
	if got := clienttest.WantIDs(t, pi.New(usersOwn.Home(t)), history.Scope{}, "s2").Sessions[0].Title; got != "Grafting" {
		t.Errorf("Title = %q", got)
	}
}

func TestOtherExtensions(t *testing.T) {
	ask := call("ask_user_question", `{"question":"Which?","options":[{"label":"A"}]}`)
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"an answer": {
			Records: []string{ask, result("User wrote: B", `"details":{"question":"Which?","answer":"B"}`)},
			Want:    []string{"question: Which? (A)", "succeeded", "answered: Which? → B"},
		},
		"a cancelled question": {
			Records: []string{ask, result("Cancelled.", `"details":{"answer":null}`)},
			Want:    []string{"question: Which? (A)", "succeeded"},
		},
		"a subagent in the background": {
			Records: []string{
				call("subagent", `{"task":"Dig."}`), result("Started.", `"details":{"asyncId":"a"}`),
				`"type":"custom_message","customType":"subagent-notify","content":"Dug."`,
			},
			Want: []string{"delegate: Dig.", "background", "succeeded"},
		},
	})
}

func TestALeadingAtSign(t *testing.T) {
	for onDisk, want := range map[string]string{"@types/a.ts": "@types/a.ts", "types/a.ts": "types/a.ts", "types/b.ts": "types/a.ts", "other": "@types/a.ts"} {
		dir := clienttest.Files{onDisk: ""}.Home(t).Dir
		opening := strings.Replace(header, `"/srv/orchard"`, fixture.Quote(dir), 1)
		reading := readFile(t, opening+log(call("write", `{"path":"@types/a.ts","content":"x"}`)))
		if got := clienttest.Last(t, reading, history.Call).Edits[0].Path; got != want {
			t.Errorf("with %s on disk, the path is %q, want %q", onDisk, got, want)
		}
	}
}
