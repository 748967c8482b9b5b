package vscode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/vscode"
	"mcp-recover/evidence/history"
)

const (
	window    = ".config/Code/User/workspaceStorage/w/"
	chatFile  = window + "chatSessions/chat.json"
	secondLog = window + "GitHub.copilot-chat/transcripts/chat.jsonl"

	finished = `"modelState":{"value":1}`
	running  = `"modelState":{"value":0}`
	stopped  = `"modelState":{"value":2}`
)

var start = time.Date(2025, 3, 1, 8, 0, 0, 0, time.UTC)

func request(text, fields string, parts ...string) string {
	return fmt.Sprintf(`{"requestId":%q,"timestamp":%d,"message":{"text":%[1]q},%[3]s,"response":[%[4]s]}`, text, start.UnixMilli(), fields, strings.Join(parts, ","))
}

func chat(requests ...string) string {
	return `{"responderUsername":"Copilot","requests":[` + strings.Join(requests, ",") + `]}`
}

func text(value string) string { return fmt.Sprintf(`{"value":%q}`, value) }

// tool is a call that was let run, unless its fields say otherwise.
func tool(id, toolID string, fields ...string) string {
	fields = append(fields, `"isConfirmed":{"type":1}`)
	return fmt.Sprintf(`{"kind":"toolInvocationSerialized","toolCallId":%q,"toolId":%q,"isComplete":true,%s}`, id, toolID, strings.Join(fields, ","))
}

func terminal(fields string) string {
	return `"toolSpecificData":{` + fields + `"kind":"terminal","commandLine":{"original":"make"}}`
}

func changed(file, inserted string) string {
	return fmt.Sprintf(`{"kind":"textEditGroup","uri":{"scheme":"file","path":"/srv/orchard/%s"},"edits":[[{"text":%q}]]}`, file, inserted)
}

func filesOf(content string) clienttest.Files {
	return clienttest.Files{window + "workspace.json": `{"folder":"file:///srv/orchard"}`, chatFile: content}
}

func read(t *testing.T, home history.Home) clienttest.Reading {
	t.Helper()
	source := vscode.New(home)
	r := clienttest.Read(t, source, clienttest.Only(t, source, "chat"))
	r.WantWellFormed(t)
	return r
}

func readChat(t *testing.T, requests ...string) clienttest.Reading {
	t.Helper()
	return read(t, filesOf(chat(requests...)).Home(t))
}

func touchChat(t *testing.T, home history.Home, at time.Time) {
	t.Helper()
	if err := os.Chtimes(filepath.Join(home.Dir, chatFile), at, at); err != nil {
		t.Fatal(err)
	}
}

func TestHowARequestEnded(t *testing.T) {
	failed := func(details string) string {
		return `"modelState":{"value":3},"result":{"errorDetails":{` + details + `}}`
	}
	for fields, want := range map[string]string{
		running:                    "",
		finished:                   "end: none",
		stopped:                    "end: user_interrupt",
		`"modelState":{"value":4}`: "end: awaiting_user",
		`"modelState":{"value":9}`: "end: unknown",
		`"isCanceled":false`:       "",
		`"isCanceled":true`:        "end: user_interrupt",
		`"result":{}`:              "end: user_interrupt",
		`"result":{"timings":{}}`:  "end: none",
		finished + `,"result":{"metadata":{"maxToolCallsExceeded":true}}`: "end: awaiting_user",
		failed(`"code":"additional_spend_limit_reached"`):                 "end: usage_limit",
		failed(`"isRateLimited":true`):                                    "end: usage_limit",
		failed(`"code":"canceled"`):                                       "end: user_interrupt",
		failed(`"message":"prompt token count of 9 exceeds the limit"`):   "end: context_overflow",
		failed(`"message":"Bad gateway\n\tat checkQuota (a.js:1)"`):       "end: api_error",
	} {
		if got := strings.Join(readChat(t, request("Go.", fields)).Lines()[1:], "|"); got != want {
			t.Errorf("%s gave %q, want %q", fields, got, want)
		}
	}
}

