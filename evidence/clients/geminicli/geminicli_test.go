package geminicli_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/geminicli"
	"mcp-recover/evidence/history"
)

const (
	project  = ".gemini/tmp/orchard/"
	chatFile = project + "chats/session-2025-03-01T08-00-abcd1234.jsonl"
	header   = `{"sessionId":"abcd1234-1","projectHash":"0f","kind":"main"}`
	restart  = `{"$set":{"sessionId":"abcd1234-1"}}`
	planFile = "/home/u/.gemini/tmp/orchard/abcd1234-1/plans/frost.md"
)

func message(id, kind, rest string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2025-03-01T08:00:00Z","type":%q,%s}`, id, kind, rest)
}

func parts(text string) string         { return fmt.Sprintf(`"content":[{"text":%q}]`, text) }
func user(id, text string) string      { return message(id, "user", parts(text)) }
func synthetic(id, text string) string { return message(id, "gemini", parts(text)) }
func note(id, kind, text string) string {
	return message(id, kind, fmt.Sprintf(`"content":%q`, text))
}
func reply(id, text string) string { return note(id, "gemini", text) }

func call(id, name, args, status, output string) string {
	return message(id, "gemini", fmt.Sprintf(`"content":"","toolCalls":[{"id":%q,"name":%q,"args":%s,"status":%q,"result":[{"functionResponse":{"response":{"output":%q}}}]}]`,
		id, name, args, status, output))
}

func shell(status, output string) string {
	return call("sh", "run_shell_command", `{"command":"make"}`, status, output)
}

func lines(records ...string) string { return strings.Join(records, "\n") + "\n" }

func read(t *testing.T, files clienttest.Files) (history.Session, clienttest.Reading) {
	t.Helper()
	files[project+".project_root"] = clienttest.Dir
	source := geminicli.New(files.Home(t))
	session := clienttest.Only(t, source, "abcd")
	r := clienttest.Read(t, source, session)
	r.WantWellFormed(t)
	return session, r
}

