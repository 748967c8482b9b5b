package cline_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func say(kind, words string) string {
	return fmt.Sprintf(`{"type":"say","say":%q,"text":%q}`, kind, words)
}

func ask(kind, words string) string {
	return fmt.Sprintf(`{"type":"ask","ask":%q,"text":%q}`, kind, words)
}

func request(sent string) string { return say("api_req_started", fmt.Sprintf(`{"request":%q}`, sent)) }

const tasks = ".cline/data/tasks/"

// taskOf sorts records into the UI file and, those with a role, the API file. They are a second apart, after start.
func taskOf(id string, start int, records ...string) clienttest.Files {
	var shown, sent []string
	for i, record := range records {
		timed := withField(record, fmt.Sprintf(`"ts":%d`, 1000*(start+i+1)))
		if strings.HasPrefix(record, `{"role"`) {
			sent = append(sent, timed)
		} else {
			shown = append(shown, timed)
		}
	}
	return clienttest.Files{
		tasks + id + "/history_item.json":             `{"workspace":"/srv/orchard"}`,
		tasks + id + "/ui_messages.json":              "[" + strings.Join(shown, ",") + "]",
		tasks + id + "/api_conversation_history.json": "[" + strings.Join(sent, ",") + "]",
	}
}

var (
	clineStart = []string{say("task", "Dig"), request("")}
	rooStart   = []string{say("text", "Dig"), say("api_req_started", "{}")}
)

// wantAfter checks what follows a task's first prompt.
func wantAfter(t *testing.T, start, records []string, want string) {
	t.Helper()
	r := read(t, taskOf("x", 0, slices.Concat(start, records)...), "x")
	r.Want(t, strings.Split(strings.TrimSuffix("prompt: Dig|"+want, "|"), "|")...)
	if len(r.Problems)+len(r.Unrecognized) > 0 {
		t.Errorf("report = %+v", r.Report)
	}
}

const (
	made    = "[execute_command for 'make'] Result:\n"
	newFile = `{"tool":"newFileCreated","path":"a","content":"x"}`
)

