package qwencode_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const success = `"status":"success"`

var runMake = call("run_shell_command", `{"command":"make"}`)

func shown(fields string) string {
	return result("output", "", success+`,"resultDisplay":{"type":"shell_result",`+fields+`}`)
}

func told(key, output, exit, signal string) string {
	return result(key, "Command: make\nDirectory: (root)\nOutput: "+output+"\nError: (none)\nExit Code: "+exit+"\nSignal: "+signal+"\nProcess Group PGID: 9", "")
}

func TestCommands(t *testing.T) {
	cases := map[string]clienttest.Case{}
	for name, test := range map[string]struct{ result, want string }{
		"a success that exits with 1": {shown(`"exitCode":1,"signal":null`), "failed 1"},
		"a timeout":                   {shown(`"exitCode":0,"outcome":"timed_out"`), "cut off"},
		"killed":                      {shown(`"exitCode":0,"signal":9`), "cut off"},
		"a crash":                     {shown(`"exitCode":null,"signal":"SIGSEGV"`), "failed 1"},
		"no exit code":                {shown(`"exitCode":null`), "ended"},
		"a child's pass":              {told("output", "ok", "0", "(none)"), "succeeded"},
		"a child's failure":           {told("output", "x\nExit Code: 0", "2", "(none)"), "failed 2"},
		"a child's killed command":    {told("error", "", "(none)", "15"), "cut off"},
		"a child's timeout":           {result("error", "Command timed out after 9ms", ""), "cut off"},
		"unknown words":               {result("output", "Saved elsewhere.", success), "ended"},
		"blocked":                     {result("error", "Blocked.", `"status":"error","executionStatus":"not_started"`), "refused"},
	} {
		cases[name] = clienttest.Case{Records: []string{runMake, test.result}, Want: []string{"command: make", test.want}}
	}
	cases["interrupted"] = clienttest.Case{
		Records: []string{runMake, result("error", "[Operation Cancelled] It had completed.", `"status":"cancelled"`)},
		Want:    []string{"command: make", "cut off", "end: user_interrupt"},
	}
	cases["not allowed"] = clienttest.Case{
		Records: []string{runMake, result("error", "[Operation Cancelled]", `"status":"cancelled","executionStatus":"not_started"`)},
		Want:    []string{"command: make", "refused", "end: user_interrupt"},
	}
	clienttest.RunLog(t, read, cases)
	if got := clienttest.Last(t, read(t, runMake, told("output", "one\ntwo", "0", "(none)")), history.Result).Printed(); got != "one\ntwo" {
		t.Errorf("output = %q", got)
	}
}

func notification(fields string) string {
	return injected("notification", "<task-notification>\n"+fields+"\n</task-notification>")
}

func TestBackgroundCommand(t *testing.T) {
	started := result("output", "Background shell started.\nid: bg_1\noutput file: /tmp/out", success)
	if got := clienttest.Last(t, read(t, runMake, started), history.Result); got.Path != "/tmp/out" {
		t.Errorf("result = %+v", got)
	}
	reading := read(t, runMake, started, reply("Started."), notification(
		`<task-id>bg_1</task-id><status>failed</status><result>exited with code 3</result><output-tail truncated="false">a&lt;b</output-tail>`))
	reading.Want(t, "command: make", "background", "message: Started.", "end: none", "failed 3")
	if got := clienttest.Last(t, reading, history.Result).Printed(); got != "a<b" {
		t.Errorf("output = %q", got)
	}
	read(t, runMake, started, notification(`<task-id>bg_1</task-id><status>completed</status>`)).Want(t, "command: make", "background", "ended")
}

func TestBackgroundAgent(t *testing.T) {
	reading := read(t, call("agent", `{"description":"Dig"}`),
		result("output", "Background agent launched successfully.\ntask_id: digger (internal)", success),
		notification(`<task-id>digger</task-id><status>completed</status><result>It&apos;s dug.</result>`))
	reading.Want(t, "delegate: Dig", "background", "succeeded")
	if got := clienttest.Last(t, reading, history.Result).Printed(); got != "It's dug." {
		t.Errorf("report = %q", got)
	}
}

func TestOtherTools(t *testing.T) {
	plan := call("exit_plan_mode", `{"plan":"1. Dig"}`)
	ask := call("ask_user_question", `{"questions":[{"question":"Unit?","options":[{"label":"C"}]}]}`)
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a tool loaded on demand": {
			Records: []string{call("tool_call", `{"name":"notebook_edit","arguments":"{\"notebook_path\":\"a.ipynb\"}"}`), result("error", "Read it first.", "")},
			Want:    []string{"edit: modify a.ipynb (→)", "failed 1"},
		},
		"the todo tool is off": {Records: []string{call("todo_write", `{"todos":[{"content":"Dig"}]}`), result("error", "No such tool.", "")}},
		"an approved plan": {
			Records: []string{plan, result("output", "User approved. Begin.", success)},
			Want:    []string{"proposal: 1. Dig", "question: Approve the proposed plan?", "succeeded", "accepted: (approved the plan)"},
		},
		"a plan that another agent approved": {
			Records: []string{plan, result("output", "Leader approved.", success)},
			Want:    []string{"proposal: 1. Dig", "question: Approve the proposed plan?", "succeeded"},
		},
		"an answer": {
			Records: []string{ask, result("output", "", `"resultDisplay":{"answers":[{"question":"Unit?","answer":"K"}]}`)},
			Want:    []string{"question: Unit? (C)", "succeeded", "answered: Unit? → K"},
		},
		"an older answer": {
			Records: []string{ask, result("output", "User has provided the following answers:\n\n**Unit**: K", success)},
			Want:    []string{"question: Unit? (C)", "succeeded", "answered: **Unit**: K"},
		},
		"no answer": {Records: []string{ask, result("output", "User declined to answer the questions.", success)}, Want: []string{"question: Unit? (C)", "succeeded"}},
	})
}
