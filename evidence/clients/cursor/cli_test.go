package cursor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cursor"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
)

const (
	cliFolder   = ".config/cursor/chats/0f/chat/"
	storeTables = "CREATE TABLE blobs (id TEXT PRIMARY KEY ON CONFLICT REPLACE, data BLOB); CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);"
)

// storeFiles stores a chat of the CLI. rootFields are further arguments of protobuf, after a comma.
func storeFiles(rootFields string, messages ...string) clienttest.Files {
	var script, references strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&script, "INSERT INTO blobs VALUES (lower(hex(sha256('%[1]s'))), '%[1]s');\n", message)
		fmt.Fprintf(&references, "1, sha256('%s'), ", message)
	}
	fmt.Fprintf(&script, "INSERT INTO blobs VALUES ('root', protobuf(%s 9, 'file:///srv/orchard' %s));", references.String(), rootFields)
	script.WriteString(`INSERT INTO meta VALUES ('0', hex('{"agentId":"chat","latestRootBlobId":"root"}'));`)
	return clienttest.Files{cliFolder + "store.db.sql": storeTables + script.String()}
}

const goMessage = `{"role":"user","content":"<user_query>Go.</user_query>"}`

func callMessage(name, arguments string) string {
	return fmt.Sprintf(`{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":%q,"args":%s}]}`, name, arguments)
}

func resultMessage(told, details string) string {
	return fmt.Sprintf(`{"role":"tool","content":[{"toolCallId":"c","result":%q}],"providerOptions":{"cursor":{"highLevelToolCallResult":%s}}}`, told, details)
}

func TestHowACallOfTheCLIEnded(t *testing.T) {
	shell := callMessage("Shell", `{"command":"make"}`)
	write := callMessage("Write", `{"path":"a","contents":"b"}`)
	question := callMessage("AskQuestion", `{"questions":[{"id":"q","prompt":"Now?","options":[{"id":"y","label":"Yes"}]}]}`)
	for _, test := range []struct{ call, told, details, want string }{
		{shell, "Exit code: 0\n\nfine", `null`, "succeeded"},
		{shell, "Exit code: 3\n\nbad", `{"isError":false}`, "failed 3"},
		{shell, "fine", `null`, "ended"},
		{shell, "fine", `{"output":{"success":{}}}`, "succeeded"},
		{shell, "bad", `{"output":{"failure":{"exitCode":4}}}`, "failed 4"},
		{shell, "Exit code: 130", `{"output":{"failure":{"aborted":true}}}`, "cut off"},
		{shell, "", `{"output":{"timeout":{}}}`, "cut off"},
		{shell, "started", `{"output":{"success":{"shellId":7}}}`, "background"},
		{shell, "", `{"output":{"rejected":{"reason":"User rejected the command"}}}`, "refused"},
		{shell, "", `{"output":{"rejected":{"reason":"use ninja"}}}`, "refused|answered: use ninja"},
		{write, "Error: no such folder", `null`, "failed 1"},
		{write, "no", `{"isError":true}`, "failed 1"},
		{question, "", `{"output":{"success":{"answers":[{"questionId":"q","selectedOptionIds":["y"]}]}}}`, "succeeded|answered: Now? → Yes"},
	} {
		lines := readChat(t, storeFiles("", goMessage, test.call, resultMessage(test.told, test.details))).Lines()
		if got := strings.Join(lines[2:], "|"); got != test.want {
			t.Errorf("%q with %s gave %q, want %q", test.told, test.details, got, test.want)
		}
	}
}

func TestTheRootsTodosServeWhereNoCallIsLeft(t *testing.T) {
	r := readChat(t, storeFiles(", 3, protobuf(1, 'a', 2, 'Dig', 3, 3), 3, protobuf(1, 'b', 2, 'Fill', 3, 4), 21, protobuf(2, 'frost'), 1, sha256('lost')", goMessage))
	r.Want(t, "prompt: Go.", "plan: Dig [done], Fill [removed]")
	if r.Events[1].Git.Branch != "frost" || len(r.Problems) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestOnlyTheLastMessageIsDated(t *testing.T) {
	const stamped = `{"role":"user","content":"<timestamp>Saturday, Mar 1, 2025, 3:01 AM (UTC-5)</timestamp><user_query>Go.</user_query>"}`
	files := storeFiles("", stamped, callMessage("Shell", `{"command":"make"}`), resultMessage("Exit code: 0", "null"))
	files[cliFolder+"meta.json"] = `{"cwd":"/srv/orchard","updatedAtMs":1740819600000}`
	var times []string
	for _, event := range readChat(t, files).Events[1:] {
		times = append(times, event.At.UTC().Format(time.TimeOnly))
	}
	if want := []string{"08:01:00", "00:00:00", "09:00:00"}; !slices.Equal(times, want) {
		t.Errorf("got %q, want %q", times, want)
	}
}

func TestWhichProcessMayHaveAChat(t *testing.T) {
	written := time.Date(2025, 3, 1, 8, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		file    string
		process history.Process
		want    history.State
	}{
		{"store.db", history.Process{Name: "node", Args: []string{"/bin/agent", "/share/cursor-agent/index.js"}}, history.RunsInFolder},
		{"store.db", history.Process{Name: "agent", Args: []string{"/opt/metrics/agent"}}, history.Gone},
		{"store.db", history.Process{Name: "Cursor.exe"}, history.Gone},
		{"state.vscdb", history.Process{Name: "Cursor Helper (Plugin)", Depth: 1}, history.RunsInFolder},
		{"state.vscdb", history.Process{Name: "cursor", Started: written.Add(time.Hour)}, history.Gone},
		{"state.vscdb", history.Process{Name: "cursor-agent"}, history.Gone},
		{"chat.jsonl", history.Process{Name: "cursor"}, history.RunsInFolder},
	} {
		session := history.Session{Path: test.file, Dir: clienttest.Dir, Modified: written}
		got := cursor.New(history.Home{}).Presence(session, clienttest.Machine{Running: []history.Process{test.process}})
		if got.State != test.want {
			t.Errorf("%s with %+v: got %+v, want state %d", test.file, test.process, got, test.want)
		}
	}
}

func TestTheVariableNamesOnlyCursorsCaller(t *testing.T) {
	source := cursor.New(history.Home{Env: host.Env{Vars: []string{"CURSOR_CONVERSATION_ID=chat"}}})
	if own, other := source.Identify(history.Caller{}, nil), source.Identify(history.Caller{Client: "codex"}, nil); own != "chat" || other != "" {
		t.Errorf("got %q and %q", own, other)
	}
}
