//go:build proof

package proof

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
)

func (m *machine) hook(log *fixture.Log, event string) *exec.Cmd {
	cmd := m.command(m.program, "hook")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{%s,"session_id":%q,"transcript_path":%s,"cwd":%s}`,
		event, log.ID, fixture.Quote(log.File), fixture.Quote(log.Dir)))
	return cmd
}

func TestParallelHooksCountEveryEdit(t *testing.T) {
	m := newMachine(t)
	session := m.Interrupted("s1")
	var hooks []*exec.Cmd
	for range 12 {
		hook := m.hook(&session.Log, `"hook_event_name":"PostToolUse","tool_name":"Edit"`)
		m.Must(hook.Start())
		hooks = append(hooks, hook)
	}
	for _, hook := range hooks {
		m.Must(hook.Wait())
	}
	const counter = `.claude\state\compact-counter-s1.json`
	m.wantText(m.Read(counter), `"count":12,`)
	want(m, "git status", m.Git("status", "--porcelain"), "M tide.go")

	m.output(m.hook(&session.Log, `"hook_event_name":"SessionEnd"`))
	_, err := os.Stat(m.Path(counter))
	want(m, "the counter's removal", os.IsNotExist(err), true)
}

func TestTheHookGreetsAndBriefs(t *testing.T) {
	m := newMachine(t)
	session := m.Interrupted("s1")
	m.wantText(m.output(m.hook(&m.Claude("s2", m.Project).Log, `"hook_event_name":"SessionStart","source":"startup"`)), "stopped unfinished (usage_limit)")
	m.wantText(m.output(m.hook(&session.Log, `"hook_event_name":"SessionStart","source":"compact"`)), fixture.Goal, "tide.go")
}

// Windows leaves the time of an open file standing, which this test imitates.
func TestTheHookTellsOfACodexThatIsStillWorking(t *testing.T) {
	m := newMachine(t)
	m.Now = time.Now().Add(-5 * time.Minute)
	const prompt = `"hook_event_name":"UserPromptSubmit"`
	first := m.Interrupted("s1")

	m.Now = time.Now().Add(-time.Minute)
	second := m.Codex("s2", m.Project, "")
	second.Prompt(history.HandoverOpening("claude-code", "s1"))
	second.Create(`docs\units.md`, "Metres.\n")
	second.Save()
	m.Must(os.Chtimes(second.File, time.Time{}, time.Now().Add(-time.Hour)))
	m.Write(filepath.Join(m.Home, ".codex", "thread-writer-locks", "s2.lock"), "")
	m.launch("codex.exe")
	m.wantText(m.output(m.hook(&first.Log, prompt)), "Codex session s2", `It changed \"docs/units.md\"`, "It is working right now.", "Edit nothing")
}

func TestInstallFromAFolderWithASpace(t *testing.T) {
	m := newMachine(t)
	m.program = m.copyProgram(m.program, filepath.Join(m.Home, "My Tools", "mcp-recover.exe"))
	m.shim("claude")
	settings := filepath.Join(m.Home, ".claude", "settings.json")
	const own = "{\r\n  \"theme\": \"dark\"\r\n}\r\n"
	m.Write(settings, own)
	m.run("install", "claude-code", "--hooks")
	want(m, "the arguments behind the shim", strings.Join(m.starts()[0].Args, "|"), "mcp|add|--scope|user|mcp-recover|--|"+m.program)
	m.wantText(m.Read(settings), `"theme": "dark",`+"\r\n", `"UserPromptSubmit"`, `/\"Chez Zoé/My Tools/mcp-recover.exe\" hook"`)

	m.run("install", "vscode", "--write")
	editor := filepath.Join(m.Home, "AppData", "Roaming", "Code", "User", "mcp.json")
	m.wantText(m.Read(editor), fixture.Quote(m.program))

	m.run("uninstall", "claude-code")
	want(m, "the settings after uninstall", m.Read(settings), own)
}

const hostile = `Rename "%PATH%" & echo hit > hit.txt | ^ !x!`

func (m *machine) continueInCodex() start {
	session := m.Claude("s1", m.Project)
	session.Work()
	session.Prompt(hostile)
	session.HitLimit()
	session.Save()
	m.run("continue", "codex", "--yes")
	started := m.starts()[0]
	want(m, "the client's folder", started.Dir, m.Project)
	want(m, "git status", m.Git("status", "--porcelain"), "M tide.go")
	client, id, _ := history.ParseHandoverOpening(started.Args[len(started.Args)-1])
	want(m, "the session that the prompt names", string(client)+" "+id, "claude-code s1")
	return started
}

func TestContinueGivesAProgramThePromptInAFile(t *testing.T) {
	m := newMachine(t)
	m.standIn("codex.exe")
	m.wantText(m.continueInCodex().File, fixture.Goal, hostile)
}

func TestContinueGivesAShimThePromptInAFile(t *testing.T) {
	m := newMachine(t)
	m.shim("codex")
	m.wantText(m.continueInCodex().File, fixture.Goal, hostile)
	left, err := os.ReadDir(filepath.Join(m.Home, "Temp"))
	m.Must(err)
	want(m, "the number of temporary files left", len(left), 0)
}