func TestTranslationOfClinesTasks(t *testing.T) {
	build := say("command", "make")
	cancelled := say("api_req_started", `{"cancelReason":"user_cancelled"}`)
	limited := say("error_retry", `{"errorMessage":"{\"message\":\"Slow down.\",\"status\":429,\"code\":\"insufficient_quota\"}"}`)
	plan := ask("plan_mode_respond", `{"response":"1. Dig"}`)
	const patch = `*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n-y\n+z\n*** End Patch`
	for name, test := range map[string]struct {
		records []string
		want    string
	}{
		"a pass":                         {[]string{build, request(made + "Command executed successfully (exit code 0).")}, "command: make|succeeded"},
		"an exit code only in output":    {[]string{build, request(made + "Command executed.\nOutput:\nexit code 0")}, "command: make|ended"},
		"a command that goes on":         {[]string{build, request(made + "Command is still running in the terminal.")}, "command: make|background"},
		"killed after the command":       {[]string{withField(build, `"commandCompleted":true`), ask("command_output", "ok")}, "command: make|ended"},
		"closed during the command":      {[]string{build, ask("resume_task", ""), say("user_feedback", "Go on"), request("")}, "command: make|cut off|prompt: Go on"},
		"typed during the command":       {[]string{build, ask("command_output", "ok"), say("user_feedback", "Hurry")}, "command: make|queued: Hurry"},
		"waiting for approval":           {[]string{ask("command", "makeREQ_APP"), ask("resume_task", "")}, "command: make|end: awaiting_user"},
		"approved and running":           {[]string{ask("command", "make"), ask("command_output", "cc")}, "command: make"},
		"a call that was never finished": {[]string{withField(ask("tool", newFile), `"partial":true`)}, ""},
		"two commands in a step": {
			[]string{build, say("command", "make test"), request(made + "Command executed successfully (exit code 0).\nOutput:\n\n[ok] all\n\n" +
				"[Tool]\n[execute_command for 'make test'] Result:\nCommand failed with exit code 2.")},
			"command: make|succeeded|command: make test|failed 2",
		},
		"the result of another command": {[]string{say("command", "lint"), request(made + "Command executed successfully (exit code 0).")}, "command: lint|ended"},
		"a refusal with a reason": {
			[]string{ask("tool", newFile), say("user_feedback", "Not there"), request("[write_to_file for 'a'] Result:\nThe user denied this operation.")},
			"edit: write a (→x)|refused|answered: Not there",
		},
		"a diff that did not match, and has no record": {
			[]string{say("diff_error", "a"), request("[replace_in_file for 'a'] Result:\nThe tool execution failed with an error.")},
			"edit: modify a (→)|failed 1",
		},
		"a patch of two files": {
			[]string{
				say("tool", `{"tool":"newFileCreated","path":"a","content":"`+patch+`"}`), say("tool", `{"tool":"editedExistingFile","path":"c","content":"`+patch+`"}`),
				request("[apply_patch for patch application] Result:\nSuccessfully applied patch."),
			},
			"edit: write a (→x)|succeeded|edit: delete b (→) modify c (y→z)|succeeded",
		},
		"a file that is written anew":      {[]string{say("tool", `{"tool":"editedExistingFile","path":"a","content":"x"}`)}, "edit: write a (→x)"},
		"a picked answer":                  {[]string{ask("followup", `{"question":"Unit?","options":["C"],"selected":"C"}`)}, "question: Unit? (C)|succeeded|answered: Unit? → C"},
		"a typed answer":                   {[]string{ask("followup", "Unit?"), say("user_feedback", "K")}, "question: Unit?|succeeded|answered: Unit? → K"},
		"an open question":                 {[]string{ask("followup", "Unit?"), ask("resume_task", "")}, "question: Unit?"},
		"a closing message, with its mark": {[]string{say("completion_result", "Dug.HAS_CHANGES")}, "message: Dug.|end: none"},
		"waiting in plan mode":             {[]string{plan}, "message: 1. Dig|end: awaiting_user"},
		"an approved plan": {
			[]string{plan, request("[plan_mode_respond] Result:\n[The user has switched to ACT MODE.]")},
			"proposal: 1. Dig|end: awaiting_user|accepted: (approved the plan)",
		},
		"cancelled":                  {[]string{cancelled, say("text", "I will"), ask("resume_task", "")}, "message: I will|end: user_interrupt"},
		"cancelled and redirected":   {[]string{cancelled, ask("resume_task", ""), say("user_feedback", "No")}, "end: user_interrupt|prompt: No"},
		"cancelled during retries":   {[]string{cancelled, limited, say("api_req_retried", "")}, "end: usage_limit"},
		"a retry that succeeded":     {[]string{limited, say("api_req_retried", ""), say("text", "Now")}, "message: Now"},
		"the credit of the vendor":   {[]string{ask("api_req_failed", `{"message":"No.","code":"insufficient_credits"}`)}, "end: usage_limit"},
		"a stream that broke":        {[]string{say("api_req_started", `{"cancelReason":"streaming_failed"}`), say("text", "I")}, "message: I|end: api_error"},
		"a subagent that is at work": {[]string{withField(say("subagent", `{"items":[{"prompt":"Look","status":"running"}]}`), `"partial":true`)}, "delegate: Look|child spawn: Look"},
		"subagents that were refused": {
			[]string{ask("use_subagents", `{"prompts":["Look","Listen"]}`), request("[use_subagents] Result:\nThe user denied this operation.")},
			"delegate: Look|refused|delegate: Listen|refused",
		},
		"a call after the closing message": {[]string{say("completion_result", "Dug."), ask("command", "make")}, "message: Dug.|command: make|end: awaiting_user"},
		"an early result in two blocks": {
			[]string{build, message("assistant", text("")), message("user", text(strings.TrimSpace(made)), text("Command failed with exit code 3."))},
			"command: make|failed 3",
		},
	} {
		t.Run(name, func(t *testing.T) { wantAfter(t, clineStart, test.records, test.want) })
	}
}

