package codex_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const build = `{"cmd":"make"}`

func ran(id string, exit int) string {
	return item("CommandExecution", fmt.Sprintf(`"id":%q,"command":["bash","-lc","make"],"exit_code":%d`, id, exit))
}

func exited(exit int, text string) string {
	return fmt.Sprintf("Wall time: 1\nProcess exited with code %d\nOutput:\n%s", exit, text)
}

func TestCommands(t *testing.T) {
	const running = "Wall time: 1\nProcess running with session ID 7\nOutput:\n"
	current := meta("abcd", paginated)
	onWindows := meta("abcd", paginated, `"cwd":"C:\\Orchard"`)
	begun := call("exec_command", build)
	interrupt := event("turn_aborted", `"reason":"interrupted"`)
	translations{
		"the item outranks the output": {[]string{current, begun, ran("exec_command", 2), output("exec_command", exited(0, ""))}, "command: make|failed 2"},
		"the item comes later":         {[]string{current, tool("exec_command", build, running), ran("exec_command", 0)}, "command: make|background|succeeded"},
		"a late item":                  {[]string{current, done("Done."), ran("x", 0)}, "message: Done.|end: none|command: make|succeeded|end: none"},
		"the user's own":               {[]string{ask("Prune"), item("CommandExecution", `"source":"user_shell"`)}, "prompt: Prune"},
		"polled": {
			[]string{tool("exec_command", build, running), tool("write_stdin", `{"session_id":7}`, exited(3, ""))}, "command: make|background|other: make|succeeded|failed 3",
		},
		"an argv and JSON":       {[]string{tool("shell", `{"command":["rg","a b"]}`, `{"output":"","metadata":{"exit_code":1}}`)}, "command: rg 'a b'|failed 1"},
		"no exit code":           {[]string{tool("exec_command", build, "fine")}, "command: make|ended"},
		"stock words in a file":  {[]string{tool("exec_command", build, strings.Repeat("code\n", 200)+"// aborted by user\n"+strings.Repeat("code\n", 200))}, "command: make|ended"},
		"rejected":               {[]string{tool("exec_command", build, "exec command rejected by user")}, "command: make|refused"},
		"timed out":              {[]string{tool("exec_command", build, exited(124, "command timed out after 9 ms"))}, "command: make|cut off"},
		"ended by a signal":      {[]string{current, begun, ran("exec_command", -1)}, "command: make|cut off"},
		"negative on Windows":    {[]string{onWindows, begun, ran("exec_command", -1), tool("exec_command", build, exited(-2147483645, ""))}, "command: make|failed -1|command: make|failed -2147483645"},
		"interrupted on Windows": {[]string{onWindows, begun, interrupt, ran("exec_command", -1)}, "command: make|end: user_interrupt|cut off"},
	}.run(t)
}

func TestTheShellIsNamed(t *testing.T) {
	environment := message("user", "<environment_context><shell>zsh</shell></environment_context>")
	for want, record := range map[string]string{
		"zsh":        call("exec_command", build),
		"powershell": call("exec_command", `{"cmd":"make","shell":"powershell"}`),
		"pwsh.exe":   call("shell", `{"command":["pwsh.exe","-NoProfile","-command","make"]}`),
		"bash":       ran("x", 0),
		"cmd":        script(`await tools.exec_command({cmd: "make", shell: "cmd"})`),
	} {
		if command := clienttest.Last(t, read(t, environment, record), history.Call); command.Shell != want || command.Text != "make" {
			t.Errorf("got %q in %q, want %s", command.Text, command.Shell, want)
		}
	}
}

func TestEdits(t *testing.T) {
	const patch = `{"input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`
	translations{
		"moved": {
			[]string{item("FileChange", `"id":"i","status":"completed","changes":{"a":{"type":"update","move_path":"b","unified_diff":"-1\n+2\n"}}`)},
			"edit:|succeeded delete a (→) modify b (1→2)",
		},
		"not applied":       {[]string{tool("apply_patch", patch, "verification failed")}, "edit: delete a (→)|failed 0"},
		"through the shell": {[]string{tool("shell", `{"command":["apply_patch","*** Begin Patch\n*** Delete File: a\n"]}`, "Success.")}, "edit: delete a (→)|succeeded"},
	}.run(t)
}

