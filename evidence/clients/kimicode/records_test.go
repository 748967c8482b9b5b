package kimicode_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kimicode"
	"mcp-recover/evidence/history"
)

const (
	folder   = ".kimi-code/sessions/wd_orchard_1/" + id
	metadata = `{"type":"metadata","protocol_version":"1.5","min_protocol_version":"1.5","created_at":1790000000000}`
)

func record(kind, fields string) string {
	return fmt.Sprintf(`{"type":%q,"time":1790000001000,%s}`, kind, fields)
}

func message(id, text, origin string) string {
	return record("context.append_message", fmt.Sprintf(`"message":{"role":"user","id":%q,"content":[{"type":"text","text":%q}],"origin":{%s}}`, id, text, origin))
}

func prompt(text string) string {
	return record("turn.prompt", `"turnId":0`) + "\n" + message(text, text, `"kind":"user"`)
}

func steer(text string) string {
	return record("prompt.steered", fmt.Sprintf(`"messageId":%q,"content":[{"type":"text","text":%[1]q}]`, text))
}

func call(name, arguments string) string {
	return record("context.append_loop_event", fmt.Sprintf(`"event":{"type":"tool.call","toolCallId":"c","name":%q,"args":%s}`, name, arguments))
}

func result(output string, isError bool) string {
	return record("context.append_loop_event", fmt.Sprintf(`"event":{"type":"tool.result","toolCallId":"c","result":{"output":%q,"isError":%t}}`, output, isError))
}

func decision(answer string) string {
	return record("permission.record_approval_result", `"toolCallId":"c","result":`+answer)
}

var (
	done    = record("turn.ended", `"reason":"completed"`)
	limit   = record("turn.ended", `"reason":"failed","error":{"code":"provider.api_error","message":"No more today.","details":{"statusCode":429}}`)
	goTest  = call("Bash", `{"command":"go test"}`)
	started = record("task.started", `"info":{"taskId":"bash-1","detached":true,"parentToolCallId":"c"}`)
	review  = record("interaction.request", `"toolCallId":"c","request":{"toolName":"ExitPlanMode","display":{"plan":"1. Prune"}}`)
)

func filesOf(records ...string) clienttest.Files {
	return clienttest.Files{
		folder + "/state.json":                          `{"cwd":"/srv/orchard"}`,
		folder + "/agents/main/wire.jsonl":              metadata + "\n" + strings.Join(records, "\n") + "\n",
		folder + "/agents/main/tasks/bash-1/output.log": "FAIL: TestBud\n",
	}
}

func read(t testing.TB, records ...string) clienttest.Reading {
	source := kimicode.New(filesOf(records...).Home(t))
	return clienttest.Read(t, source, clienttest.Only(t, source, id))
}

func TestRecords(t *testing.T) {
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a refusal with a reason": {
			Records: []string{decision(`{"decision":"rejected","feedback":"Not now."}`), goTest, result("Not run.", true)},
			Want:    []string{"command: go test", "refused", "answered: Not now."},
		},
		"a wait for approval": {
			Records: []string{record("interaction.request", `"request":{"toolName":"Bash","action":"Running: make"}`)},
			Want:    []string{"end: awaiting_user"},
		},
		"an interruption": {
			Records: []string{goTest, result("Interrupted by user", true), record("turn.ended", `"reason":"cancelled"`)},
			Want:    []string{"command: go test", "cut off", "end: user_interrupt"},
		},
		"a job that ends later": {
			Records: []string{goTest, started, result("status: running", false), record("task.terminated", `"info":{"taskId":"bash-1","status":"failed","exitCode":2}`)},
			Want:    []string{"command: go test", "background", "failed 2"},
		},
		"a notice after a limit": {
			Records: []string{prompt("Prune."), limit, steer("<notification>Done</notification>"), message("n", "Done", `"kind":"task"`), record("turn.ended", `"reason":"completed","stopReason":"prompt_only"`)},
			Want:    []string{"prompt: Prune.", "end: usage_limit"},
		},
		"words typed during a turn, delivered or not": {
			Records: []string{prompt("Prune."), steer("Gently."), message("Gently.", "Gently.", `"kind":"user"`), steer("Not the pear.")},
			Want:    []string{"prompt: Prune.", "queued: Gently.", "queued: Not the pear."},
		},
		"an undo": {
			Records: []string{prompt("Prune."), done, prompt("Fell."), done, prompt("Burn."), done, record("context.undo", `"count":2`)},
			Want:    []string{"prompt: Prune.", "end: none", "prompt: Fell.", "end: none", "prompt: Burn.", "end: none", "rewind: Fell."},
		},
		"an answer": {
			Records: []string{call("AskUserQuestion", `{"questions":[{"question":"Which row?"}]}`), result(`{"answers":{"Which row?":"North"}}`, false)},
			Want:    []string{"question: Which row?", "succeeded", "answered: Which row? → North"},
		},
		"an approved plan": {
			Records: []string{review, decision(`{"decision":"approved"}`), call("ExitPlanMode", `{}`), result("Left plan mode.", false)},
			Want:    []string{"proposal: 1. Prune", "question: Approve the proposed plan?", "succeeded", "accepted: (approved the plan)"},
		},
		"the user's own command": {
			Records: []string{
				message("", "<bash-input>ls</bash-input>", `"kind":"shell_command","phase":"input"`),
				message("", "<bash-stdout>a</bash-stdout>", `"kind":"shell_command","phase":"output"`),
			},
			Want: []string{"command: ls", "ended"},
		},
	})
}

