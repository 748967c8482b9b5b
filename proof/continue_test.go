//go:build proof && linux

package proof

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

// None of these tests installs the server in any client.

const (
	// privateWords are in a file that the old session only mentions, after an at sign.
	privateWords = "the marmalade is behind the clock"
	oldSessionID = "5a3f1c9e-7b20-4d46-9c11-0e8d2f6b4a77"
	// If its first snapshot is slow, Kilo stops to ask whether to go without them.
	noKiloSnapshots = `KILO_CONFIG_CONTENT={"snapshot": false}`
)

func TestContinueFromClaudeInCodex(t *testing.T) {
	isolated(t, func(m *machine) { continueIn(claudeCode(m), codex(m)) })
}

func TestContinueFromCodexInClaude(t *testing.T) {
	isolated(t, func(m *machine) { continueIn(codex(m), claudeCode(m)) })
}

// continueIn leaves the first client open at its limit, as people do, and presses Enter once.
func continueIn(first, second *agent) {
	workUntilLimit(first)
	second.model.script(second.afterHandover(
		reply{edit: &edit{"README.md", "# textkit", "# textkit\n\n`slugify(text)` joins words with dashes."}},
		reply{say: "slugify is documented."})...)
	second.openByContinue()
	second.await("Enter choose")
	summary, _ := second.screen()
	second.Logf("the terminal shows:\n%s", strings.TrimSpace(summary))
	second.wantText("the summary", summary, goal, "usage limit", " open")
	second.tmux("send-keys", "Enter")
	second.await("slugify is documented.")

	request := string(second.model.lastRequest())
	second.wantText("the request", request, goal, direction, lastStep, "slugify is in place. Now its tests.", "npm test: passed")
	want(second.machine, "mention of the server's tools", strings.Contains(request, "recover_session"), false)
	want(second.machine, "git's status", second.run("git", "status", "--short"), " M README.md\n M index.js\n?? slugify.test.js\n")
	second.wantContinued(second.client, first.session())
}

// openByContinue has `continue` start the agent's client, with the variables that lead to its model.
func (a *agent) openByContinue(flags ...string) {
	a.terminal = a.open(string(a.client), slices.Concat(a.variables(), []string{"mcp-recover", "continue", string(a.client)}, flags)...)
}

// wantContinued waits until the likeliest thread is a client's, and checks that it carries an old session on.
func (t terminal) wantContinued(by schemas.Client, oldID string) {
	t.Helper()
	var got schemas.Recovery
	t.until("the new session to be recovered", func() bool {
		got = schemas.Recovery{}
		t.must(json.Unmarshal([]byte(t.run("mcp-recover", "recover", "--json")), &got))
		return got.Source != nil && got.Source.SessionID != oldID
	})
	want(t.machine, "source.client", got.Source.Client, by)
	t.wantText("source.continues", string(encode(got.Source.Continues)), oldID)
	t.wantText("the goal", string(encode(got.Past.Goal)), `"text":"`+goal)
}

// skillWords are in a skill that the old session only mentions.
const skillWords = "hoist the mainsail now"

// writeOldSession saves a Claude Code session that a limit stopped. It mentions a file and a skill that exist.
func (m *machine) writeOldSession(at time.Time) {
	w := &fixture.World{TB: m.T, Home: m.home, Project: m.project, Now: at}
	w.Write("private.txt", privateWords+"\n")
	for _, folder := range []string{".agents", ".claude", ".copilot"} {
		m.write(filepath.Join(m.home, folder, "skills", "ship", "SKILL.md"), "---\nname: ship\ndescription: Ships it.\n---\n"+skillWords+"\n")
	}
	c := w.Claude(oldSessionID, m.project)
	c.Prompt(goal)
	c.Todos(1, "Write slugify.js", lastStep)
	c.Create("slugify.js", "export const slugify = (text) => text.toLowerCase();\n")
	c.Say(`It is "done" & 100% so. I left @private.txt and @` + w.Path("private.txt") + " alone, and ran neither /ship nor $ship nor /compact yet.")
	c.HitLimit()
	c.Save()
}

