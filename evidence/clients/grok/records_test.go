package grok_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/grok"
	"mcp-recover/evidence/history"
)

const folder = ".grok/sessions/%2Fsrv%2Forchard/" + id

func update(kind, fields string) string {
	return fmt.Sprintf(`{"timestamp":1790000000,"params":{"sessionId":%q,"update":{"sessionUpdate":%q,%s}}}`, id, kind, fields)
}

func user(text, meta string) string {
	return update("user_message_chunk", fmt.Sprintf(`"content":{"type":"text","text":%q},"_meta":{%s}`, text, meta))
}

func prompt(index int, text string) string { return user(text, fmt.Sprintf(`"promptIndex":%d`, index)) }

func say(text string) string {
	return update("agent_message_chunk", fmt.Sprintf(`"content":{"text":%q}`, text))
}

func call(name, arguments string) string {
	return update("tool_call", fmt.Sprintf(`"toolCallId":"c","title":%q,"rawInput":%s`, name, arguments))
}

func result(status, text, raw string) string {
	return update("tool_call_update", fmt.Sprintf(`"toolCallId":"c","status":%q,"content":[{"content":{"text":%q}}],"rawOutput":{%s}`, status, text, raw))
}

func ended(reason string) string { return update("turn_completed", `"stop_reason":"`+reason+`"`) }

var goTest = call("run_terminal_command", `{"command":"go test"}`)

func filesOf(records ...string) clienttest.Files {
	return clienttest.Files{
		folder + "/updates.jsonl": strings.Join(records, "\n") + "\n",
		folder + "/plan.md":       "1. Graft",
		folder + "/rewind_points.jsonl": `{"file_snapshots":{"a":{"path":"a","content":"old","captured_at":"2026-09-21T14:13:20.5Z"}},` +
			`"after_snapshots":{"a":{"path":"a","content":"new","captured_at":"2026-09-21T14:13:21Z"},"b":{"path":"b","content":null}}}` + "\n",
	}
}

func read(t testing.TB, records ...string) clienttest.Reading {
	source := grok.New(filesOf(records...).Home(t))
	return clienttest.Read(t, source, clienttest.Only(t, source, id))
}