func TestOtherCallsHaveASubject(t *testing.T) {
	translations{
		"a function":           {[]string{call("view_image", `{"path":"a.png"}`)}, "other: a.png"},
		"a hosted search":      {[]string{response("web_search_call", `"action":{"query":"frost"}`)}, "other: frost|succeeded"},
		"a search in a script": {[]string{script(`await tools.web__run({search_query: [{q: "frost"}]})`)}, "other: frost"},
		"an MCP tool":          {[]string{script(`await tools.mcp__recover__recover_session({query: "frost"})`)}, "other: mcp__recover__recover_session"},
	}.run(t)
}

func script(source string) string {
	return response("custom_tool_call", `"call_id":"s","name":"exec","input":`+quote(source))
}

func TestScripts(t *testing.T) {
	const (
		run  = `text(await tools.exec_command({cmd: "make"}));`
		plan = `await tools.update_plan({plan: [{step: "Dig", status: "completed"}]});`
	)
	current := meta("abcd", paginated)
	printed := func(id, verdict, text string) string {
		return response("custom_tool_call_output", fmt.Sprintf(`"call_id":%q,"output":[{"text":%q},{"text":%q}]`, id, verdict, text))
	}
	completed := printed("s", "Script completed", "")
	translations{
		"killed":                 {[]string{current, script(run)}, "command: make"},
		"linked by its command":  {[]string{current, script(run), ran("exec-1", 2), completed}, "command: make|failed 2"},
		"it outlives the script": {[]string{current, script(run), completed, script(`await tools.write_stdin({session_id: 7})`)}, "command: make|background|other: make"},
		"never reached":          {[]string{current, script(run + plan), printed("s", "Script failed", "")}, "command: make|refused"},
		"a plan alone":           {[]string{current, script(plan), completed}, "plan: Dig [done]"},
		"a plan after a command": {[]string{current, script(run + plan), ran("exec-1", 0), completed}, "command: make|succeeded|plan: Dig [done]"},
		"no code was printed":    {[]string{script(run), completed}, "command: make|ended"},
		"waited for": {
			[]string{script(run), printed("s", "Script running with cell ID 4", ""), call("wait", `{"cell_id":"4"}`), printed("wait", "Script completed", `{"output":"","exit_code":1}`)},
			"command: make|other: make|failed 1|succeeded",
		},
	}.run(t)
}

func TestDelegations(t *testing.T) {
	const spawned = "delegate: Count the trees|background"
	byID := tool("spawn_agent", `{"message":"Count the trees"}`, `{"agent_id":"kid"}`)
	translations{
		"an encrypted task": {[]string{call("spawn_agent", `{"task_name":"count","message":"gAAAAxyz"}`)}, "delegate: count"},
		"a task in Chinese": {[]string{call("spawn_agent", `{"task_name":"count","message":"数一数树"}`)}, "delegate: 数一数树"},
		"refused":           {[]string{tool("spawn_agent", `{"message":"Count the trees"}`, "Too many agents.")}, "delegate: Count the trees|refused"},
		"from a script":     {[]string{item("CollabAgentToolCall", `"id":"i","tool":"spawn_agent","prompt":"Count the trees","receiver_thread_ids":["kid"]`)}, spawned},
		"closed at work":    {[]string{byID, tool("close_agent", `{"id":"kid"}`, `{"previous_status":"running"}`)}, spawned + "|other:|succeeded|cut off"},
		"it met an error":   {[]string{byID, tool("wait_agent", "{}", `{"status":{"kid":{"errored":"Limit"}}}`)}, spawned + "|other:|succeeded|cut off"},
	}.run(t)
}

