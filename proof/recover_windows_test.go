//go:build proof

package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func TestARecoveryHasTheFactsOfDiskAndGit(t *testing.T) {
	m := newMachine(t)
	session := m.Claude("s1", m.Project)
	session.Work()
	session.Create(`docs\units.md`, "Heights are in metres.\n")
	session.Create(`docs\gone.md`, "This will be removed.\n")
	session.HitLimit()
	session.Save()
	m.Git("add", "docs/units.md")
	m.Git("commit", "-qm", "Describe the unit")
	m.Must(os.Remove(m.Path(`docs\gone.md`)))
	m.Write("README.md", "# almanac, by someone else\n")

	result, text := m.recovery()
	want(m, "the workspace", result.Source.Workspace, m.Project)
	want(m, "the transcript", result.Source.Transcript, session.File)
	want(m, "the goal", result.Past.Goal.Text, fixture.Goal)
	want(m, "the interruption", result.Present.Interruption.Kind, schemas.CauseUsageLimit)
	m.wantText(text, `"path":"tide.go","state":"uncommitted"`, `"path":"docs/units.md","state":"committed"`, `"path":"docs/gone.md","state":"missing"`,
		`"command":"go test ./...","outcome":"failed","stale":true`, `"branch":"main"`, m.Git("rev-parse", "--short=7", "HEAD"), `"other_changes":["README.md"]`)
}

func TestOtherSpellingsOfTheProjectAreTheProject(t *testing.T) {
	m := newMachine(t)
	session := m.Claude("s1", strings.ToLower(m.Project))
	session.Prompt(fixture.Goal)
	gitBash := "/" + strings.ToLower(m.Project[:1]) + filepath.ToSlash(m.Project[2:])
	session.Run(`cd "`+gitBash+`" && echo metres > units.txt`, 0, "")
	m.Write("units.txt", "metres\n")
	session.HitLimit()
	session.Save()
	_, text := m.recovery()
	m.wantText(text, `"path":"units.txt","state":"uncommitted"`)
}

func TestPowerShellChecksAndEditsAreSeen(t *testing.T) {
	m := newMachine(t)
	session := m.Codex("s1", m.Project, "")
	run := func(command string, exit int, output string) {
		complete := session.Script("text(await tools.exec_command({cmd: " + fixture.Quote(command) + "}))")
		session.Item("CommandExecution", fmt.Sprintf(`"command":[%s,"-Command",%s],"exit_code":%d,"aggregated_output":%s`,
			fixture.Quote(`C:\Program Files\PowerShell\7\pwsh.exe`), fixture.Quote(command), exit, fixture.Quote(output)))
		complete(output)
	}
	session.Prompt(fixture.Goal)
	m.Write(`docs\units.md`, "metres\r\n")
	run(`Set-Content -Path .\docs\units.md -Value 'metres'`, 0, "")
	run(`$env:CGO_ENABLED = '0'; go test ./... 2>&1 | Select-Object -Last 20`, 0, "--- FAIL: TestHeight (0.00s)\r\n    tide_test.go:9: got 40, want 4\r\nFAIL\r\n")
	session.HitLimit()
	session.Save()
	_, text := m.recovery()
	m.wantText(text, `"path":"docs/units.md","state":"uncommitted"`, `"outcome":"failed"`, "got 40, want 4")
}

func TestAStoreInSQLiteIsRead(t *testing.T) {
	m := newMachine(t)
	files := clienttest.Load(t, "../evidence/clients/opencode/testdata/story.txtar")
	for name, script := range files {
		files[name] = strings.ReplaceAll(script, clienttest.Dir, filepath.ToSlash(m.Project))
	}
	files.Write(t, m.Home)
	store := filepath.Join(m.Home, ".local")
	before := fmt.Sprint(clienttest.Snapshot(t, store))
	result, text := m.recovery()
	want(m, "the client", result.Source.Client, schemas.ClientOpenCode)
	want(m, "the session", result.Source.SessionID, "ses_1a1a")
	m.wantText(text, "Add a frost warning.")
	want(m, "the store after reading", fmt.Sprint(clienttest.Snapshot(t, store)), before)
}