func TestHowACommandEnded(t *testing.T) {
	exited := func(code int) string {
		return terminal(`"terminalCommandState":{"exitCode":` + strconv.Itoa(code) + `},`)
	}
	for _, test := range []struct{ fields, state, want string }{
		{exited(0), running, "succeeded"},
		{exited(2), running, "failed 2"},
		{exited(-1), running, "cut off"},
		{terminal(""), running, ""},
		{terminal(""), finished, "ended|end: none"},
		{terminal(""), stopped, "cut off|end: user_interrupt"},
		{terminal(`"isBackground":true,`), running, "background"},
		{terminal("") + `,"isConfirmed":{"type":5}`, running, "refused"},
		{terminal(`"alternativeRecommendation":"Use another tool.",`), finished, "refused|end: none"},
		{terminal("") + `,"isConfirmed":false`, running, "refused"},
		{terminal(`"isBackground":true,`) + `,"isConfirmed":null`, `"modelState":{"value":4}`, "end: awaiting_user"},
	} {
		lines := readChat(t, request("Go.", test.state, tool("c", "run_in_terminal", test.fields))).Lines()
		if got := strings.Join(lines[2:], "|"); got != test.want {
			t.Errorf("%s with %s gave %q, want %q", test.fields, test.state, got, test.want)
		}
	}
}

func TestACommandIsWhatTheUserLetRun(t *testing.T) {
	r := readChat(t, request("Go.", running, tool("c", "run_in_terminal", terminal(
		`"commandLine":{"original":"make","userEdited":"make -n"},"language":"pwsh","cwd":{"scheme":"file","path":"/c:/orchard"},`+
			`"terminalCommandState":{"exitCode":0},"terminalCommandOutput":{"text":"\u001b]633;C\u0007\u001b[32mok\u001b[0m\r\n"},`))))
	call := r.Events[2]
	if output := r.Events[3].Printed(); call.Text != "make -n" || call.Shell != "pwsh" || call.Dir != "C:/orchard" || output != "ok\n" {
		t.Errorf("got %+v, which printed %q", call, output)
	}
}

func TestOlderFilesPairCallsByName(t *testing.T) {
	modelCall := func(id, command string) string {
		return fmt.Sprintf(`{"id":%q,"name":"run_in_terminal","arguments":%q}`, id, `{"command":"`+command+`"}`)
	}
	result := `"result":{"metadata":{"toolCallRounds":[{"toolCalls":[` + modelCall("a", "malformed") + "," + modelCall("b", "make") + `]}],` +
		`"toolCallResults":{"a":{"content":[{"value":"ok"}]},"b":{"content":[{"value":{"node":{"children":[{"text":"FAIL"},{"text":"2 tests","lineBreakBefore":true}]}}}]}}}}`
	r := readChat(t, request("Go.", result, tool("uuid", "run_in_terminal", `"toolSpecificData":{"kind":"terminal","command":"make"},"isConfirmed":true`)))
	r.Want(t, "prompt: Go.", "command: make", "ended", "end: none")
	if output := r.Events[3].Printed(); output != "FAIL\n2 tests" {
		t.Errorf("it printed %q", output)
	}
}

