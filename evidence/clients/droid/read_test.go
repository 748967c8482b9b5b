package droid_test

import (
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

func TestEndings(t *testing.T) {
	notice := func(words string) string { return hidden("user_only", words) }
	cases := map[string]clienttest.Case{
		"a notice between turns": {Records: []string{reply("Done."), notice("Error: 500 from the updater")}, Want: []string{"message: Done.", "end: none"}},
		"a retry succeeds":       {Records: []string{notice("BYOK Error: 429 Wait."), reply("Done.")}, Want: []string{"message: Done.", "end: none"}},
		"a change of model":      {Records: []string{compaction("provider_switch_serialization")}},
	}
	for want, endings := range map[string][][]string{
		"usage_limit":      {{outcome("model_rate_limited")}, {notice("BYOK Error: 429 Wait.")}},
		"api_error":        {{notice("BYOK Error: 429 Overloaded."), outcome("model_rate_limited")}, {outcome("model_request_rejected")}},
		"context_overflow": {{notice("BYOK Error: 400 The prompt is too long."), outcome("model_request_rejected")}},
		"user_interrupt":   {{user("Request cancelled by user")}, {hidden("llm_only", "Request interrupted by user"), outcome("cancelled")}},
		"awaiting_user":    {{outcome("permission_rejected")}},
		"abrupt":           {{outcome("process_exit")}},
		"unknown":          {{outcome("eclipse")}},
	} {
		for i, records := range endings {
			cases[want+strings.Repeat("+", i)] = clienttest.Case{Records: records, Want: []string{"end: " + want}}
		}
	}
	clienttest.RunLog(t, read, cases)
}

func TestPrompts(t *testing.T) {
	const reminder = "<system-reminder>Obey.</system-reminder>"
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a string":          {Records: []string{message("user", `"content":"Prune.","visibility":"both"`)}, Want: []string{"prompt: Prune."}},
		"older reminders":   {Records: []string{user(reminder + reminder + "\nPrune.\n" + reminder)}, Want: []string{"prompt: Prune."}},
		"a quoted reminder": {Records: []string{user("Drop " + reminder)}, Want: []string{"prompt: Drop " + reminder}},
		"an image":          {Records: []string{message("user", `"content":[{"type":"image"}]`)}, Want: []string{"prompt: (an image)"}},
		"not the user's": {Records: []string{
			user(reminder), hidden("llm_only", "Obey."), hidden("user_only", "Saved."), message("user", text("Obey.")+`,"hookEventName":"Stop"`),
		}},
		"the user's command": {
			Records: []string{user(`{"type":"bash_result","command":"make","stdout":"no","exitCode":2}`)},
			Want:    []string{"command: make", "failed 2"},
		},
	})
	command := read(t, hidden("user_only", "/prune is running"), user("<system-notification>\nCut dead wood.\n</system-notification>"))
	if prompt := clienttest.Last(t, command, history.Prompt); prompt.Text != "/prune" || prompt.Body != "Cut dead wood." {
		t.Errorf("prompt = %+v", prompt)
	}
}

func TestCommands(t *testing.T) {
	run := call("Execute", `{"command":"make"}`)
	cases := map[string]clienttest.Case{}
	for _, test := range []struct {
		isError    bool
		text, want string
	}{
		{false, "[Process exited with code 1]\n\n[Process exited with code 0]", "succeeded"},
		{false, "Tool cancelled: by the test\n\n[Process exited with code 0]", "succeeded"},
		{false, "Command timed out after 9 seconds.\nok", "cut off"},
		{false, "ok\n\n[Process exited with code 141]", "ended"},
		{false, "ok", "ended"},
		{false, "Background process started (PID: 9)\nOutput: /tmp/out", "background"},
		{true, "Error: Command failed (exit code: 2)\nno", "failed 2"},
		{true, "Error: Command not found.\n\n[Process exited with code 127]", "failed 127"},
		{true, "Error: Denied the network.\n\n[Process exited with code 0]", "failed 1"},
		{true, "Error: Command terminated by signal: SIGTERM", "cut off"},
		{true, "Error: Command terminated by signal: SIGSEGV", "failed 1"},
		{true, "Error: A rule forbids it.", "refused"},
	} {
		cases[test.text] = clienttest.Case{Records: []string{run, result(test.isError, test.text)}, Want: []string{"command: make", test.want}}
	}
	cases["pending, then cancelled"] = clienttest.Case{
		Records: []string{run, result(false, "__TOOL_RESULT_PENDING__"), result(true, "Error: Tool execution cancelled by user")},
		Want:    []string{"command: make", "cut off", "end: user_interrupt"},
	}
	clienttest.RunLog(t, read, cases)

	failure := read(t, run, result(true, "Error: Command failed (exit code: 2)\nno\n\n[Process exited with code 2]"))
	if got := clienttest.Last(t, failure, history.Result).Printed(); got != "no" {
		t.Errorf("output = %q", got)
	}
	started := read(t, run, result(false, "Background process started (PID: 9)\nCommand: make\nOutput: /tmp/out"))
	if got := clienttest.Last(t, started, history.Result).Path; got != "/tmp/out" {
		t.Errorf("path = %q", got)
	}
}