func TestTranslation(t *testing.T) {
	compacted := []string{
		user("1", "Goal"), reply("2", "Done."), user("3", "More"), reply("4", "Also done."), restart,
		user("5", "<state_snapshot>So far</state_snapshot>"), synthetic("6", "Got it. Thanks for the additional context!"),
		user("7", "More"), synthetic("8", "Also done."), `{"$patch":{"removeIds":["1","2","3","4"]}}`,
	}
	const beforeCompaction = "prompt: Goal|message: Done.|end: none|prompt: More|message: Also done.|end: none|compaction: So far"
	for name, test := range map[string]struct {
		records []string
		want    string
	}{
		"compaction keeps the past and drops the copies": {compacted, beforeCompaction},
		"a prompt repeated after a compaction is new":    {append(compacted[:10:10], user("9", "More")), beforeCompaction + "|prompt: More"},
		"a rewind names a copy":                          {append(compacted[:10:10], `{"$rewindTo":"7"}`), beforeCompaction + "|rewind: More"},
		"a replaced list": {
			[]string{user("1", "Goal"), reply("2", "Done."), `{"$set":{"messages":[` + user("1", "Goal") + "," + user("8", "Goal") + "," + synthetic("9", "Done.") + `]}}`},
			"prompt: Goal|message: Done.|end: none",
		},
		"the user rewinds": {
			[]string{user("1", "Goal"), reply("2", "Done."), user("3", "Oops"), reply("4", "Hm."), `{"$rewindTo":"3"}`, user("5", "Better")},
			"prompt: Goal|message: Done.|end: none|prompt: Oops|message: Hm.|end: none|rewind: Oops|prompt: Better",
		},
		"the client takes back a cancelled turn": {
			[]string{user("1", "Goal"), shell("success", "Output: ok"), note("2", "info", "Request cancelled."), `{"$rewindTo":"1"}`},
			"prompt: Goal|command: make|succeeded|end: user_interrupt",
		},
		"a message rewritten after later ones": {
			[]string{shell("scheduled", ""), shell("cancelled", "[Operation Cancelled]"), note("1", "info", "Request cancelled."), shell("cancelled", "again")},
			"command: make|cut off|end: user_interrupt",
		},
		"injected text": {
			[]string{
				user("1", "Please continue."), user("2", "System: Potential loop detected."), user("3", "I ran the following shell command: ls"),
				synthetic("4", "[The previous response was interrupted before it completed.]"), note("5", "error", "MCP server is down"),
				message("6", "user", `"content":[{"text":"See @a.go"},{"text":"<hook_context>x</hook_context>"},{"text":"\n--- Content from referenced files ---"},{"text":"package a"}]`),
				user("7", "User steering update:\n<user_input>\nUse tabs\n</user_input>\nInternal instruction"),
			},
			"prompt: See @a.go|queued: Use tabs",
		},
		"context overflow": {[]string{note("1", "error", "[API Error: The input token count (9) exceeds the maximum]")}, "end: context_overflow"},
		"server error":     {[]string{note("1", "error", "[API Error: 500]")}, "end: api_error"},
		"plan mode": {
			[]string{
				call("1", "write_file", `{"file_path":"`+planFile+`","content":"1. Dig"}`, "success", ""),
				call("2", "exit_plan_mode", `{}`, "success", "Plan rejected. User feedback: Deeper\n\nThe plan is stored at: x"),
				call("3", "replace", `{"file_path":"`+planFile+`","old_string":"Dig","new_string":"Dig deep"}`, "success", ""),
				call("4", "exit_plan_mode", `{}`, "success", "Plan approved."),
			},
			"proposal: 1. Dig|question: Approve the proposed plan?|succeeded|answered: Deeper|" +
				"proposal: 1. Dig deep|question: Approve the proposed plan?|succeeded|accepted: (approved the plan)",
		},
		"task tracker": {
			[]string{
				call("1", "tracker_create_task", `{"title":"Dig"}`, "success", "Created task a1: Dig"),
				call("2", "tracker_update_task", `{"id":"a1","status":"closed"}`, "success", ""),
			},
			"item a1: Dig [pending]|item a1: [done]",
		},
		"a question": {
			[]string{call("1", "ask_user", `{"questions":[{"question":"Unit?","options":[{"label":"C"},{"label":"F"}]}]}`, "success", `{"answers":{"0":"C"}}`)},
			"question: Unit? (C / F)|succeeded|answered: Unit? → C",
		},
		"only an image": {[]string{message("1", "user", `"content":[{"inlineData":{"mimeType":"image/png"}}]`)}, "prompt: (an image)"},
		"a subagent out of turns": {
			[]string{call("1", "invoke_agent", `{"prompt":"Dig"}`, "success", "Subagent 'a' finished.\nTermination Reason: MAX_TURNS\nResult:\nNone.")},
			"delegate: Dig|cut off",
		},
		"a failed edit": {[]string{call("1", "replace", `{"file_path":"a"}`, "error", "no match")}, "edit: modify a (→)|failed 1"},
		"a denied call": {[]string{shell("cancelled", "[Operation Cancelled] Reason: User denied execution.")}, "command: make|refused|end: user_interrupt"},
	} {
		t.Run(name, func(t *testing.T) {
			_, r := read(t, clienttest.Files{chatFile: lines(header) + lines(test.records...)})
			r.Want(t, strings.Split(test.want, "|")...)
		})
	}
}

func TestExitStatusIsReadFromText(t *testing.T) {
	const older = "Command: make\nDirectory: (root)\nOutput: ok\nError: (none)\nExit Code: %d\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 4"
	for output, want := range map[string]string{
		"Output: Exit Code: 3\nok\nProcess Group PGID: 4":      "succeeded",
		"Output: no\nExit Code: 2\nProcess Group PGID: 4":      "failed 2",
		"Output: (empty)\nSignal: 9\nProcess Group PGID: 4":    "cut off",
		"Command was automatically cancelled because it hung.": "cut off",
		"Command moved to background (PID: 4).":                "background",
		"The build went well, on the whole.":                   "ended",
		fmt.Sprintf(older, 0):                                  "succeeded",
		fmt.Sprintf(older, 7):                                  "failed 7",
	} {
		_, r := read(t, clienttest.Files{chatFile: lines(header, shell("success", output))})
		r.Want(t, "command: make", want)
	}
}