func TestAnEditCountsOnlyIfTheEditorMadeIt(t *testing.T) {
	fence := text("\n```\n")
	readChat(t, request("Go.", running,
		tool("failed", "copilot_replaceString"),
		tool("check", "run_in_terminal", terminal(`"terminalCommandState":{"exitCode":0},`)),
		tool("several", "copilot_multiReplaceString"), fence, changed("a", "1"), changed("b", "2"), fence,
		text("Both at once."),
		tool("first", "copilot_replaceString"), tool("second", "copilot_createFile", `"invocationMessage":{"uris":{"x":{"scheme":"file","path":"/srv/orchard/d"}}}`),
		changed("c", "3"), changed("d", "4"),
		text("And without a tool."),
		`{"kind":"workspaceEdit","edits":[{"oldResource":{"scheme":"file","path":"/srv/orchard/e"}}]}`,
		`{"kind":"textEditGroup","uri":{"scheme":"untitled","path":"Untitled-1"}}`,
		tool("under way", "copilot_applyPatch"),
	)).Want(t, "prompt: Go.",
		"edit:", "failed 1",
		"command: make", "succeeded",
		"edit: modify a (→1) modify b (→2)", "succeeded",
		"message: Both at once.",
		"edit: modify c (→3)", "succeeded",
		"edit: write d (→4)", "succeeded",
		"message: And without a tool.",
		"edit: delete e (→)", "succeeded",
		"edit:",
	)
}

func TestASentenceIsJoinedAroundItsReferences(t *testing.T) {
	r := readChat(t, request("Go.", running,
		`{"kind":"thinking","value":"Hm."}`, text("See "),
		`{"kind":"inlineReference","inlineReference":{"scheme":"file","path":"/srv/orchard/rows/a.go"}}`, text(" for "),
		`{"kind":"inlineReference","inlineReference":{"name":"Frost"}}`, text("."), `{"kind":"hologram"}`,
		tool("c", "copilot_findTextInFiles", "\"invocationMessage\":\"Suche nach `frost`\""),
	))
	r.Want(t, "prompt: Go.", "message: See `rows/a.go` for `Frost`.", "other: frost")
	if !slices.Equal(r.Unrecognized, []string{"hologram"}) || len(r.Inaccessible) != 1 {
		t.Errorf("report = %+v", r.Report)
	}
}

func TestOnlyTheUsersOwnWordsArePrompts(t *testing.T) {
	content := strings.TrimSuffix(chat(
		request("Go.", finished, `{"kind":"confirmation","title":"Continue?"}`),
		request(`@agent Continue: "Continue?"`, finished+`,"confirmation":"Continue"`, text("Done.")),
		request("A terminal has ended.", finished+`,"isSystemInitiated":true`),
		request("From another chat.", finished+`,"origin":{"kind":"delegation"}`),
		request("Hidden.", finished+`,"hiddenFromTranscript":true`),
		request("Taken back.", finished+`,"shouldBeRemovedOnSend":{"requestId":"x"}`, changed("a", "1")),
	), "}") + `,"inputState":{"inputText":"a draft"},"pendingRequests":[{"request":{"message":{"text":"Then the docs."}}}]}`
	read(t, filesOf(content).Home(t)).Want(t,
		"prompt: Go.", "end: awaiting_user", "message: Done.", "end: none", "prompt: Taken back.", "rewind: Taken back.", "queued: Then the docs.")
}

func TestAnswersAndPlanReviews(t *testing.T) {
	carousel := func(fields string) string {
		return `{"kind":"questionCarousel",` + fields + `"questions":[{"id":"q","title":"Unit","message":"Which unit?","options":[{"label":"Celsius"}]}]}`
	}
	told := `"result":{"metadata":{"toolCallRounds":[{"toolCalls":[{"id":"b__vscode-1"}]}],"toolCallResults":{"b__vscode-1":{"content":[{"value":` +
		strconv.Quote(`{"answers":{"Unit":{"selected":["Kelvin"],"freeText":null}}}`) + `}]}}}}`
	readChat(t, request("Go.", told,
		tool("a", "vscode_askQuestions"), carousel(`"data":{"q":{"selectedValue":"Celsius","freeformValue":"one decimal"}},`),
		tool("b", "copilot_askQuestions"), carousel(""),
		carousel(`"terminalId":"t","data":{"q":"a password"},`),
		`{"kind":"planReview","content":"1. Dig","data":{"rejected":true,"feedback":"Not so deep."}}`,
		`{"kind":"planReview","content":"1. Scrape","data":{"rejected":false}}`,
	)).Want(t, "prompt: Go.",
		"question: Which unit? (Celsius)", "succeeded", "answered: Which unit? → Celsius; one decimal",
		"question: Which unit? (Celsius)", "succeeded", "answered: Which unit? → Kelvin",
		"proposal: 1. Dig", "question: Approve the proposed plan?", "succeeded", "answered: Not so deep.",
		"proposal: 1. Scrape", "question: Approve the proposed plan?", "succeeded", "accepted: (approved the plan)",
		"end: none",
	)
}