func TestTranslationOfRoosTasks(t *testing.T) {
	const run, ran = "execute_command", "Command executed in terminal within working directory '/srv'. "
	command := func(told string) []string {
		return []string{call(run, `{"command":"a &amp;&amp; b"}`), ask("command", "a && b"), result(run, strconv.Quote(told))}
	}
	edit := func(shown, told string) []string {
		return []string{call("apply_diff", `{}`), ask("tool", shown), result("apply_diff", strconv.Quote(told))}
	}
	for name, test := range map[string]struct {
		records []string
		want    string
	}{
		"a pass":                 {command(ran + "Exit code: 0\nOutput:\n"), "command: a && b|succeeded"},
		"an unknown exit code":   {command(ran + "Exit code: <undefined, notify user>\nOutput:\nExit code: 0"), "command: a && b|ended"},
		"a signal":               {command(ran + "Process terminated by signal SIGINT\nOutput:\n"), "command: a && b|cut off"},
		"approved with words":    {command(`{"status":"approved","feedback":"exit code 0"}` + "\n\n" + ran + "Exit code: 4"), "command: a && b|failed 4"},
		"an ask may be running":  {[]string{ask("command", "make")}, "command: make"},
		"the pause of its user":  {[]string{say("api_req_retry_delayed", "Rate limiting for 5 seconds...")}, ""},
		"a server error":         {[]string{say("api_req_retry_delayed", "503\nBusy.")}, "end: api_error"},
		"a new file as a diff":   {edit(`{"tool":"newFileCreated","path":"a","content":"@@ -0,0 +1 @@\n+x\n","diffStats":{}}`, `{"path":"a","operation":"created"}`), "edit: write a (→x)|succeeded"},
		"an error":               {edit(newFile, `{"status":"error"}`), "edit: write a (→x)|failed 1"},
		"words that are unknown": {edit(newFile, "Hm."), "edit: write a (→x)|ended"},
		"one of two files is saved": {
			edit(`{"tool":"appliedDiff","batchDiffs":[{"path":"a"},{"path":"b"}]}`, "<file_write_result>\n<path>a</path>\n<operation>modified</operation>\n<error_details>b"),
			"edit: modify a (→)|succeeded|edit: modify b (→)|failed 1",
		},
		"a refused todo list": {
			[]string{call("update_todo_list", `{}`), ask("tool", `{"tool":"updateTodoList","todos":[{"content":"A"}]}`), result("update_todo_list", `"{\"status\":\"denied\"}"`)},
			"",
		},
		"a later step does not answer an earlier call": {
			slices.Concat([]string{ask("command", "a && b"), rooStart[1]}, command(ran+"Exit code: 0")),
			"command: a && b|ended|command: a && b|succeeded",
		},
		"suggestions": {[]string{ask("followup", `{"question":"Unit?","suggest":[{"answer":"C"}]}`)}, "question: Unit? (C)"},
	} {
		t.Run(name, func(t *testing.T) { wantAfter(t, rooStart, test.records, test.want) })
	}
}

func TestTheMetadataShowsThatTheLastEditWasSaved(t *testing.T) {
	for saved, want := range map[int][]string{
		3500: {"prompt: Dig", "edit: write a (→x)", "succeeded"},
		2500: {"prompt: Dig", "edit: write a (→x)"}, // an earlier edit
	} {
		files := taskOf("x", 0, append(slices.Clone(clineStart), say("tool", newFile))...)
		files[tasks+"x/task_metadata.json"] = fmt.Sprintf(`{"files_in_context":[{"path":"a","cline_edit_date":%d}]}`, saved)
		read(t, files, "x").Want(t, want...)
	}
}

func TestATaskKeepsACommandsBodyAndFolder(t *testing.T) {
	r := read(t, taskOf("x", 0,
		say("task", "/tidy.md now"), request(`<explicit_instructions type="tidy.md">Sweep.</explicit_instructions>`),
		call("execute_command", `{"command":"make","cwd":"rows"}`), ask("command", "make"), result("execute_command", `"Command executed."`),
	), "x")
	if eventsOf(r, history.Prompt)[0].Body != "Sweep." || eventsOf(r, history.Call)[0].Dir != "rows" {
		t.Errorf("events = %+v", r.Events)
	}
}