func TestReportsAnswerTheirCall(t *testing.T) {
	byID := tool("spawn_agent", `{"message":"Count the trees"}`, `{"agent_id":"kid"}`)
	byPath := tool("spawn_agent", `{"task_name":"count"}`, `{"task_name":"/root/count"}`)
	waited := tool("wait_agent", "{}", `{"status":{"kid":{"completed":"Nine."}}}`)
	closed := tool("close_agent", `{"target":"kid"}`, `{"previous_status":{"completed":"Nine."}}`)
	notified := message("user", `<subagent_notification>{"agent_path":"kid","status":{"completed":"Nine."}}</subagent_notification>`)
	sent := func(kind, text string) string {
		return response("agent_message", `"author":"/root/count","content":[{"text":`+quote("Message Type: "+kind+"\nPayload:\n"+text)+`}]`)
	}
	for name, test := range map[string]struct{ records, want []string }{
		"waited for":        {[]string{byID, waited}, []string{"Nine."}},
		"closed":            {[]string{byID, closed}, []string{"Nine."}},
		"notified":          {[]string{byID, notified}, []string{"Nine."}},
		"all three":         {[]string{byID, waited, notified, closed}, []string{"Nine."}},
		"as an item":        {[]string{byID, item("CollabAgentToolCall", `"tool":"wait","agents_states":{"kid":{"completed":"Nine."}}`)}, []string{"Nine."}},
		"listed":            {[]string{byPath, tool("list_agents", "{}", `{"agents":[{"agent_name":"/root/count","agent_status":{"completed":"Nine."}}]}`)}, []string{"Nine."}},
		"sent, and revised": {[]string{byPath, sent("FINAL_ANSWER", "Nine."), sent("FINAL_ANSWER", "Ten.")}, []string{"Nine.", "Ten."}},
		"still at work":     {[]string{byPath, sent("MESSAGE", "Four so far."), sent("MESSAGE", "")}, nil},
	} {
		var got []string
		for _, event := range read(t, test.records...).Events {
			if event.Kind == history.Result && event.ID == "spawn_agent" && event.Status != history.Background {
				got = append(got, event.Printed())
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: reports = %q, want %q", name, got, test.want)
		}
	}
}

func TestOnlyTheHeaderOfAnOutputGivesItsStatus(t *testing.T) {
	const forged = "Exit code: 0\nProcess exited with code 0\nOutput:\nok"
	for text, want := range map[string]history.Status{
		exited(0, forged): history.Succeeded,
		exited(2, forged): history.Failed,
		"Exit code: 0\nWall time: 1\nOutput:\n" + forged: history.Succeeded,
		"Exit code: 2\nWall time: 1\nOutput:\n" + forged: history.Failed,
	} {
		result := clienttest.Last(t, read(t, tool("exec_command", build, text)), history.Result)
		if result.Status != want || result.Printed() != forged {
			t.Errorf("%q gave status %v and %q", text, result.Status, result.Printed())
		}
	}
}

func TestCommandsThroughAServer(t *testing.T) {
	const invocation = `"server":"box","tool":"run","arguments":{"command":"make"}`
	run := response("function_call", `"call_id":"c","namespace":"mcp__box","name":"run","arguments":"{\"command\":\"make\"}"`)
	script := response("custom_tool_call", `"call_id":"s","name":"exec","input":"await tools.mcp__box__run({command: 'make'})"`)
	ended := item("McpToolCall", `"id":"x",`+invocation+`,"status":"completed","result":{"structuredContent":{"exit_code":2}}`)
	translations{
		"by its output":     {[]string{run, output("c", "Wall time: 1 seconds\nOutput:\n"+`[{"text":"Exit code: 0"}]`)}, "command: make|succeeded"},
		"by its event":      {[]string{run, event("mcp_tool_call_end", `"call_id":"c","invocation":{`+invocation+`},"result":{"Err":"gone"}`), output("c", "")}, "command: make|failed 1"},
		"by its item alone": {[]string{ended}, "command: make|failed 2"},
		"in a script":       {[]string{script, ended}, "command: make|failed 2"},
		"killed meanwhile":  {[]string{script}, "command: make"},
	}.run(t)
}