func TestSubagentsSideBySide(t *testing.T) {
	subagent := func(id, fields string) string {
		return tool(id, "runSubagent", `"toolSpecificData":{`+fields+`"kind":"subagent","description":"`+id+`"}`)
	}
	readChat(t, request("Go.", running,
		subagent("Dig", `"result":"Dug.",`), subagent("Fill", ""),
		tool("c", "copilot_createFile", `"subAgentInvocationId":"Dig"`), changed("hole", "o"),
	)).Want(t, "prompt: Go.",
		"delegate: Dig", "child spawn: Dig", "succeeded", "delegate: Fill", "child spawn: Fill",
		"child edit: write hole (→o)", "child succeeded", "child message: Dug.", "child end: none",
	)
}

func TestCompactionsFallBetweenTheirRounds(t *testing.T) {
	result := `"result":{"metadata":{"summaries":[{"toolCallRoundId":"r1","text":"So far.\nIf you need specific details from before compaction, look."}],` +
		`"toolCallRounds":[{"id":"r1","toolCalls":[{"id":"a"}]},{"id":"r2","toolCalls":[{"id":"b"}]}]}}`
	readChat(t,
		request("Go.", stopped+","+result, tool("a", "look"), tool("b", "look")),
		request("/compact", `"slashCommand":{"name":"compact"},"modelState":{"value":3}`),
	).Want(t, "prompt: Go.", "other:", "ended", "compaction: So far.", "other:", "cut off", "end: user_interrupt")
}

func logged(second int, kind, data string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":%q,"data":{%s}}`+"\n", kind, start.Add(time.Duration(second)*time.Second).Format(time.RFC3339), data)
}

func loggedCall(second int, id, name, arguments string) string {
	return logged(second, "assistant.message", fmt.Sprintf(`"toolRequests":[{"toolCallId":%q,"name":%q,"arguments":%q}]`, id, name, arguments))
}

func loggedEnd(second int, id string) string {
	return logged(second, "tool.execution_complete", `"success":true,"toolCallId":"`+id+`"`)
}

func TestTheSecondLogFillsTheUnsavedMinute(t *testing.T) {
	files := filesOf(chat(request("Go.", running,
		tool("a", "copilot_replaceString"), changed("a", "2"), tool("b", "run_in_terminal", terminal("")))))
	files[secondLog] = logged(1, "user.message", `"content":"Go."`) +
		loggedCall(2, "a", "replace_string_in_file", `{"filePath":"/srv/orchard/a","oldString":"x = 1","newString":"x = 2"}`) + loggedEnd(3, "a") +
		loggedCall(4, "b", "run_in_terminal", `{"command":"make"}`) + loggedEnd(20, "b") +
		loggedCall(21, "c", "runSubagent", `{"description":"Dig"}`) + logged(22, "user.message", `"content":"Dig deep."`) +
		loggedCall(23, "d", "create_file", `{"filePath":"/srv/orchard/hole","content":"o"}`) + loggedEnd(24, "d") + loggedEnd(25, "c") +
		logged(26, "assistant.message", `"content":"Done."`) + logged(30, "user.message", `"content":"Now fill it."`)
	want := []string{
		"prompt: Go.", "edit: modify a (x = 1→x = 2)", "succeeded", "command: make",
		"ended", "delegate: Dig", "child spawn: Dig", "child edit: write hole (→o)", "child ended write hole (→o)", "child end: none", "ended",
		"message: Done.", "end: none", "prompt: Now fill it.",
	}
	home := files.Home(t)
	// Even a file whose time is too early repeats nothing.
	for _, saved := range []time.Time{start.Add(10 * time.Second), start.Add(-time.Hour)} {
		touchChat(t, home, saved)
		if r := read(t, home); saved.After(start) {
			r.Want(t, want...)
		} else if lines := r.Lines(); !slices.Equal(lines[:4], want[:4]) || len(lines) != len(want) {
			t.Errorf("got %q", lines)
		}
	}
	touchChat(t, home, start.Add(time.Minute))
	read(t, home).Want(t, want[:5]...)
}

