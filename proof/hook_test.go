//go:build proof && linux

package proof

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestHookAfterCompactInClaude(t *testing.T) {
	isolated(t, func(m *machine) {
		a := claudeCode(m)
		a.install("--hooks")
		compactAndResume(a)
	})
}

func TestHookAfterCompactInCodex(t *testing.T) {
	isolated(t, func(m *machine) {
		a := codex(m)
		a.install("--hooks")
		a.greeting = func() { trustHooks(a) }
		compactAndResume(a)
	})
}

// trustHooks answers Codex's question about new hooks as the user would.
func trustHooks(a *agent) {
	a.await("Trust all")
	a.tmux("send-keys", "Down", "Enter")
}

func TestPlugin(t *testing.T) {
	isolated(t, func(m *machine) {
		a := claudeCode(m)
		repository, err := filepath.Abs("..")
		m.must(err)
		m.run("claude", "plugin", "validate", "--strict", repository)
		m.run("claude", "plugin", "validate", "--strict", filepath.Join(repository, "plugin"))
		m.run("claude", "plugin", "marketplace", "add", repository)
		m.run("claude", "plugin", "install", "mcp-recover@mcp-recover")
		m.wantText("install's answer", m.run("mcp-recover", "install", "claude-code", "--hooks"), "plugin already provides")
		compactAndResume(a)
		m.wantText("the model's tools", string(a.model.lastRequest()), "mcp__plugin_mcp-recover_mcp-recover__recover_session")
	})
}

// compactAndResume uses a summary that forgets everything, so that only the hook can bring the task back.
func compactAndResume(a *agent) {
	const summary = "Some work was done."
	a.vars = append(a.vars, "HARNESS_COMPACT_THRESHOLD=2")
	a.start()
	a.ask(goal+" "+direction, firstThreeSteps(reply{say: "The tests pass. I am pausing before the last step."})...)
	a.wantText("the reminder after two edits", strings.Join(a.hookText(a.model.lastRequest()), "\n"), "2 edits")

	a.model.script(reply{say: "<summary>" + summary + "</summary>"})
	a.enter("/compact")
	a.await(a.compacted)
	a.ask("Go on.", reply{say: "Going on."})

	request := a.model.lastRequest()
	a.wantText("the request after the compaction", string(request), summary)
	brief := strings.Join(a.hookText(request), "\n")
	a.Logf("after /compact the hook told %s's model:\n%s", a.client, brief)
	a.wantText("the hook's brief", brief, goal, direction, lastStep, "slugify.test.js", "npm test")
}