// wantConversation checks how the session's client is judged, and what follows from that.
func (m *machine) wantConversation(status schemas.Live, mode schemas.Mode) {
	m.Helper()
	result, text := m.recovery()
	if result.Liveness.Conversation.Status != status || result.Mode != mode {
		m.Errorf("want %s and %s: %s", status, mode, text)
	}
}

func TestClaudeCodeIsLiveUntilItsProcessEnds(t *testing.T) {
	m := newMachine(t)
	session := m.Claude("s1", m.Project)
	session.Work()
	session.Save()
	pid, end := m.launch("claude.exe")
	pidFile := func(started time.Time) {
		m.Write(filepath.Join(m.Home, ".claude", "sessions", "s1.json"),
			fmt.Sprintf(`{"pid":%d,"sessionId":"s1","status":"busy","startedAt":%d}`, pid, started.UnixMilli()))
	}
	pidFile(time.Now())
	m.wantConversation(schemas.LiveActive, schemas.ModeObserveOnly)

	pidFile(time.Now().Add(-time.Hour)) // so the pid has since passed to this process
	result, _ := m.recovery()
	want(m, "the conversation of a reused pid", result.Liveness.Conversation.Status, schemas.LiveInactive)

	pidFile(time.Now())
	end()
	m.wantConversation(schemas.LiveInactive, schemas.ModeContinue)
}

func TestCodexIsLiveUntilItsProcessEnds(t *testing.T) {
	m := newMachine(t)
	m.Now = time.Now().Add(-time.Minute)
	session := m.Codex("s1", m.Project, "")
	session.Prompt(fixture.Goal)
	session.Say("I will look at the tables first.")
	session.Save()
	m.Write(filepath.Join(m.Home, ".codex", "thread-writer-locks", "s1.lock"), "")
	_, end := m.launch("Codex.EXE")
	m.wantConversation(schemas.LiveActive, schemas.ModeObserveOnly)
	end()
	m.wantConversation(schemas.LiveInactive, schemas.ModeConfirm)
}

// Gemini CLI runs under node, and writes its project's path in lower case.
func TestGeminiIsFoundByItsScriptAndFolder(t *testing.T) {
	m := newMachine(t)
	folder := filepath.Join(m.Home, ".gemini", "tmp", "almanac")
	now := time.Now().UTC().Format(time.RFC3339)
	m.Write(filepath.Join(folder, ".project_root"), strings.ToLower(m.Project))
	m.Write(filepath.Join(folder, "chats", "session-2026-01-01T08-00-s1.jsonl"), fmt.Sprintf(
		`{"sessionId":"s1","projectHash":"0","startTime":%[1]q,"lastUpdated":%[1]q,"kind":"main"}`+"\n"+
			`{"id":"m1","timestamp":%[1]q,"type":"user","content":[{"text":%q}]}`+"\n", now, fixture.Goal))
	_, end := m.launch("node.exe", filepath.Join(m.bin, "node_modules", "@google", "gemini-cli", "dist", "index.js"))
	m.wantConversation(schemas.LiveActive, schemas.ModeObserveOnly)
	end()
	m.wantConversation(schemas.LiveInactive, schemas.ModeConfirm)
}

func TestTheServerAnswersOnStdio(t *testing.T) {
	m := newMachine(t)
	m.Interrupted("s1")
	server := m.command(m.program)
	server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"proof","version":"1"}}}` + "\r\n" +
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"recover_session","arguments":{"intent":"continue"}}}` + "\r\n" +
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"save_recovery_note","arguments":{"session_id":"s1","path":"local/RECOVER.md"}}}` + "\r\n")
	m.wantText(m.output(server), `"mode":"continue"`, fixture.Goal, `"saved":"local/RECOVER.md"`)
	m.wantText(m.Read(`local\RECOVER.md`), fixture.Goal)
}