func TestTheLastPartOfACutRequestIsDatedByItsFile(t *testing.T) {
	home := filesOf(chat(request("Go.", running, tool("a", "copilot_createFile"), changed("a", "1")))).Home(t)
	touchChat(t, home, start.Add(time.Hour))
	events := read(t, home).Events
	if last := events[len(events)-1].At; !last.Equal(start.Add(time.Hour)) {
		t.Errorf("the last event is at %v", last)
	}
}

func TestANewerFormatIsNamedAndStillRead(t *testing.T) {
	r := read(t, filesOf(`{"version":4,`+chat(request("Go.", running))[1:]).Home(t))
	r.Want(t, "prompt: Go.")
	if len(r.Problems) != 1 || r.Problems[0].Kind != history.NewerVersion {
		t.Errorf("problems = %v", r.Problems)
	}
}

// answered is the fields of a finished request in which the model made one call, "c", and was told something.
func answered(arguments, told string) string {
	return finished + fmt.Sprintf(`,"result":{"metadata":{"toolCallRounds":[{"toolCalls":[{"id":"c__vscode-1","arguments":%q}]}],`+
		`"toolCallResults":{"c__vscode-1":{"content":[{"value":%q}]}}}}`, arguments, told)
}

func TestTestsAndTasksAreCommands(t *testing.T) {
	readChat(t,
		request("1", answered(`{"files":["a b.py"],"testNames":["cold"]}`, "<summary passed=1 failed=1 />"), tool("c", "runTests")),
		request("2", answered(`{"id":"shell: lint all"}`, "Output:"), tool("c", "run_task", "\"pastTenseMessage\":\"It failed with exit code `2`\"")),
		request("3", answered(`{"task":{"label":"unit","command":"go test","args":["./a b"]}}`, "ok"), tool("c", "create_and_run_task")),
		request("4", answered(`{"id":"shell: unit"}`, "ok"), tool("c", "run_task")),
	).Want(t,
		"prompt: 1", "command: runTests 'a b.py' --filter cold", "ended", "end: none",
		"prompt: 2", "command: run_task 'lint all'", "failed 2", "end: none",
		"prompt: 3", "command: go test './a b' modify .vscode/tasks.json (→)", "ended modify .vscode/tasks.json (→)", "end: none",
		"prompt: 4", "command: go test './a b'", "ended", "end: none",
	)
}

func TestATerminalsNoticeIsItsCommandsResult(t *testing.T) {
	started := request("Go.", answered(`{"command":"make"}`, "Note: it timed out, and may still be running in terminal ID t-1."), tool("c", "run_in_terminal", terminal("")))
	for notice, want := range map[string]string{
		"t-1 notification: command completed with exit code 3. It was closed.": "failed 3",
		"t-1 notification: command completed with exit code 0.":                "succeeded",
		"t-1 notification: command completed.":                                 "ended",
		"t-1 notification: command may be waiting for input.":                  "",
		"t-2 notification: command completed with exit code 3.":                "",
	} {
		r := readChat(t, started, request("[Terminal "+notice+"]\nTerminal output:\nfrozen", running))
		last := r.Events[len(r.Events)-1]
		if got := strings.Join(r.Lines()[2:], "|"); got != strings.TrimSuffix("background|end: none|"+want, "|") || want != "" && last.Printed() != "frozen" {
			t.Errorf("%s gave %q, which printed %q", notice, got, last.Printed())
		}
	}
}