func TestAnUnfinishedChildIsLinkedByItsBrief(t *testing.T) {
	_, r := read(t, clienttest.Files{
		chatFile:                               lines(header, call("c1", "invoke_agent", `{"prompt":"Dig"}`, "scheduled", "")),
		project + "chats/abcd1234-1/kid.jsonl": lines(header, user("1", "Dig"), call("2", "complete_task", `{"result":{"response":"Dug."}}`, "success", "")),
	})
	r.Want(t, "delegate: Dig", "child spawn: Dig", "child other:", "child succeeded", "child message: Dug.", "child end: none")
	if spawn := r.Events[2]; spawn.ID != "c1" || spawn.Child != "kid" {
		t.Errorf("spawn = %+v", spawn)
	}
}

func TestASlashCommandKeepsWhatWasTyped(t *testing.T) {
	_, r := read(t, clienttest.Files{chatFile: lines(header, message("1", "user", parts("Prune every tree.")+`,"displayContent":[{"text":"/prune"}]`))})
	if prompt := r.Events[1]; prompt.Text != "/prune" || prompt.Body != "Prune every tree." {
		t.Errorf("prompt = %+v", prompt)
	}
}

func TestASubagentsReportIsUnwrapped(t *testing.T) {
	const output = "Subagent 'a' finished.\nTermination Reason: GOAL\nResult:\n{\"response\": \"Dug.\"}"
	_, r := read(t, clienttest.Files{chatFile: lines(header, call("1", "invoke_agent", `{"prompt":"Dig"}`, "success", output))})
	if result := r.Events[2]; result.Printed() != "Dug." {
		t.Errorf("the report is %q", result.Printed())
	}
}

func TestASessionIsDatedByItsRecords(t *testing.T) {
	later := strings.Replace(user("2", "More"), "T08", "T09", 1)
	session, _ := read(t, clienttest.Files{chatFile: lines(header, reply("1", "Done."), later, reply("1", "Done."))})
	if want := time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC); !session.Modified.Equal(want) {
		t.Errorf("Modified = %v", session.Modified)
	}
}

func whole(kind string, messages ...string) string {
	return fmt.Sprintf("{\n  \"sessionId\": \"abcd1234-1\",\n  \"projectHash\": \"0f\",\n  \"messages\": [\n%s\n],\n  \"kind\": %q\n}", strings.Join(messages, ",\n"), kind)
}

func TestFilesOfOneIDAreMerged(t *testing.T) {
	goal, done := note("1", "user", "Goal"), reply("2", "Done.")
	session, r := read(t, clienttest.Files{
		strings.TrimSuffix(chatFile, "l"): whole("main", goal, done),
		chatFile:                          lines(header, goal, done, user("3", "More")),
		project + "chats/session-2025-03-02T09-00-abcd1234.jsonl": lines(header),
		project + "chats/session-2025-03-01T08-05-abcd1234.json":  whole("subagent", user("9", "Dig"+strings.Repeat(" ", 5000))),
	})
	r.Want(t, "prompt: Goal", "message: Done.", "end: none", "prompt: More", "child spawn: Dig")
	if filepath.Base(session.Path) != filepath.Base(chatFile) {
		t.Errorf("the transcript is %s", session.Path)
	}
}

func TestOlderLayoutIsFoundByItsHashAndReadUpToDamage(t *testing.T) {
	dir := filepath.FromSlash(clienttest.Dir)
	content := whole("main", note("1", "user", "Goal"), reply("2", "Done, and this is cut."))
	name := fmt.Sprintf(".gemini/tmp/%x/chats/session-2025-03-01T08-00-abcd1234.json", sha256.Sum256([]byte(dir)))
	source := geminicli.New(clienttest.Files{name: content[:len(content)-30]}.Home(t))
	sessions := source.Find(t.Context(), history.Scope{Roots: []string{filepath.Join(dir, "rows")}}).Sessions
	if len(sessions) != 1 || sessions[0].Dir != dir {
		t.Fatalf("sessions = %+v", sessions)
	}
	r := clienttest.Read(t, source, sessions[0])
	if r.Want(t, "prompt: Goal"); len(r.Problems) != 1 {
		t.Errorf("problems = %v", r.Problems)
	}
}

func TestAFolderNameIsOnlyAHint(t *testing.T) {
	source := geminicli.New(clienttest.Files{chatFile: lines(header), project + ".project_root": "/opt/orchard"}.Home(t))
	if listing := source.Find(t.Context(), history.Scope{Roots: []string{clienttest.Dir}}); len(listing.Sessions) > 0 {
		t.Errorf("listing = %+v", listing)
	}
}