func TestRecords(t *testing.T) {
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a message in chunks": {
			Records: []string{say("The row "), say("is pruned."), ended("end_turn")},
			Want:    []string{"message: The row is pruned.", "end: none"},
		},
		"a reason that is written twice": {
			Records: []string{goTest, result("failed", "The user elected to avoid running it.", ""), user("Not now.", ""), user("Not now.", "")},
			Want:    []string{"command: go test", "refused", "answered: Not now."},
		},
		"an interruption": {
			Records: []string{goTest, ended("cancelled")},
			Want:    []string{"command: go test", "cut off", "end: user_interrupt"},
		},
		"a killed command": {
			Records: []string{goTest, result("failed", "", `"type":"Bash","exit_code":-1,"signal":"signal 9"`)},
			Want:    []string{"command: go test", "cut off"},
		},
		"an error that is written before the last result": {
			Records: []string{goTest, update("retry_state", `"message":"API error (status 402 Payment Required)"`), result("completed", "", `"type":"Bash","exit_code":0`), ended("error")},
			Want:    []string{"command: go test", "succeeded", "end: usage_limit"},
		},
		"a job that ends later": {
			Records: []string{
				goTest, update("task_backgrounded", `"tool_call_id":"c","task_id":"t"`), result("completed", "Started.", `"task_id":"t"`),
				update("task_completed", `"task_snapshot":{"task_id":"t","exit_code":2,"output":"FAIL"}`), user("It has ended.", `"promptIndex":1,"hideFromScrollback":true`),
			},
			Want: []string{"command: go test", "background", "failed 2"},
		},
		"a subagent in the background": {
			Records: []string{
				call("spawn_subagent", `{"description":"Count"}`), result("completed", "Started.\nsubagent_id: s\n", `"type":"Text"`),
				update("subagent_finished", `"subagent_id":"s","status":"completed","output":"Nine."`),
			},
			Want: []string{"delegate: Count", "background", "succeeded"},
		},
		"a rewind": {
			Records: []string{prompt(0, "Prune."), ended("end_turn"), prompt(1, "Fell."), ended("end_turn"), update("rewind_marker", `"target_prompt_index":1`)},
			Want:    []string{"prompt: Prune.", "end: none", "prompt: Fell.", "end: none", "rewind: Fell."},
		},
		"an answer": {
			Records: []string{call("ask_user_question", `{"questions":[{"question":"Row?"}]}`), result("completed", `User has answered: "Row?"="North". You can now continue.`, "")},
			Want:    []string{"question: Row?", "succeeded", "answered: Row? → North"},
		},
		"an approved plan": {
			Records: []string{call("exit_plan_mode", `{}`), result("completed", "", `"PlanReady":{"plan_content":"1. Prune"}`)},
			Want:    []string{"question: Approve the proposed plan?", "proposal: 1. Prune", "succeeded", "accepted: (approved the plan)"},
		},
		"a plan that waits": {
			Records: []string{call("exit_plan_mode", `{}`)},
			Want:    []string{"question: Approve the proposed plan?", "proposal: 1. Graft"},
		},
		"the user's own command after a limit": {
			Records: []string{
				ended("rate_limit"), update("tool_call", `"toolCallId":"c","rawInput":{"command":"ls"},"_meta":{"bash_mode":true}`),
				result("completed", "", `"type":"Bash","exit_code":0`), ended("end_turn"),
			},
			Want: []string{"end: usage_limit", "command: ls", "succeeded", "end: usage_limit"},
		},
	})
}

func TestTheCopiesOfATurn(t *testing.T) {
	kept := clienttest.Last(t, read(t, prompt(0, "Prune.")), history.Snapshot).Copies()
	if len(kept) != 2 || !kept[0].Before || kept[0].Text() != "old" || kept[1].Text() != "new" || !kept[1].At.After(kept[0].At) {
		t.Errorf("got %+v", kept)
	}
}

func TestAnUnknownVersionIsNamedAndTheRestAreRead(t *testing.T) {
	files := filesOf(prompt(0, "Prune."))
	files[folder+"-newer/updates.jsonl"] = `{"event":1}` + "\n"
	files[folder+"-newer/summary.json"] = `{"chat_format_version":2}`
	listing := grok.New(files.Home(t)).Find(t.Context(), history.Scope{})
	if len(listing.Sessions) != 1 || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Cause, "2") {
		t.Errorf("listing = %+v", listing)
	}
	if named := grok.New(files.Home(t)).Find(t.Context(), history.Scope{IDPrefix: id + "-newer"}); len(named.Problems) != 1 {
		t.Errorf("by its id, listing = %+v", named)
	}
}

func TestAnOpenSessionIsTiedToItsProcess(t *testing.T) {
	files := filesOf(prompt(0, "Prune."))
	files[".grok/active_sessions.json"] = `[{"session_id":"` + id + `","pid":7,"opened_at":"2026-09-21T14:13:20Z"}]`
	source := grok.New(files.Home(t))
	for pid, want := range map[int]history.State{7: history.Attached, 8: history.Gone} {
		machine := clienttest.Machine{Running: []history.Process{{PID: pid, Name: "grok", Started: time.Unix(1, 0)}}}
		if got := source.Presence(clienttest.Only(t, source, id), machine); got.State != want {
			t.Errorf("pid %d: got %+v", pid, got)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	step := goTest + "\n" + result("completed", strings.Repeat("ok  \torchard/rows\t0.1s\n", 100), `"type":"Bash","exit_code":0`) + "\n"
	clienttest.BenchmarkRead(b, storyteller(b), func(int) string { return step })
}
