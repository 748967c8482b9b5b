package pi_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const (
	passed = `"isError":false`
	failed = `"isError":true`
)

func TestEndings(t *testing.T) {
	overflow := failure(`400: {"code":"context_length_exceeded"}`)
	hide := `"type":"context_edit","replacement":null`
	compaction := `"type":"compaction","summary":"So far."`
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a retry succeeds":       {Records: []string{failure("429: slow down"), hide, reply("Done.")}, Want: []string{"message: Done.", "end: none"}},
		"retries run out":        {Records: []string{failure("500: oops"), hide, failure("429: slow down"), hide}, Want: []string{"end: usage_limit"}},
		"throttling":             {Records: []string{failure("429: the model is overloaded")}, Want: []string{"end: api_error"}},
		"a limit without status": {Records: []string{failure("FreeUsageLimitError"), user("Again.")}, Want: []string{"end: usage_limit", "prompt: Again."}},
		"overflow is remedied":   {Records: []string{overflow, hide, compaction}, Want: []string{"compaction: So far."}},
		"overflow stays":         {Records: []string{overflow, hide, compaction, overflow}, Want: []string{"compaction: So far.", "end: context_overflow"}},
		"output limit":           {Records: []string{message("assistant", text("And")+`,"stopReason":"length"`)}, Want: []string{"message: And", "end: api_error"}},
		"an aborted reply's call never ran": {
			Records: []string{strings.Replace(call("bash", `{"command":"make"}`), "toolUse", "aborted", 1)},
			Want:    []string{"end: user_interrupt"},
		},
		"stop before a call's result": {
			Records: []string{strings.Replace(call("read", `{"path":"a"}`), "toolUse", "stop", 1), result("A", passed)},
			Want:    []string{"other: a", "succeeded"},
		},
	})
}

func TestLimitResets(t *testing.T) {
	end := clienttest.Last(t, read(t, failure("You have hit your ChatGPT usage limit (plus plan). Try again in ~59 min.")), history.TurnEnd)
	if want := time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC); !end.Limit.ResetsAt.Equal(want) {
		t.Errorf("resets at %v, want %v", end.Limit.ResetsAt, want)
	}
}

func TestResults(t *testing.T) {
	cases := map[string]clienttest.Case{}
	for output, want := range map[string]string{
		"no\n\nCommand exited with code 7":              "failed 7",
		"Command exited with code 0\n\nCommand aborted": "cut off",
		"so far\n\nCommand timed out after 5 seconds":   "cut off",
		"An extension forbids it":                       "refused",
	} {
		cases[output] = clienttest.Case{Records: []string{call("bash", `{"command":"make"}`), result(output, failed)}, Want: []string{"command: make", want}}
	}
	cases["output that quotes an exit line"] = clienttest.Case{
		Records: []string{call("powershell", `{"command":"type log"}`), result("Command exited with code 3", passed)},
		Want:    []string{"command: type log", "succeeded"},
	}
	cases["an older edit that fails"] = clienttest.Case{
		Records: []string{call("edit", `{"path":"@a.go","oldText":"x","newText":"y"}`), result("No such text.", failed)},
		Want:    []string{"edit: modify a.go (x→y)", "failed 1"},
	}
	clienttest.RunLog(t, read, cases)
}

func TestPrompts(t *testing.T) {
	shell := message("bashExecution", `"command":"go test","output":"FAIL","exitCode":1`)
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a string":       {Records: []string{message("user", `"content":"Prune."`)}, Want: []string{"prompt: Prune."}},
		"an image":       {Records: []string{message("user", `"content":[{"type":"image"}]`)}, Want: []string{"prompt: (an image)"}},
		"files":          {Records: []string{user("<file name=\"/a\">\nA\n</file>\n<file name=\"/b\"></file>\nCompare.")}, Want: []string{"prompt: @/a @/b Compare."}},
		"pasted markup":  {Records: []string{user("<file>a</file> is invalid")}, Want: []string{"prompt: <file>a</file> is invalid"}},
		"not the user's": {Records: []string{`"type":"custom_message","content":"Obey."`, message("custom", text("Obey.")), message("system", `"content":"Obey."`)}},
		"typed during a call": {
			Records: []string{call("read", `{"path":"a"}`), result("A", passed), message("user", text("Be brief.")+`,"timestamp":1740816059000`)},
			Want:    []string{"other: a", "succeeded", "queued: Be brief."},
		},
		"typed after a kill": {
			Records: []string{call("read", `{"path":"a"}`), result("A", passed), message("user", text("Go on.")+`,"timestamp":1740816061000`)},
			Want:    []string{"other: a", "succeeded", "prompt: Go on."},
		},
		"the user's command": {
			Records: []string{reply("Done."), shell},
			Want:    []string{"message: Done.", "end: none", "command: go test", "failed 1", "end: none"},
		},
		"a command kept from the model": {Records: []string{message("bashExecution", `"command":"env","excludeFromContext":true`)}},
	})
	skill := clienttest.Last(t, read(t, user("<skill name=\"prune\" location=\"/s\">\nCut dead wood.\n</skill>\n\nthe pears")), history.Prompt)
	if skill.Text != "/skill:prune the pears" || skill.Body != "Cut dead wood." {
		t.Errorf("skill = %+v", skill)
	}
}

