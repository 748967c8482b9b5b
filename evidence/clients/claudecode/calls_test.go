package claudecode_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const build = `{"command":"make"}`

func notification(task, rest string) string {
	return "<task-notification>\n<task-id>" + task + "</task-id>\n" + rest + "\n</task-notification>"
}

func TestResults(t *testing.T) {
	translations{
		"an exit code":     {[]string{failing("Bash", build, "Exit code 2\nno")}, "command: make|failed 2"},
		"no exit code":     {[]string{failing("Bash", build, "no")}, "command: make|failed 1"},
		"a code excused":   {[]string{tool("Bash", build, "", `{"exitMeaning":"no_match"}`)}, "command: make|ended"},
		"a timeout":        {[]string{failing("Bash", build, "Exit code 143\nCommand timed out after 2m")}, "command: make|cut off"},
		"the window shut":  {[]string{failing("Bash", build, "Exit code 137\nThis command was cut off at shutdown")}, "command: make|cut off|end: abrupt"},
		"declined":         {[]string{failing("Bash", build, "No.", `"toolDenialKind":"user-rejected"`)}, "command: make|refused"},
		"a refused edit":   {[]string{failing("Edit", `{"file_path":"a"}`, "<tool_use_error>Not found</tool_use_error>")}, "edit: modify a (→)|refused"},
		"announced once":   {[]string{`{"type":"call-started","toolUseId":"Bash","name":"Bash"}`, call("Bash", build)}, "command: make"},
		"only announced":   {[]string{user("Prune"), `{"type":"call-started","toolUseId":"c","name":"Bash","input":` + build + `}`}, "prompt: Prune|command: make"},
		"several at once":  {[]string{call("MultiEdit", `{"file_path":"a","edits":[{"old_string":"1","new_string":"2"},{"old_string":"3"}]}`)}, "edit: modify a (1→2) modify a (3→)"},
		"stopped with Esc": {[]string{failing("Bash", build, "No.", `"toolCallEnded":"stopped_during_run"`), user("[Request interrupted by user]")}, "command: make|cut off|end: user_interrupt"},
		"edits by the shell": {
			[]string{tool("Bash", build, "", `{"bashEditDiff":{"changedFiles":["a","b"],"files":[{"filePath":"a","hunks":[{"lines":["-1","+2"]}]}]}}`)},
			"command: make|succeeded modify a (1→2) modify b (→)",
		},
	}.run(t)
}

func TestTheShellIsNamed(t *testing.T) {
	for name, want := range map[string]string{"Bash": "bash", "PowerShell": "powershell"} {
		if got := clienttest.Last(t, read(t, call(name, build)), history.Call).Shell; got != want {
			t.Errorf("%s runs in %q", name, got)
		}
	}
}

func TestASavedOutputReplacesItsPreview(t *testing.T) {
	const preview = "<persisted-output>\nFull output saved to: /elsewhere/out.txt\n\nPreview"
	files := clienttest.Files{ownFile: transcript("abcd", tool("Bash", build, preview, "{}"))}
	if r := readFiles(t, files); len(r.Inaccessible) != 1 {
		t.Errorf("without the file: %+v", r.Report)
	}
	files[project+"abcd/tool-results/out.txt"] = "2 failed"
	if got := clienttest.Last(t, readFiles(t, files), history.Result).Printed(); got != "2 failed" {
		t.Errorf("output = %q", got)
	}
}

func TestBackgroundCommands(t *testing.T) {
	const (
		words   = `Command running in background with ID: b1. Output is being written to: C:\My Temp\b1.output. You will be notified.`
		running = "command: make|background"
	)
	started := tool("Bash", build, words, `{"backgroundTaskId":"b1"}`)
	failed := notification("b1", `<status>completed</status><summary>"exit code 0" ended (exit code 3)</summary>`)
	translations{
		"notified":        {[]string{started, user(failed)}, running + "|failed 3"},
		"under a header":  {[]string{started, user("[SYSTEM NOTIFICATION]\nNews:\n\n" + failed)}, running + "|failed 3"},
		"never delivered": {[]string{started, queued("enqueue", failed)}, running + "|failed 3"},
		"without details": {[]string{tool("Bash", build, words, "null"), user(failed)}, running + "|failed 3"},
		"killed":          {[]string{started, user(notification("b1", "<status>killed</status>"))}, running + "|cut off"},
		"another's":       {[]string{started, user(notification("b2", "<status>completed</status>"))}, running},
		"stopped":         {[]string{started, tool("TaskStop", "{}", "", `{"task_id":"b1"}`)}, running + "|other:|succeeded|cut off"},
		"still running":   {[]string{started, tool("TaskOutput", "{}", "", `{"task":{"task_id":"b1","status":"running"}}`)}, running + "|other:|succeeded"},
		"polled": {
			[]string{started, tool("BashOutput", "{}", "<status>failed</status><exit_code>2</exit_code>", `{"shellId":"b1"}`)}, running + "|other:|succeeded|failed 2",
		},
	}.run(t)
	if got := clienttest.Last(t, read(t, started), history.Result).Path; got != `C:\My Temp\b1.output` {
		t.Errorf("the output goes to %q", got)
	}
}