func TestOtherTools(t *testing.T) {
	todos := call("TodoWrite", `{"todos":"1. [completed] Dig\n2. [pending] Plant"}`)
	spec := call("ExitSpecMode", `{"plan":"1. Dig"}`)
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"several changes": {
			Records: []string{call("MultiEdit", `{"file_path":"a","changes":[{"old_str":"1","new_str":"2"},{"old_str":"3","new_str":"4"}]}`), result(false, `{"success":false}`)},
			Want:    []string{"edit: modify a (1→2) modify a (3→4)", "failed 1"},
		},
		"a patch":               {Records: []string{call("ApplyPatch", `{"patch":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`)}, Want: []string{"edit: delete a (→)"}},
		"no todo tool":          {Records: []string{todos, result(true, "Error: no such tool")}},
		"an older list's state": {Records: []string{`"type":"todo_state","todos":{"todos":"- [pending] Dig\nPlant"}`}, Want: []string{"plan: Dig [pending], Plant [unknown]"}},
		"a list and its state": {
			Records: []string{todos, result(false, "Updated."), `"type":"todo_state","todos":{"todos":[{"content":"Dig","status":"completed"},{"content":"Plant","status":"pending"}]}`},
			Want:    []string{"plan: Dig [done], Plant [pending]"},
		},
		"an approved spec": {
			Records: []string{spec, result(false, `{"approved":true,"userComment":"Not too deep."}`)},
			Want:    []string{"proposal: 1. Dig", "question: Approve the proposed plan?", "succeeded", "accepted: (approved the plan)", "answered: Not too deep."},
		},
		"a rejected spec": {
			Records: []string{spec, result(true, "Error: Plan not approved - try again.")},
			Want:    []string{"proposal: 1. Dig", "question: Approve the proposed plan?", "refused"},
		},
		"answers": {
			Records: []string{
				call("AskUser", `{"questionnaire":"1. [question] Unit?\n[topic] Units\n[option] C\n[option] F\n\n2. [question] Row?"}`),
				result(false, "1. [question] Unit?\n[answer] K,\nplease\n\n2. [question] Row?\n[answer] Third"),
			},
			Want: []string{"question: Unit? (C / F) Row?", "succeeded", "answered: Unit? → K, please Row? → Third"},
		},
	})
}

func TestSubagentReports(t *testing.T) {
	task := call("Task", `{"description":"Dig"}`)
	for name, records := range map[string][]string{
		"awaited": {task, result(false, "session_id: k\nUse this report as it is.\nDug.")},
		"in the background": {
			task, result(false, "Task launched in background.\ntask_id: k"),
			user("Background task completed.\ntask_id: k\noutput: Dug.\n\nBackground task \"Dig\" is over."),
		},
	} {
		reading := read(t, records...)
		report := clienttest.Last(t, reading, history.Result)
		if report.Status != history.Succeeded || report.Printed() != "Dug." || len(clienttest.StandingPrompts(reading)) > 0 {
			t.Errorf("%s: %q, with the report %q", name, reading.Lines(), report.Printed())
		}
	}
}

func TestAfterCompaction(t *testing.T) {
	reading := readHome(t, clienttest.Files{
		folder + "s1.jsonl":         header("s1", "") + log(0, compaction("llm_summary")+`,"systemInfo":{"gitInfo":[{"out":"## frost...origin/frost [ahead 1]\n M a"}]}`),
		folder + "s1.settings.json": `{"lastCallTokenUsage":{"inputTokens":90000}}`,
	})
	if got := clienttest.Last(t, reading, history.Place).Git.Branch; got != "frost" {
		t.Errorf("branch = %q", got)
	}
	if slices.ContainsFunc(reading.Events, func(event history.Event) bool { return event.Kind == history.Usage }) {
		t.Error("the size of the request for the summary passed for the context's")
	}
}
