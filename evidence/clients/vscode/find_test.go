package vscode_test

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/vscode"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
)

func TestEveryLayoutIsSearched(t *testing.T) {
	content := chat(request("Go.", running, `{"value":"Hi.","baseUri":{"scheme":"file","path":"/srv/orchard/"}}`))
	for _, folder := range []string{
		".config/VSCodium/User/workspaceStorage/w/chatSessions",
		".config/Code/User/globalStorage/emptyWindowChatSessions",
		"Library/Application Support/Code/User/workspaceStorage/w/chatSessions",
		"AppData/Roaming/Code - OSS/User/workspaceStorage/w/chatSessions",
		".local/share/code-server/User/workspaceStorage/w/chatSessions",
	} {
		home := clienttest.Files{folder + "/chat.json": content}.Home(t)
		home.Foreign = true
		for root, want := range map[string]int{clienttest.Dir: 1, clienttest.OtherDir: 0} {
			if listing := vscode.New(home).Find(t.Context(), history.Scope{Roots: []string{root}}); len(listing.Sessions) != want {
				t.Errorf("%s, for %s: %+v", folder, root, listing)
			}
		}
	}
}

func TestVariablesAddPlaces(t *testing.T) {
	for variable, folder := range map[string]string{"APPDATA": "Code", "XDG_DATA_HOME": "code-server", "VSCODE_PORTABLE": "user-data"} {
		moved := clienttest.Files{folder + "/User/workspaceStorage/w/chatSessions/chat.json": chat(request("Go.", running))}.Home(t)
		home := history.Home{Dir: t.TempDir(), Env: host.Env{Vars: []string{variable + "=" + moved.Dir}}}
		read(t, home).Want(t, "prompt: Go.")
	}
}

func TestOfTwoFilesTheNewerIsReadUnlessItIsUnused(t *testing.T) {
	const log = window + "chatSessions/chat.jsonl"
	for newer, want := range map[string]string{
		`{"kind":0,"v":` + chat(request("New.", running)) + "}\n": "prompt: New.",
		`{"kind":0,"v":` + chat() + "}\n":                         "prompt: Old.",
		"":                                                        "prompt: Old.",
	} {
		files := filesOf(chat(request("Old.", running)))
		files[log] = newer
		home := files.Home(t)
		touchChat(t, home, start)
		read(t, home).Want(t, want)
	}
}

func TestRemoteWindows(t *testing.T) {
	edit := func(folder string) string {
		return chat(request("Go.", running, `{"kind":"textEditGroup","uri":{"scheme":"vscode-remote","authority":"x","path":"`+folder+`/a.go"}}`))
	}
	container := "dev-container%2B" + hex.EncodeToString([]byte(`{"hostPath":"/srv/orchard"}`))
	for _, test := range []struct {
		remote, folder string
		unreachable    int
	}{
		{"ssh-remote%2Bbarn", "/srv/orchard", 1},
		{container, "/workspaces/orchard", 0},
	} {
		files := filesOf(edit(test.folder))
		files[window+"workspace.json"] = fmt.Sprintf(`{"folder":"vscode-remote://%s%s"}`, test.remote, test.folder)
		r := read(t, files.Home(t))
		r.Want(t, "prompt: Go.", "edit: modify a.go (→)", "succeeded")
		if r.Events[0].Dir != clienttest.Dir || len(r.Inaccessible) != test.unreachable {
			t.Errorf("%s: got %+v", test.remote, r)
		}
	}
}

func TestAHooksTranscriptAndAnExportAreRecognized(t *testing.T) {
	files := filesOf(chat(request("Go.", running)))
	files[secondLog] = logged(1, "session.start", "")
	files["my chat.json"] = files[chatFile]
	home := files.Home(t)
	for name, want := range map[string]string{secondLog: "chat", "my chat.json": "exported"} {
		source := vscode.New(home)
		found := source.Recognize(t.Context(), filepath.Join(home.Dir, name))
		if len(found) != 1 || found[0].ID != want {
			t.Fatalf("%s gave %+v", name, found)
		}
		clienttest.Read(t, source, found[0]).Want(t, "prompt: Go.")
	}
}