func TestWhatTheUserPastedIsInThePrompt(t *testing.T) {
	const attachments = `,"variableData":{"variables":[{"kind":"paste","name":"Paste #1","code":"one"},{"kind":"file","name":"a.go"},` +
		`{"kind":"paste","name":"Paste #10","value":"ten"},{"kind":"paste","name":"a.go 1 line","code":"x := 1"},` +
		`{"kind":"image","references":[{"reference":{"scheme":"file","path":"/tmp/a.png"}}]}]}`
	r := readChat(t, request("From #attachment:Paste #10 to #attachment:Paste #1.", running+attachments))
	r.Want(t, "prompt: From ten to one. x := 1")
	if images := r.Events[1].Images; !slices.Equal(images, []string{"/tmp/a.png"}) {
		t.Errorf("images = %q", images)
	}
}

func TestOlderReleases(t *testing.T) {
	const file = `{"filePath":"/srv/orchard/a","content":"1"}`
	readChat(t,
		`{"message":"Hello.","isCanceled":false,"response":[{"value":"Hi."}]}`,
		request("New.", answered(file, "Created."), tool("c", "copilot_createFile")),
		request("Again.", answered(file, "ERROR: it exists"), tool("c", "copilot_createFile")),
		request("Look.", answered(`{"query":"Frost"}`, "In a."), tool("c", "search_subagent")),
	).Want(t, "prompt: Hello.", "message: Hi.", "end: none",
		"prompt: New.", "edit: write a (→1)", "succeeded", "end: none",
		"prompt: Again.", "edit: write a (→1)", "failed 1", "end: none",
		"prompt: Look.", "delegate: Frost", "child spawn: Frost", "succeeded", "child message: In a.", "child end: none", "end: none",
	)
}

func TestALongEditIsNotCut(t *testing.T) {
	content := strings.Repeat("and so on ", 300_000)
	r := readChat(t, request("Go.", answered(`{"filePath":"/a","content":"`+content+`"}`, "Created."), tool("c", "copilot_createFile")))
	if edit := r.Events[2].Edits[0]; edit.New != content || edit.Form != history.Whole {
		t.Errorf("kept %d of %d bytes, in form %d", len(edit.New), len(content), edit.Form)
	}
}

func TestTheTextsKeptForUndoAreCopies(t *testing.T) {
	files := filesOf(chat(request("Go.", finished)))
	files[window+"chatEditingSessions/chat/state.json"] = `{"initialFileContents":[["file:///reset","r"]],"recentSnapshot":{"entries":[` +
		`{"resource":"file:///kept","currentHash":"k","state":1},{"resource":"file:///reset","currentHash":"r"},` +
		`{"resource":"file:///undone","originalHash":"o","currentHash":"u","state":2}]}}`
	events := read(t, files.Home(t)).Events
	var got []string
	for _, kept := range events[len(events)-1].Copies() {
		got = append(got, kept.Path+" "+kept.File)
	}
	if want := []string{"/kept k", "/undone o"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnotherProgramsToolsAreKnownByTheirArguments(t *testing.T) {
	readChat(t,
		request("1", answered(`{"path":"/srv/orchard/a","content":"x"}`, "Saved."), tool("c", "mcp_barn_write_file")),
		request("2", answered(`{"command":"make test"}`, "Exit code: 2"), tool("c", "mcp_barn_shell")),
	).Want(t, "prompt: 1", "edit: write a (→x)", "succeeded", "end: none", "prompt: 2", "command: make test", "failed 2", "end: none")
}
