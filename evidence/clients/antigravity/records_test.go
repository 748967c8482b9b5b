package antigravity_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/antigravity"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const transcript = ".gemini/antigravity/brain/" + id + "/.system_generated/logs/transcript.jsonl"

func step(index int, source, kind, fields string) string {
	return fmt.Sprintf(`{"step_index":%d,"source":%q,"type":%q,%s,"status":"DONE","created_at":"2026-09-21T14:00:00Z"}`, index, source, kind, fields)
}

func content(text string) string { return fmt.Sprintf(`"content":%q`, text) }

func prompt(index int, text string) string {
	return step(index, "USER_EXPLICIT", "USER_INPUT", content("<USER_REQUEST>\n"+text+"\n</USER_REQUEST>"))
}

func calls(index int, list ...string) string {
	return step(index, "MODEL", "PLANNER_RESPONSE", `"tool_calls":[`+strings.Join(list, ",")+"]")
}

func run(command string) string {
	return fmt.Sprintf(`{"name":"run_command","args":{"CommandLine":%q,"Cwd":"/srv/orchard"}}`, command)
}

func result(index int, text string) string { return step(index, "MODEL", "GENERIC", content(text)) }

func filesOf(records ...string) clienttest.Files {
	return clienttest.Files{transcript: strings.Join(records, "\n") + "\n"}
}

func read(t testing.TB, records ...string) clienttest.Reading {
	source := antigravity.New(filesOf(records...).Home(t))
	return clienttest.Read(t, source, clienttest.Only(t, source, id))
}

func TestRecords(t *testing.T) {
	const tasks = `"TargetFile":"/home/ada/.gemini/antigravity/brain/a/task.md"`
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"results out of order": {
			Records: []string{result(3, "The command exited with code 2."), calls(1, run("make"), run("go test")), result(2, "The command completed successfully.")},
			Want:    []string{"command: make", "command: go test", "failed 2", "succeeded"},
		},
		"a result without its ending is no success": {
			Records: []string{calls(1, run("go test")), result(2, "It printed: The command completed successfully.")},
			Want:    []string{"command: go test", "ended"},
		},
		"a job that ends later": {
			Records: []string{
				calls(1, run("go test")), result(2, "Tool is running as a background task with task id: a/task-2"),
				step(3, "SYSTEM", "SYSTEM_MESSAGE", content("[Message] sender=a/task-2 content=Task id \"a/task-2\" finished with result:\nCommand exited with code 1.")),
			},
			Want: []string{"command: go test", "background", "failed 1"},
		},
		"a denied call": {
			Records: []string{calls(1, run("rm a")), step(2, "MODEL", "ERROR_MESSAGE", content("Error: tool call denied"))},
			Want:    []string{"command: rm a", "refused"},
		},
		"a stop, and then a rewind": {
			Records: []string{prompt(0, "Prune."), prompt(2, "Fell."), calls(3, run("make")), prompt(2, "Graft.")},
			Want:    []string{"prompt: Prune.", "prompt: Fell.", "command: make", "cut off", "rewind: Fell.", "prompt: Graft."},
		},
		"arguments as JSON within JSON": {
			Records: []string{calls(1, `{"name":"run_command","args":{"CommandLine":"\"echo \\\"a\\\"\"","WaitMsBeforeAsync":"500"}}`)},
			Want:    []string{`command: echo "a"`},
		},
		"a tick in the todo list": {
			Records: []string{
				calls(1, `{"name":"write_to_file","args":{`+tasks+`,"CodeContent":"- [ ] Prune"}}`), result(2, "Created."),
				calls(3, `{"name":"replace_file_content","args":{`+tasks+`,"TargetContent":"[ ]","ReplacementContent":"[x]"}}`), result(4, "Changed."),
			},
			Want: []string{"plan: Prune [pending]", "plan: Prune [done]"},
		},
		"an answer": {
			Records: []string{calls(1, `{"name":"ask_question","args":{"questions":[{"question":"Row?","options":["North","South"]}]}}`), result(2, "A1: North")},
			Want:    []string{"question: Row? (North / South)", "succeeded", "answered: Row? → North"},
		},
		"the first checkpoint leaves nothing out": {
			Records: []string{step(4, "SYSTEM", "CHECKPOINT", content("{{ CHECKPOINT 0 }} Pruning."))},
		},
	})
}

func TestATextThatWasCutIsNeverReplayed(t *testing.T) {
	reading := read(t, calls(1, `{"name":"write_to_file","args":{"TargetFile":"\"/srv/orchard/a\"","CodeContent":"\"The start\n<truncated 90 bytes>"}}`))
	if edit := clienttest.Last(t, reading, history.Call).Edits[0]; edit.Path != "/srv/orchard/a" || edit.Form != history.Sketch {
		t.Errorf("got %+v", edit)
	}
}

func TestALimitHasItsReset(t *testing.T) {
	reading := read(t, step(1, "SYSTEM", "ERROR_MESSAGE", `"error":"Individual quota reached. Resets in 26h5m.","error_code":429`))
	if end := clienttest.Last(t, reading, history.TurnEnd); end.Limit.ResetsAt.Sub(end.At) != 26*time.Hour+5*time.Minute {
		t.Errorf("got %+v", end)
	}
}

func TestADamagedIndexIsNamedAndTheTranscriptsAreRead(t *testing.T) {
	files := filesOf(prompt(0, "Prune."), calls(1, run("make")))
	files[".gemini/antigravity/conversation_summaries.db"] = strings.Repeat("junk", 2000)
	listing := antigravity.New(files.Home(t)).Find(t.Context(), history.Scope{Roots: []string{clienttest.Dir}})
	if len(listing.Sessions) != 1 || listing.Sessions[0].Resume != nil || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Path, "conversation_summaries.db") {
		t.Errorf("listing = %+v", listing)
	}
}

func TestGeminiCLIAloneIsNoAntigravity(t *testing.T) {
	if listing := antigravity.New(clienttest.Files{".gemini/settings.json": "{}"}.Home(t)).Find(t.Context(), history.Scope{}); listing.Installed {
		t.Errorf("listing = %+v", listing)
	}
}

func BenchmarkRead(b *testing.B) {
	printed := "The command completed successfully.\nOutput:\n" + strings.Repeat("ok  \torchard/rows\t0.1s\n", 100)
	clienttest.BenchmarkRead(b, storyteller(b), func(n int) string {
		return calls(100+2*n, run("go test")) + "\n" + result(101+2*n, printed) + "\n"
	})
}