func TestAWindowsLockOutranksOtherProcesses(t *testing.T) {
	for _, test := range []struct {
		lock    string
		process history.Process
		want    history.State
	}{
		{`{"pid":7}`, history.Process{PID: 7, Name: "node", Depth: 1}, history.RunsInFolder},
		{`{"pid":7}`, history.Process{PID: 7, Name: "node", Started: start.Add(time.Hour)}, history.Gone},
		{`{"pid":7}`, history.Process{PID: 8, Name: "code"}, history.Gone},
		{"", history.Process{PID: 8, Name: "Code.exe"}, history.RunsInFolder},
		{"", history.Process{PID: 8, Name: "codex"}, history.Gone},
	} {
		files := filesOf(chat(request("Go.", running)))
		files[window+"vscode.lock"] = test.lock
		home := files.Home(t)
		touchChat(t, home, start)
		source := vscode.New(home)
		if got := source.Presence(clienttest.Only(t, source, "chat"), clienttest.Machine{Running: []history.Process{test.process}}); got.State != test.want {
			t.Errorf("%s with %+v: got %+v, want state %d", test.lock, test.process, got, test.want)
		}
	}
}

func TestTheCallerIsNamedByItsRequest(t *testing.T) {
	for given, want := range map[string]string{"1a-2b": "1a-2b", "../x": ""} {
		caller := history.Caller{Meta: map[string]string{"vscode.conversationId": given}}
		if got := vscode.New(history.Home{}).Identify(caller, nil); got != want {
			t.Errorf("%q gave %q", given, got)
		}
	}
}

func TestNoTokenReachesAnyOutput(t *testing.T) {
	token := "gho_" + strings.Repeat("planted", 5)
	files := filesOf(`{"inputState":{"selectedModel":{"metadata":{"auth":"` + token + `"}}},` + chat(request("Go.", running))[1:])
	files[window+"state.vscdb.sql"] = "CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES ('secret://github', '" + token + "');"
	home := files.Home(t)
	seen := fmt.Sprintf("%+v %+v", vscode.New(home).Find(t.Context(), history.Scope{}), read(t, home))
	if strings.Contains(seen, "planted") || !strings.Contains(seen, "Go.") {
		t.Errorf("saw %s", seen)
	}
}

func TestTheRemoteSideHasOnlyTheSecondLog(t *testing.T) {
	const log = ".vscode-server/data/User/workspaceStorage/w/GitHub.copilot-chat/transcripts/chat.jsonl"
	files := clienttest.Files{log: logged(0, "session.start", `"vscodeVersion":"1.139.1"`) + logged(1, "user.message", `"content":"Go."`) +
		loggedCall(2, "a", "read_file", `{"filePath":"/srv/orchard/rows/a.go"}`) + loggedEnd(3, "a") +
		loggedCall(4, "b", "create_file", `{"filePath":"/srv/orchard/b","content":"1"}`) + loggedEnd(5, "b") +
		loggedCall(6, "c", "run_in_terminal", `{"command":"make","isBackground":true}`) + loggedEnd(7, "c") +
		logged(8, "user.message", `"content":"[Terminal t notification: command completed with exit code 2.]"`)}
	files["copy.jsonl"] = files[log]
	files[strings.Replace(log, "chat.jsonl", "talk.jsonl", 1)] = logged(1, "user.message", `"content":"Hello."`) // it names no folder
	home := files.Home(t)
	source := vscode.New(home)
	sessions := source.Find(t.Context(), history.Scope{Roots: []string{clienttest.Dir}}).Sessions
	sessions = append(sessions, source.Recognize(t.Context(), filepath.Join(home.Dir, "copy.jsonl"))...)
	if len(sessions) != 3 || sessions[1].ID != "talk" || sessions[2].Dir != clienttest.Dir {
		t.Fatalf("sessions = %+v", sessions)
	}
	for _, session := range []history.Session{sessions[0], sessions[2]} {
		clienttest.Read(t, source, session).Want(t, "prompt: Go.", "other: /srv/orchard/rows/a.go", "ended",
			"edit: write b (→1)", "ended write b (→1)", "command: make", "background", "failed 2")
	}
}

func TestTheLatestTitleCounts(t *testing.T) {
	first := `{"kind":0,"v":{"customTitle":"Frost",` + chat(request("Go.", running))[1:] + "}\n"
	const index = `CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES ('chat.ChatSessionStore.index', '{"entries":{"chat":{"title":"Listed"}}}');`
	for want, files := range map[string]clienttest.Files{
		"Frost":   {chatFile + "l": first},
		"Renamed": {chatFile + "l": first + `{"kind":1,"k":["customTitle"],"v":"Renamed"}` + "\n"},
		"Listed":  {chatFile + "l": first, window + "state.vscdb.sql": index},
	} {
		if got := clienttest.Only(t, vscode.New(files.Home(t)), "chat").Title; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