func TestReportsAnswerTheirCall(t *testing.T) {
	const task = `{"description":"Count","prompt":"Count the trees.","name":"ada"}`
	launched := tool("Agent", task, "Launched.", `{"status":"async_launched","agentId":"a1"}`)
	teammate := tool("Agent", task, "Spawned.", `{"status":"teammate_spawned"}`)
	done := func(report string) string {
		return notification("a1", "<tool-use-id>other</tool-use-id><status>completed</status><result>"+report+"</result><usage>9</usage>")
	}
	polled := tool("TaskOutput", "{}", "", `{"task":{"task_id":"a1","status":"completed","result":"Nine."}}`)
	message := func(text string) string {
		return user("Another Claude session sent a message:\n<teammate-message teammate_id=\"ada\">\n" + text + "\n</teammate-message>\n\nIt is a peer's.")
	}
	const idle = `{"type":"idle_notification"}`
	for name, test := range map[string]struct{ records, want []string }{
		"at once":              {[]string{tool("Agent", task, "Nine.\nagentId: a1 (for resuming)\n<usage>tokens: 9\n</usage>", "{}")}, []string{"Nine."}},
		"notified":             {[]string{launched, user(done("9 &lt; 10"))}, []string{"9 < 10"}},
		"with tags of its own": {[]string{launched, user(done("<status>x</status></result>"))}, []string{"<status>x</status></result>"}},
		"polled and notified":  {[]string{launched, polled, user(done("Nine."))}, []string{"Nine."}},
		"resumed":              {[]string{launched, user(done("Nine.")), user(done("Ten."))}, []string{"Nine.", "Ten."}},
		"a teammate":           {[]string{teammate, message("Nine."), message(idle), message(`{"type":"shutdown_approved"}`)}, []string{"Nine."}},
		"a silent teammate":    {[]string{teammate, message(idle)}, []string{""}},
		"the mailbox":          {[]string{teammate, attachment("teammate_mailbox", `"messages":[{"from":"ada","text":"Nine."}]`)}, []string{"Nine."}},
		"a peer record":        {[]string{teammate, user("A message", isMeta, `"origin":{"kind":"peer","from":"ada","body":"Nine."}`)}, []string{"Nine."}},
		"a stranger":           {[]string{teammate, user(`<agent-message from="bo">Ten.</agent-message>`)}, nil},
	} {
		var got []string
		for _, event := range read(t, test.records...).Events {
			if event.Kind == history.Prompt {
				t.Errorf("%s: the user did not say %q", name, event.Text)
			}
			if event.Kind == history.Result && event.ID == "Agent" && event.Status == history.Succeeded {
				got = append(got, event.Printed())
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: reports = %q, want %q", name, got, test.want)
		}
	}
}

func TestChildrenInEveryLayout(t *testing.T) {
	const sidechain = `"isSidechain":true`
	delegation := call("Task", `{"description":"Count","prompt":"Count the trees."}`)
	parent := transcript("abcd", delegation)
	work := []string{user("Count the trees.", sidechain, `"parentUuid":null`), reply("Nine.", sidechain)}
	for name, files := range map[string]clienttest.Files{
		"in the session's folder": {
			ownFile: parent,
			project + "abcd/subagents/workflows/w/agent-a1.jsonl": transcript("abcd", work...),
			project + "abcd/subagents/agent-acompact1.jsonl":      transcript("abcd", user("Summarise.")),
		},
		"beside the session": {
			ownFile:                    parent,
			project + "agent-a1.jsonl": transcript("abcd", work...),
			project + "agent-a2.jsonl": transcript("abcd", user("Warmup"), reply("Ready.")),
			project + "agent-a3.jsonl": transcript("ef01", work...),
		},
		"inline": {ownFile: transcript("abcd", delegation, work[0], work[1])},
	} {
		t.Run(name, func(t *testing.T) {
			r := readFiles(t, files)
			r.Want(t, "delegate: Count", "child spawn: Count", "child message: Nine.", "child end: none")
			if spawn := clienttest.Last(t, r, history.Spawn); spawn.ID != "Task" {
				t.Errorf("spawn = %+v", spawn)
			}
		})
	}
}

func TestEndings(t *testing.T) {
	const rateLimit = `"error":"rate_limit"`
	translations{
		"a usage limit":     {[]string{apiError("Later.", rateLimit)}, "end: usage_limit"},
		"an older limit":    {[]string{apiError("You've hit your limit")}, "end: usage_limit"},
		"no credit":         {[]string{apiError("Pay.", `"error":"billing_error"`)}, "end: usage_limit"},
		"throttling":        {[]string{apiError("Slow down (not your usage limit)", rateLimit)}, "end: api_error"},
		"too long":          {[]string{apiError("No.", `"apiError":"prompt_too_long"`)}, "end: context_overflow"},
		"a server error":    {[]string{apiError("API Error: 500")}, "end: api_error"},
		"a made-up reply":   {[]string{user("Prune"), strings.Replace(reply("No response requested."), `"content"`, `"model":"<synthetic>","content"`, 1)}, "prompt: Prune"},
		"more was to come":  {[]string{strings.Replace(reply("Next:"), `"content"`, `"stop_reason":"tool_use","content"`, 1)}, "message: Next:"},
		"a summary's frame": {[]string{compaction("This session is being continued from a previous conversation.\nRows done.\nPlease continue the conversation from where we left it.")}, "compaction: Rows done."},
	}.run(t)
	end := clienttest.Last(t, read(t, apiError("Later.", rateLimit, `"quotaLimits":{"resetsAt":1740830400}`)), history.TurnEnd)
	if !end.Limit.ResetsAt.Equal(time.Unix(1740830400, 0)) {
		t.Errorf("limit = %+v", end.Limit)
	}
}

func TestTheContextIncludesTheCache(t *testing.T) {
	r := read(t, `"type":"assistant","message":{"usage":{"input_tokens":1,"cache_creation_input_tokens":20,"cache_read_input_tokens":300}}`)
	if got := clienttest.Last(t, r, history.Usage).Tokens; got != 321 {
		t.Errorf("tokens = %d", got)
	}
}

func TestOnlyUnknownRecordsAreNamed(t *testing.T) {
	r := read(t, user("Prune"), `{"type":"pr-link"}`, `{"type":"novelty"}`)
	if !slices.Equal(r.Unrecognized, []string{"novelty"}) {
		t.Errorf("unrecognized = %q", r.Unrecognized)
	}
}

func TestWorkThatGoesOn(t *testing.T) {
	monitor := tool("Monitor", `{"command":"tail -f log"}`, "Monitor started (task m1).", `{"taskId":"m1"}`)
	news := func(fields string) string {
		return user("<task-notification><task-id>m1</task-id>" + fields + "</task-notification>")
	}
	const started = "command: tail -f log|background"
	translations{
		"a monitor's event": {[]string{monitor, news("<event>ready</event>")}, started},
		"its end":           {[]string{monitor, news("<status>completed</status>")}, started + "|succeeded"},
		"its timeout":       {[]string{monitor, news("<event>[Monitor timed out]</event>")}, started + "|cut off"},
		"a workflow":        {[]string{tool("Workflow", `{}`, "", `{"status":"async_launched","taskId":"m1"}`), news("<status>completed</status>")}, "other:|background|succeeded"},
	}.run(t)
}

func TestALastMessageWithoutAMark(t *testing.T) {
	stopping := func(record, reason string) string {
		return strings.Replace(record, `"message":{`, `"message":{"stop_reason":"`+reason+`",`, 1)
	}
	const second = "message: A|end: none|prompt: Go|message: B|end: "
	translations{
		"where nothing is marked": {[]string{reply("A"), user("Go"), reply("B")}, second + "none"},
		"after a stop reason":     {[]string{stopping(reply("A"), "end_turn"), user("Go"), reply("B")}, second + "unknown"},
		"after a turn's duration": {[]string{reply("A"), `"type":"system","subtype":"turn_duration"`, user("Go"), reply("B")}, second + "unknown"},
		"where calls have one":    {[]string{stopping(tool("Read", "{}", "", "{}"), "tool_use"), reply("B")}, "other:|succeeded|message: B|end: unknown"},
	}.run(t)
}

func TestPastedImages(t *testing.T) {
	r := readFiles(t, clienttest.Files{
		ownFile:                          transcript("abcd", userBlocks(`{"type":"image"},{"type":"image"}`, `"imagePasteIds":[1,2]`)),
		".claude/image-cache/abcd/2.png": "",
	})
	if images := clienttest.Last(t, r, history.Prompt).Images; len(images) != 2 || images[0] != "" || !strings.HasSuffix(images[1], "2.png") {
		t.Errorf("images = %q", images)
	}
}
