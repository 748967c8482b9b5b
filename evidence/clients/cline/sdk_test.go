package cline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

func text(words string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, words) }

func message(role string, blocks ...string) string {
	return `{"role":"` + role + `","content":[` + strings.Join(blocks, ",") + `]}`
}

// withField adds a field to a JSON object.
func withField(object, field string) string { return "{" + field + "," + object[1:] }

func typed(words string) string {
	return message("user", text(`<user_input mode="act">`+words+`</user_input>`))
}

func toolUse(name, input string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%[1]q,"input":%s}`, name, input)
}

func toolResult(name, content string) string {
	return fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, name, content)
}

func call(name, input string) string { return message("assistant", toolUse(name, input)) }

func result(name, content string) string { return message("user", toolResult(name, content)) }

// sdkSession has messages that are ten seconds apart, unless they have a time of their own.
func sdkSession(id, manifestFields string, messages ...string) clienttest.Files {
	var timed []string
	for i, untimed := range messages {
		timed = append(timed, strings.TrimSuffix(untimed, "}")+fmt.Sprintf(`,"ts":%d}`, 10_000*(i+1)))
	}
	base := ".cline/data/sessions/" + id + "/" + id
	return clienttest.Files{
		base + ".json":          `{"session_id":"` + id + `","source":"cli","cwd":"/srv/orchard","started_at":"2025-03-01T08:00:00Z",` + manifestFields + `}`,
		base + ".messages.json": `{"updated_at":"2025-03-01T09:00:00Z","agent":"lead","sessionId":"` + id + `","messages":[` + strings.Join(timed, ",") + `]}`,
	}
}

func read(t *testing.T, files clienttest.Files, id string) clienttest.Reading {
	t.Helper()
	source := open(files.Home(t))
	r := clienttest.Read(t, source, clienttest.Only(t, source, id))
	r.WantWellFormed(t)
	return r
}

func eventsOf(r clienttest.Reading, kind history.Kind) []history.Event {
	return slices.DeleteFunc(slices.Clone(r.Events), func(event history.Event) bool { return event.Kind != kind })
}

func TestTranslationOfSessions(t *testing.T) {
	const run, build = "run_commands", `{"commands":["make"]}`
	failure := func(words string) string {
		return withField(message("assistant", text(words)), `"metadata":{"displayRole":"error"}`)
	}
	for name, test := range map[string]struct {
		manifest string
		messages []string
		want     string
	}{
		"each command has its own result": {
			messages: []string{
				call(run, `{"commands":["make","make test","make run"]}`),
				result(run, `[{"success":true},{"success":false,"error":"Command exited with code 2"},{"success":false,"error":"Command timed out after 5ms"}]`),
			},
			want: "command: make|command: make test|command: make run|succeeded|failed 2|cut off",
		},
		"looser forms of a command": {
			messages: []string{call(run, `"a"`), call(run, `{"cmd":"b"}`), call(run, `{"commands":"c"}`), call(run, `{"commands":[{"command":"d","args":["-x","e f"]}]}`)},
			want:     "command: a|command: b|command: c|command: d -x 'e f'",
		},
		"a result without a verdict is no pass": {messages: []string{call(run, build), result(run, `"Fine."`)}, want: "command: make|ended"},
		"a command that was left running": {
			messages: []string{call(run, build), result(run, `[{"success":true,"result":"[Command is still running. Output will continue in /srv/log]"}]`)},
			want:     "command: make|background",
		},
		"an abort, and the next prompt": {
			messages: []string{call(run, build), result(run, `[{"success":false,"error":"Command failed: Command was aborted"}]`), typed("Stop")},
			want:     "command: make|cut off|end: user_interrupt|prompt: Stop",
		},
		"a refusal": {
			messages: []string{call(run, build), message("user", withField(toolResult(run, `"{\"error\":\"This tool call was rejected by the user.\"}"`), `"is_error":true`))},
			want:     "command: make|refused",
		},
		"an edit that failed": {
			messages: []string{call("editor", `{"path":"a","old_text":"x","new_text":"y"}`), result("editor", `"{\"success\":false,\"error\":\"No match.\"}"`)},
			want:     "edit: modify a (x→y)|failed 1",
		},
		"an insertion is not the whole file": {messages: []string{call("editor", `{"path":"a","insert_line":2,"new_text":"y"}`)}, want: "edit: modify a (→y)"},
		"a patch":                            {messages: []string{call("apply_patch", `"*** Begin Patch\n*** Delete File: a\n*** End Patch"`)}, want: "edit: delete a (→)"},
		"reads":                              {messages: []string{call("read_files", `{"files":[{"path":"a"},"b"]}`)}, want: "other: a, b"},
		"a question": {
			messages: []string{call("ask_question", `{"question":"Unit?","options":["C","F"]}`), result("ask_question", `"C"`)},
			want:     "question: Unit? (C / F)|succeeded|answered: Unit? → C",
		},
		"typed during a call": {
			messages: []string{call(run, build), result(run, `[{"success":true}]`), withField(typed("Use tabs"), `"ts":20050`)},
			want:     "command: make|succeeded|queued: Use tabs",
		},
		"injected text": {
			messages: []string{
				message("user", text("[SYSTEM] Finish.")), withField(message("user", text("Remember.")), `"metadata":{"userRunSpan":0}`),
				message("user", text(`<user_input mode="plan"><mode_notice>Switched.</mode_notice> Think</user_input>`), text(`<file_content path="a">x</file_content>`)),
			},
			want: "prompt: Think",
		},
		"an approved plan": {
			messages: []string{typed("The user approved switching to act mode. Continue with the approved plan now.")},
			want:     "accepted: (approved the plan)",
		},
		"the closing tool": {
			messages: []string{call("submit_and_exit", `{"summary":"Dug."}`), result("submit_and_exit", `"Submitted."`)},
			want:     "message: Dug.|other:|succeeded|end: none",
		},
		"the limit of the vendor":    {messages: []string{failure("Daily free limit reached on model x.")}, want: "end: usage_limit"},
		"an overflow":                {messages: []string{failure("The prompt is too long.")}, want: "end: context_overflow"},
		"cancelled in mid-turn":      {manifest: `"status":"cancelled",`, messages: []string{typed("Dig")}, want: "prompt: Dig|end: user_interrupt"},
		"left after a finished turn": {manifest: `"status":"cancelled",`, messages: []string{message("assistant", text("Dug."))}, want: "message: Dug.|end: none"},
		"a crash that a later start marked": {
			manifest: `"status":"failed","metadata":{"terminal_marker":"failed_external_process_exit"},`,
			messages: []string{typed("Dig")},
			want:     "prompt: Dig",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read(t, sdkSession("x", test.manifest+`"version":1`, test.messages...), "x").Want(t, strings.Split(test.want, "|")...)
		})
	}
}

func TestASessionKeepsItsCommandBodyBranchAndBase(t *testing.T) {
	metadata := `"metadata":{"git":{"branch":"frost"},"fork":{"forkedFromSessionId":"base"}}`
	r := read(t, sdkSession("x", metadata, typed(`<user_command slash="review">Look it over.</user_command> the rows`)), "x")
	r.Want(t, "prompt: /review the rows")
	if r.Events[0].Git.Branch != "frost" || r.Events[1].Body != "Look it over." || !slices.Equal(r.Bases, []string{"base"}) {
		t.Errorf("reading = %+v", r)
	}
}

func TestASubagentsAnswerIsTheOutputOfItsCall(t *testing.T) {
	for _, archive := range []string{"story", "story-classic", "story-roo"} {
		r := read(t, storyteller(t, archive).Story, "1a1a1a1a")
		answered := slices.ContainsFunc(eventsOf(r, history.Result), func(result history.Event) bool {
			return result.ID == eventsOf(r, history.Spawn)[0].ID && result.Printed() == "Written."
		})
		if !answered {
			t.Errorf("%s: no result has the answer", archive)
		}
	}
}

func TestOneShotAndScheduledSessionsAreUnattended(t *testing.T) {
	for fields, want := range map[string]bool{
		`"interactive":true`:  false,
		`"interactive":false`: true,
		`"metadata":{"sessionHistoryOrigin":{"mode":"automation"}}`: true,
	} {
		if got := clienttest.Only(t, open(sdkSession("x", fields).Home(t)), "x"); got.Unattended != want {
			t.Errorf("%s: session = %+v", fields, got)
		}
	}
}

func process(command string, hour, depth int) history.Process {
	args := strings.Fields(command)
	return history.Process{PID: 77, Name: args[0], Args: args, Started: time.Date(2025, 3, 1, hour, 0, 0, 0, time.UTC), Depth: depth}
}

func TestTheManifestTiesASessionToItsProcess(t *testing.T) {
	type opener interface {
		OpenSessions(history.Machine) []string
	}
	for name, test := range map[string]struct {
		status  string
		process history.Process
		want    history.State
	}{
		"running":                     {"running", process("cline", 8, 0), history.Attached},
		"waiting":                     {"idle", process("cline", 8, 0), history.Idle},
		"resumed by a later process":  {"running", process("cline", 9, 0), history.Attached},
		"the pid passed to a new one": {"running", process("cline", 10, 0), history.Gone},
		"the pid is another program":  {"running", process("sshd", 1, 0), history.Gone},
		"finished in a hub":           {"completed", process("cline --cline-hub-daemon", 8, 0), history.Gone},
	} {
		source := open(sdkSession("x", `"pid":77,"status":"`+test.status+`"`).Home(t))
		machine := clienttest.Machine{Running: []history.Process{test.process}}
		if got := source.Presence(clienttest.Only(t, source, "x"), machine); got.State != test.want {
			t.Errorf("%s: Presence = %+v", name, got)
		}
		if held := source.(opener).OpenSessions(machine); slices.Contains(held, "x") != (test.want != history.Gone) {
			t.Errorf("%s: OpenSessions = %q", name, held)
		}
	}
}

func TestTheCallerIsTheOneSessionThatAnAncestorRuns(t *testing.T) {
	const running = `"pid":77,"status":"running"`
	home := sdkSession("x", running).Home(t)
	identify := func(caller history.Caller, depth int) string {
		return open(home).Identify(caller, clienttest.Machine{Running: []history.Process{process("cline", 8, depth)}})
	}
	got := []string{identify(history.Caller{Client: "cline"}, 1), identify(history.Caller{}, 0), identify(history.Caller{Client: "codex"}, 2)}
	sdkSession("y", running).Write(t, home.Dir)
	got = append(got, identify(history.Caller{Client: "cline"}, 1))
	if !slices.Equal(got, []string{"x", "", "", ""}) {
		t.Errorf("callers = %q", got)
	}
}

func TestATitleIsMoreThanThePrompt(t *testing.T) {
	for title, want := range map[string]string{"Frost": "Frost", "Add a warn...": ""} {
		files := sdkSession("x", `"prompt":"Add a warning.","metadata":{"title":"`+title+`"}`)
		if got := clienttest.Only(t, open(files.Home(t)), "x").Title; got != want {
			t.Errorf("%q gave %q", title, got)
		}
	}
}

func TestANewerFormatIsNamedAndStillRead(t *testing.T) {
	files := sdkSession("x", `"version":1`, typed("Dig"))
	const messages = ".cline/data/sessions/x/x.messages.json"
	files[messages] = withField(files[messages], `"version":2`)
	r := read(t, files, "x")
	if r.Want(t, "prompt: Dig"); len(r.Problems) != 1 || r.Problems[0].Kind != history.NewerVersion {
		t.Errorf("problems = %v", r.Problems)
	}
}

func TestADamagedMessageCostsTheEndingOnlyIfItIsTheLast(t *testing.T) {
	const damaged = `{"role":oops}`
	done := message("assistant", text("Pruned."))
	for endings, messages := range [][]string{{typed("Prune."), done, damaged}, {typed("Prune."), damaged, done}} {
		r := read(t, sdkSession("s1", `"status":"completed"`, messages...), "s1")
		if len(eventsOf(r, history.Message)) != 1 || len(eventsOf(r, history.TurnEnd)) != endings || len(r.Problems) != 1 {
			t.Errorf("%s gave %+v, and the problems %v", messages, r.Events, r.Problems)
		}
	}
}