func TestALargeOutputIsReadFromItsFile(t *testing.T) {
	reading := read(t, goTest, result("Tool output exceeded 50000 characters\n[elided: the middle]\nCommand failed with exit code: 1.\ntask_id: bash-1\n", true))
	if got := clienttest.Last(t, reading, history.Result); got.Exit != 1 || got.Printed() != "FAIL: TestBud\n" {
		t.Errorf("got %+v, printing %q", got, got.Printed())
	}
}

func TestWhatRestoringNeeds(t *testing.T) {
	reading := read(t, record("file_history.tracked", `"path":"a.md","entry":{"key":"file-history/1@v1"}`), call("Write", `{"path":"a.md","content":"b","mode":"append"}`))
	if edit := clienttest.Last(t, reading, history.Call).Edits[0]; edit.Form != history.Append || edit.New != "b" {
		t.Errorf("edit = %+v", edit)
	}
	if kept := clienttest.Last(t, reading, history.Snapshot).Copies()[0]; !kept.Before || kept.Missing || kept.File != "file-history/1@v1" {
		t.Errorf("copy = %+v", kept)
	}
}

func TestAnUnknownVersionIsNamedAndTheRestAreRead(t *testing.T) {
	files := filesOf(prompt("Prune."))
	files[".kimi-code/sessions/wd_orchard_1/newer/agents/main/wire.jsonl"] = strings.ReplaceAll(metadata, "1.5", "2.0") + "\n"
	listing := kimicode.New(files.Home(t)).Find(t.Context(), history.Scope{})
	if len(listing.Sessions) != 1 || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Cause, "2.0") {
		t.Errorf("listing = %+v", listing)
	}
}

func TestAForkIsListedOnceItIsWorkedIn(t *testing.T) {
	forked := record("forked", `"agentId":"main"`)
	clienttest.WantIDs(t, kimicode.New(filesOf(prompt("Prune."), forked).Home(t)), history.Scope{})
	clienttest.WantIDs(t, kimicode.New(filesOf(prompt("Prune."), forked, prompt("Graft.")).Home(t)), history.Scope{}, id)
}

func TestALockTiesAProcessToItsSession(t *testing.T) {
	host, _ := os.Hostname()
	machine := clienttest.Machine{Running: []history.Process{{PID: 7, Name: "kimi-code", Started: time.Unix(1, 0)}}}
	for lock, want := range map[string]history.State{
		fmt.Sprintf(`"pid":7,"hostname":%q`, host): history.Attached,
		fmt.Sprintf(`"pid":8,"hostname":%q`, host): history.Gone,
		`"pid":7,"hostname":"another machine"`:     history.Unknown,
	} {
		files := filesOf(prompt("Prune."))
		files[".kimi-code/locks/sessions/"+id+".lock"] = `{"startedAt":1790000000000,` + lock + "}"
		source := kimicode.New(files.Home(t))
		if got := source.Presence(clienttest.Only(t, source, id), machine); got.State != want {
			t.Errorf("%s: got %+v", lock, got)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	step := goTest + "\n" + result(strings.Repeat("ok  \torchard/rows\t0.1s\n", 100), false) + "\n"
	clienttest.BenchmarkRead(b, storyteller(b), func(int) string { return step })
}
