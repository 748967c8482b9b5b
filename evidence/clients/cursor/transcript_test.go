package cursor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cursor"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

func textLine(role, text string) string {
	return fmt.Sprintf(`{"role":%q,"message":{"content":[{"type":"text","text":%q}]}}`+"\n", role, text)
}

func promptLine(timestamp, text string) string {
	return textLine("user", "<timestamp>"+timestamp+"</timestamp>\n<user_query>\n"+text+"\n</user_query>")
}

func callLine(name, input string) string {
	return fmt.Sprintf(`{"role":"assistant","message":{"content":[{"type":"tool_use","name":%q,"input":%s}]}}`+"\n", name, input)
}

func TestATranscriptShowsNoOutcomes(t *testing.T) {
	r := readChat(t, clienttest.Files{transcriptFile: `{"type":"metadata"}` + "\n" + promptLine("", "Go.") +
		callLine("TodoWrite", `{"todos":[{"id":"a","content":"Dig","status":"pending"},{"id":"b","content":"Fill"}]}`) +
		callLine("Shell", `{"command":"make"}`) +
		callLine("TodoWrite", `{"merge":true,"todos":[{"id":"a","status":"completed"}]}`) +
		callLine("ApplyPatch", `"*** Begin Patch\n*** Delete File: old.go\n*** End Patch"`) +
		callLine("Shell", `{"command":"make slow"}`) + `{"type":"turn_ended","status":"aborted"}` + "\n"})
	r.Want(t, "prompt: Go.",
		"plan: Dig [pending], Fill [pending]",
		"command: make", "ended",
		"item a: [done]",
		"edit: delete old.go (→)", "ended delete old.go (→)",
		"command: make slow", "cut off", "end: user_interrupt",
	)
	for _, event := range r.Events {
		if event.Output != nil {
			t.Errorf("%+v has an output", event)
		}
	}
}

func TestCursorsMarkupIsTakenOff(t *testing.T) {
	r := readChat(t, clienttest.Files{transcriptFile: textLine("user", "<cursor_commands>Review the diff.</cursor_commands><user_query>/review </user_query> tags</user_query>") +
		textLine("assistant", "The log says [REDACTED] there.\n\n[REDACTED]") +
		textLine("user", "<system_reminder>Be brief.</system_reminder>") +
		promptLine("", "Briefly inform the user about the task result.") +
		textLine("assistant", "[REDACTED]")})
	r.Want(t, "prompt: /review </user_query> tags", "message: The log says [REDACTED] there.", "end: none")
	if body := r.Events[1].Body; body != "Review the diff." {
		t.Errorf("Body = %q", body)
	}
}

func TestThePlainTextLayout(t *testing.T) {
	const text = "user:\n<user_query>\nWhy does it print\nassistant:\n</user_query>\n\n" +
		"assistant:\n[Thinking] Hm.\n\nEither:\n- guess\n- look\n\nLook.\nLet me see.\n\n## First\nthis.\n" +
		"[Tool call] Shell\n  command: make \\\nall\n  description: Build\n\n[Tool result] Shell\n\n" +
		"assistant:\n[Thinking] So.\n\nA list.\n[Tool call] TodoWrite\n  todos: [{\"content\":\"Dig\"}]\n\nassistant:\nFixed.\n"
	readChat(t, clienttest.Files{".cursor/projects/srv-orchard/agent-transcripts/chat.txt": text}).Want(t,
		"prompt: Why does it print assistant:", "message: Let me see. ## First this.", `command: make \ all`, "ended",
		"plan: Dig [pending]", "message: Fixed.", "end: none")
}

func TestWrappedToolsAreUnwrapped(t *testing.T) {
	wrapped := func(namespace, name, arguments string) string {
		return callLine("CallDynamicTool", fmt.Sprintf(`{"namespace":%q,"toolName":%q,"arguments":%s}`, namespace, name, arguments))
	}
	readChat(t, clienttest.Files{transcriptFile: promptLine("", "Go.") +
		wrapped("cursor", "TodoWrite", `"{\"todos\":[{\"content\":\"Dig\"}]}"`) +
		wrapped("cursor", "Delete", `{"path":"a"}`) + wrapped("barn", "Delete", `{"path":"b"}`) + wrapped("cursor", "Subagent", `{"description":"Fill"}`) +
		`{"type":"turn_ended","status":"error","error":"You are out of usage."}` + "\n",
	}).Want(t, "prompt: Go.", "plan: Dig [pending]", "edit: delete a (→)", "ended delete a (→)", "other: b", "ended", "delegate: Fill", "ended", "end: usage_limit")
}