func TestASubtaskThatStopsStopsItsThread(t *testing.T) {
	files := taskOf("x", 0, append(slices.Clone(rooStart), ask("tool", `{"tool":"newTask","content":"Dig deep"}`))...)
	maps.Copy(files, taskOf("kid", 10, say("text", "In other words"), say("user_feedback", "Not so deep"), say("api_req_retry_delayed", "429 Your quota is spent.")))
	files[tasks+"_index.json"] = `{"entries":[{"id":"x","workspace":"/srv/orchard","childIds":["kid"]}]}`
	r := read(t, files, "")
	r.Want(t, "prompt: Dig", "delegate: Dig deep", "child spawn: Dig deep", "queued: Not so deep", "child end: usage_limit", "end: usage_limit")
	if thread := clienttest.Only(t, open(files.Home(t)), ""); thread.Modified.UnixMilli() != 13_000 {
		t.Errorf("thread = %+v", thread)
	}
}

func TestTasksThatNameEachOtherAsParentAreStillListed(t *testing.T) {
	files := taskOf("x", 0, rooStart...)
	maps.Copy(files, taskOf("kid", 10, say("text", "In other words")))
	files[tasks+"_index.json"] = `{"entries":[{"id":"x","workspace":"/srv/orchard","childIds":["x","kid"]},{"id":"kid","childIds":["x"]}]}`
	if thread := clienttest.Only(t, open(files.Home(t)), ""); thread.ID != "x" {
		t.Errorf("thread = %+v", thread)
	}
}

func TestAnErrorOfRooHasNoMarkup(t *testing.T) {
	end := eventsOf(read(t, storyteller(t, "story-roo").Story, "2b2b2b2b"), history.TurnEnd)[0]
	if end.Cause != schemas.CauseUsageLimit || end.Text != "429 Your quota is spent." {
		t.Errorf("end = %+v", end)
	}
}

func TestReplacementBlocksAreReadBackInBothSpellings(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	lines := []string{"a := 1\n", "\n", "  =======\n", "--- x\n", "SEARCH\n", "[b] Result:\n", "é\n"}
	someLines := func() string { return lines[random.IntN(len(lines))] + lines[random.IntN(len(lines))] }
	spellings := []string{"------- SEARCH\n%s=======\n%s+++++++ REPLACE\n", "<<<<<<< SEARCH\n:start_line:7\n-------\n%s=======\n%s>>>>>>> REPLACE\n\n"}
	for i := range 40 {
		var blocks strings.Builder
		var want []history.Edit
		for range 1 + random.IntN(4) {
			edit := history.Edit{Path: "a", Form: []history.Form{history.Lines, history.Replace}[i%2], Old: someLines(), New: someLines()}
			want = append(want, edit)
			fmt.Fprintf(&blocks, spellings[i%2], edit.Old, edit.New)
		}
		shown := say("tool", fmt.Sprintf(`{"tool":"editedExistingFile","path":"a","content":%q}`, blocks.String()))
		if got := eventsOf(read(t, taskOf("x", 0, clineStart[0], shown), "x"), history.Call)[0].Edits; !slices.Equal(got, want) {
			t.Fatalf("%q gave %+v", blocks.String(), got)
		}
	}
}

func TestAnEditComesWithTheSavedFile(t *testing.T) {
	const told = "[write_to_file for 'a'] Result:\nThe content was successfully saved. The editor applied the following auto-formatting.\n<final_file_content path=\"a\">\nx = 1\n\n</final_file_content>"
	r := read(t, taskOf("x", 0, append(slices.Clone(clineStart), say("tool", newFile), request(told))...), "x")
	edit, copies := eventsOf(r, history.Call)[0].Edits[0], eventsOf(r, history.Result)[0].Copies()
	if edit.New != "x" || edit.Form != history.Whole || copies[0].Text() != "x = 1\n" {
		t.Errorf("got %+v and %q", edit, copies[0].Text())
	}
}