func TestScripts(t *testing.T) {
	script := call("codemode", `{"code":"await run()"}`)
	nested := func(calls string) string { return passed + `,"nestedCalls":{"calls":[` + calls + `]}` }
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"its calls have their own outcomes": {
			Records: []string{script, result("", nested(`{"name":"write","status":"ok","arguments":{"path":"a","content":"A"}},`+
				`{"name":"bash","status":"error","arguments":{"command":"make"},"error":"no\n\nCommand exited with code 2"},`+
				`{"name":"bash","status":"error","arguments":{"command":"make all"},"error":"`+strings.Repeat("x", 500)+`"},`+
				`{"name":"bash","status":"unfinished","arguments":{"command":"make check"}}`))},
			Want: []string{
				"other:", "edit: write a (→A)", "succeeded", "command: make", "failed 2",
				"command: make all", "failed 1", "command: make check", "cut off", "succeeded",
			},
		},
		"a large edit's path comes from its preview": {
			Records: []string{script, result("", nested(`{"id":"c/1","name":"write","status":"ok"}`)+
				`,"details":{"calls":[{"id":"c/1","args":"{\"path\":\"big.go\",\"content\":\"pack"}]}`)},
			Want: []string{"other:", "edit: modify big.go (→)", "succeeded", "succeeded"},
		},
		"a running script names its MCP tool": {
			Records: []string{call("codemode", `{"code":"return tools.mcp__r__recover_session({})"}`)},
			Want:    []string{"other: mcp__r__recover_session"},
		},
	})
	reading := read(t, script, result("Script completed\nOutput:\n{}", nested(`{"name":"mcp__r__recover_session","status":"ok","arguments":{}}`)))
	at := slices.IndexFunc(reading.Events, func(event history.Event) bool { return event.Kind == history.Result })
	if got := reading.Events[at].Printed(); got != "{}" {
		t.Errorf("a script's only call printed %q", got)
	}
}

func TestExtensions(t *testing.T) {
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"todo": {
			Records: []string{call("todo", `{}`), result("", `"details":{"todos":[{"text":"Dig","done":true},{"text":"Plant","done":false}]}`)},
			Want:    []string{"plan: Dig [done], Plant [pending]"},
		},
		"plan mode": {
			Records: []string{
				`"type":"custom","customType":"plan-mode","data":{"todos":[{"text":"Dig","completed":true}]}`,
				`"type":"custom","customType":"plan-mode","data":{"todos":[]}`,
			},
			Want: []string{"plan: Dig [done]"},
		},
		"question": {
			Records: []string{call("question", `{"question":"Unit?","options":[{"label":"C"}]}`), result("", `"details":{"question":"Unit?","answer":"K"}`)},
			Want:    []string{"question: Unit? (C)", "succeeded", "answered: Unit? → K"},
		},
		"questionnaire": {
			Records: []string{
				call("questionnaire", `{"questions":[{"prompt":"Row?"}]}`),
				result("", `"details":{"questions":[{"id":"r","prompt":"Row?"}],"answers":[{"id":"r","label":"Third"}]}`),
			},
			Want: []string{"question: Row?", "succeeded", "answered: Row? → Third"},
		},
		"subagents": {Records: []string{call("subagent", `{"chain":[{"task":"Dig"},{"task":"Plant"}]}`)}, Want: []string{"delegate: Dig; Plant"}},
	})
}

func TestOtherVersions(t *testing.T) {
	readFile(t, header+"{"+user("One.")+"}\n{"+reply("Done.")+"}\n{"+user("Two.")+"}\n").Want(t, "prompt: One.", "message: Done.", "end: none", "prompt: Two.")

	newer := readFile(t, strings.Replace(header, ":3", ":4", 1)+log(`"type":"hologram"`, user("One.")))
	newer.Want(t, "prompt: One.")
	if !slices.Equal(newer.Unrecognized, []string{"hologram"}) || len(newer.Problems) != 1 || newer.Problems[0].Kind != history.NewerVersion {
		t.Errorf("report = %+v", newer.Report)
	}
}

func TestBases(t *testing.T) {
	for _, test := range []struct {
		parent, started string
		want            []string
	}{
		{`"parentSession":"/x/2025-03-01T08-00-00-000Z_my_id.jsonl"`, "09:00", []string{"my_id"}},
		{`"branchedFrom":"C:\\x\\2025-03-01T08-00-00-000Z_s0.jsonl"`, "09:00", []string{"s0"}},
		{`"parentSession":"s0"`, "09:00", []string{"s0"}},
		{`"parentSession":"s0"`, "08:00", nil}, // nothing was copied
	} {
		opening := strings.NewReplacer("08:00", test.started, `"cwd"`, test.parent+`,"cwd"`).Replace(header)
		if got := readFile(t, opening+log(user("One."))).Bases; !slices.Equal(got, test.want) {
			t.Errorf("%+v gave %q", test, got)
		}
	}
}