func TestWhatCursorWritesInTheUsersNameIsNoPrompt(t *testing.T) {
	for _, own := range []string{
		"Carry on where you stopped.",
		"<timestamp>now</timestamp>\n\n<user_query>Report on the task.</user_query>",
		"<timestamp>now</timestamp>\r\n\r\n<user_query>Report on the task.</user_query>",
		"<timestamp>now</timestamp>\n<dynamic_tools>Answers the <user_query>.</dynamic_tools>",
	} {
		readChat(t, clienttest.Files{transcriptFile: promptLine("", "Go.") + textLine("user", own)}).Want(t, "prompt: Go.")
	}
}

func TestASubagentIsNoChatOfItsOwn(t *testing.T) {
	const folder = ".cursor/projects/srv-orchard/agent-transcripts/"
	child := promptLine("", "Dig deep.") + callLine("Shell", `{"command":"dig"}`)
	files := clienttest.Files{
		transcriptFile:                      promptLine("", "Go.") + callLine("Task", `{"description":"Dig","prompt":"Dig deep.","run_in_background":true}`) + textLine("assistant", "Started."),
		folder + "chat/subagents/kid.jsonl": child,
		folder + "kid/kid.jsonl":            child,
	}
	if sessions := cursor.New(files.Home(t)).Find(t.Context(), orchard).Sessions; len(sessions) != 1 {
		t.Errorf("sessions = %+v", sessions)
	}
	readChat(t, files).Want(t, "prompt: Go.", "delegate: Dig", "child spawn: Dig", "child command: dig", "background", "message: Started.", "end: none")
}

func TestACopyFromAnotherMachineHasTheFolderOfItsCalls(t *testing.T) {
	home := clienttest.Files{"copy.jsonl": promptLine("", "Go.") +
		callLine("Read", `{"path":"c:\\barn\\app\\notes.md"}`) + callLine("Write", `{"path":"c:\\barn\\app\\src\\a.go"}`)}.Home(t)
	if found := cursor.New(home).Recognize(t.Context(), filepath.Join(home.Dir, "copy.jsonl")); len(found) != 1 || found[0].Dir != "C:/barn/app" {
		t.Errorf("found %+v", found)
	}
}

func TestASlugIsOnlyAHint(t *testing.T) {
	home := clienttest.Files{
		".cursor/projects/srv-my-app/agent-transcripts/dashed.jsonl":    callLine("Read", `{"path":"/srv/my-app/a.go"}`),
		".cursor/projects/srv-my-app/agent-transcripts/nested.jsonl":    callLine("Read", `{"path":"/srv/my/app/a.go"}`),
		".cursor/projects/srv-my-app-2/agent-transcripts/silent.jsonl":  promptLine("", "Hi."),
		".cursor/projects/c-Users-me-app/agent-transcripts/drive.jsonl": callLine("Read", `{"path":"c:\\Users\\me\\app\\a.go"}`),
	}.Home(t)
	for root, want := range map[string]string{"/srv/my-app": "dashed", "/srv/my/app/inner": "nested", `C:\Users\me\app`: "drive"} {
		sessions := cursor.New(home).Find(t.Context(), history.Scope{Roots: []string{root}}).Sessions
		if len(sessions) != 1 || sessions[0].ID != want {
			t.Errorf("in %s: got %+v, want %s", root, sessions, want)
		}
	}
}

func TestASlugWithoutCallsIsLookedUpOnDisk(t *testing.T) {
	project := filepath.Join(t.TempDir(), "my.app", "web_ui")
	if err := os.MkdirAll(project, 0o700); err != nil {
		t.Fatal(err)
	}
	slug := regexp.MustCompile(`^-`).ReplaceAllString(regexp.MustCompile(`[^a-zA-Z0-9]+`).ReplaceAllString(project, "-"), "")
	home := clienttest.Files{".cursor/projects/" + slug + "/agent-transcripts/chat.jsonl": promptLine("", "Hi.")}.Home(t)
	if dir := clienttest.Only(t, cursor.New(home), "chat").Dir; dir != files.CleanPath(project) {
		t.Errorf("Dir = %q, want %q", dir, project)
	}
}

func TestTheTodosOfAPlanAreChangedByID(t *testing.T) {
	readChat(t, clienttest.Files{transcriptFile: promptLine("", "Go.") +
		callLine("CreatePlan", `{"todos":[{"id":"a","content":"Dig"}]}`) +
		callLine("TodoWrite", `{"merge":true,"todos":[{"id":"a","status":"in_progress"}]}`),
	}).Want(t, "prompt: Go.", "question: Approve the proposed plan?", "ended", "plan: Dig [pending]", "item a: [in_progress]")
}

func TestAPromptFromBeforeTheTagsIsKept(t *testing.T) {
	readChat(t, clienttest.Files{transcriptFile: textLine("user", "Dig.") + promptLine("", "Fill.")}).Want(t, "prompt: Dig.", "prompt: Fill.")
}