// TestContinueInEveryClient presses no key, so a permission prompt would keep the handover from the model.
func TestContinueInEveryClient(t *testing.T) {
	for name, configure := range map[string]func(*machine) *agent{"claude-code": claudeCodeThatAsks, "codex": codexThatAsks} {
		t.Run(name, func(t *testing.T) { isolated(t, func(m *machine) { continueInAgent(configure(m)) }) })
	}
	for _, r := range releases {
		if r.headless == nil {
			t.Run(r.name, func(t *testing.T) { isolated(t, r.continueIn) })
		}
	}
}

func continueInAgent(a *agent) {
	a.writeOldSession(time.Now().Add(-time.Hour))
	a.model.script(a.afterHandover(reply{say: "I will carry on."})...)
	a.vars = append(a.vars, "CLAUDE_CODE_CHILD_SESSION=1")
	a.openByContinue("--yes")
	a.await("I will carry on.")
	a.wantHandedOver(a.client, func(phrases ...string) bool { return holdsAll(a.model.lastRequest(), phrases) })
	a.leave(a.exit)
	want(a.machine, "number of prompt files after the client's exit", len(a.handoverFiles()), 0)
}

// afterHandover begins with the reading of the handover, where the client does not attach it.
func (a *agent) afterHandover(replies ...reply) []reply {
	if a.client == schemas.ClientClaudeCode {
		return replies
	}
	return append([]reply{{run: "cat " + a.handoverPattern()}}, replies...)
}

func (m *machine) handoverPattern() string {
	return filepath.Join(m.dir, "tmp", "mcp-recover-*", "handover.md")
}

func (m *machine) handoverFiles() []string {
	paths, err := filepath.Glob(m.handoverPattern())
	m.must(err)
	return paths
}

func (r release) continueIn(m *machine) {
	model := r.configure(m, "")
	m.writeOldSession(time.Now().Add(-time.Hour))
	m.vars = append(m.vars, noKiloSnapshots)
	screen := m.open(r.client, "mcp-recover", "continue", r.client, "--yes")
	screen.until("the prompt to reach the model", func() bool { return model.heard(goal, "## What to do") })
	screen.settle()
	row, err := clients.Find(clients.All(), r.client)
	m.must(err)
	screen.wantHandedOver(row.ID, model.heard)
}

// wantHandedOver checks a client that was started on the old session and still runs.
func (t terminal) wantHandedOver(to schemas.Client, heard func(phrases ...string) bool) {
	t.Helper()
	want(t.machine, "the handover in a request", heard(goal, lastStep, "100% so", "## What to do"), true)
	want(t.machine, "the mentioned file in a request", heard(privateWords), false)
	want(t.machine, "the mentioned skill in a request", heard(skillWords), false)
	commandLines := t.run("sh", "-c", "cat /proc/[0-9]*/cmdline 2>/dev/null; true")
	want(t.machine, "the goal on a command line", strings.Contains(commandLines, goal), false)
	t.wantContinued(to, oldSessionID)
}

// A printed prompt is pasted whole, so nothing but its own form keeps its quotes from being acted on.
func TestAPrintedPromptInvokesNothing(t *testing.T) {
	check := func(m *machine, heard func(phrases ...string) bool, argv func(prompt string) []string) {
		m.writeOldSession(time.Now().Add(-time.Hour))
		screen := m.open("client", argv(m.run("mcp-recover", "continue", "--print"))...)
		screen.until("the prompt to reach the model", func() bool { return heard("100% so", "compact yet") })
		want(m, "the mentioned file in a request", heard(privateWords), false)
		want(m, "the mentioned skill in a request", heard(skillWords), false)
	}
	t.Run("codex", func(t *testing.T) {
		isolated(t, func(m *machine) {
			a := codex(m)
			a.model.script(reply{say: "I will carry on."})
			heard := func(phrases ...string) bool { return a.model.played() && holdsAll(a.model.lastRequest(), phrases) }
			check(m, heard, func(prompt string) []string { return append(a.argv, prompt) })
		})
	})
	for _, name := range []string{"copilot-cli", "cline-2", "gemini-cli"} {
		t.Run(name, func(t *testing.T) {
			isolated(t, func(m *machine) {
				r := releaseNamed(name)
				start := r.start(m)
				check(m, r.configure(m, "").heard, func(prompt string) []string { return append([]string{start.Program}, start.Arguments(prompt)...) })
			})
		})
	}
}