func TestAnExpiredSessionKeepsItsPrompts(t *testing.T) {
	session, r := read(t, clienttest.Files{project + "logs.json": `[
		{"sessionId":"abcd1234-1","message":"Goal","timestamp":"2025-03-01T08:00:00Z"},
		{"sessionId":"abcd1234-1","message":"/quit"}, {"sessionId":"other","message":"Else"}]`})
	if r.Want(t, "prompt: Goal"); !session.Expired || session.Resume != nil {
		t.Errorf("session = %+v", session)
	}
}

// dated is a chat in the older layout that has no kind, and was in use between two minutes.
func dated(from, to int, messages ...string) string {
	return fmt.Sprintf(`{"sessionId":"abcd1234-1","projectHash":"0f","startTime":"2025-03-01T08:%02d:00Z","lastUpdated":"2025-03-01T08:%02d:00Z","messages":[%s],"summary":"Frost"}`,
		from, to, strings.Join(messages, ","))
}

func TestASecondFileOfOneID(t *testing.T) {
	const parent = "prompt: Goal|delegate: Dig|succeeded|"
	for name, test := range map[string]struct{ second, want string }{
		"a brief with an objective": {dated(20, 21, note("3", "user", "Look into <objective>Dig</objective>"), note("4", "user", "Stop now.")), "child spawn: Dig"},
		"begun during its parent":   {dated(5, 21, note("3", "user", "Dig")), "child spawn: Dig"},
		"the user going on":         {dated(20, 21, note("3", "user", "More")), "prompt: More"},
	} {
		t.Run(name, func(t *testing.T) {
			session, r := read(t, clienttest.Files{
				strings.TrimSuffix(chatFile, "l"):                        dated(0, 9, note("1", "user", "Goal"), call("2", "delegate_to_agent", `{"objective":"Dig"}`, "success", "")),
				project + "chats/session-2025-03-01T08-05-abcd1234.json": test.second,
			})
			if r.Want(t, strings.Split(parent+test.want, "|")...); session.Title != "Frost" {
				t.Errorf("Title = %q", session.Title)
			}
		})
	}
}

func TestTheOlderLayout(t *testing.T) {
	billed := func(text string, tokens int) string {
		return message("2", "gemini", fmt.Sprintf(`"content":%q,"tokens":{"output":%d}`, text, tokens))
	}
	for want, messages := range map[string][]string{
		"message: Now the tests.|end: unknown": {billed("Now the tests.", 40)},
		"message: 完了しました。|end: none":           {billed("完了しました。", 8)},
		"prompt: /init|prompt: Next":           {note("1", "info", "Empty GEMINI.md created."), note("2", "user", "Describe it."), note("3", "user", "Next")},
	} {
		_, r := read(t, clienttest.Files{strings.TrimSuffix(chatFile, "l"): dated(0, 1, messages...)})
		r.Want(t, strings.Split(want, "|")...)
	}
}

func TestAChatFromAnotherMachineFindsItsFolder(t *testing.T) {
	const dir = `C:\code\orchard`
	edit := message("1", "gemini", `"toolCalls":[{"args":{"file_path":"rows/a.go"},"resultDisplay":{"filePath":"C:\\code\\orchard\\rows\\a.go"}}]`)
	for hash, want := range map[string]string{fmt.Sprintf("%x", sha256.Sum256([]byte(dir))): dir, "0f": "C:/code/orchard"} {
		home := clienttest.Files{"copy": strings.Replace(dated(0, 1, edit), "0f", hash, 1)}.Home(t)
		if found := geminicli.New(home).Recognize(t.Context(), filepath.Join(home.Dir, "copy")); len(found) != 1 || found[0].Dir != want {
			t.Errorf("found %+v, want it in %s", found, want)
		}
	}
}

func TestTheSummaryIsTheTitle(t *testing.T) {
	session, _ := read(t, clienttest.Files{chatFile: lines(header, `{"$set":{"summary":"Frost"}}`, call("1", "update_topic", `{"summary":"No"}`, "success", ""))})
	if session.Title != "Frost" {
		t.Errorf("Title = %q", session.Title)
	}
}
