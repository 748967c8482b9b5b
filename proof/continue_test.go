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
	// nextStepInRequest is the prompt's next step, as JSON spells it up to the quote's mark.
	nextStepInRequest = `## Next step\n\n`
	// privateWords are in a file that the old session only mentions, after an at sign.
	privateWords = "the marmalade is behind the clock"
	oldSessionID = "5a3f1c9e-7b20-4d46-9c11-0e8d2f6b4a77"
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
	second.model.script(
		reply{edit: &edit{"README.md", "# textkit", "# textkit\n\n`slugify(text)` joins words with dashes."}},
		reply{say: "slugify is documented."})
	second.openByContinue()
	second.await("Enter choose")
	summary, _ := second.screen()
	second.Logf("the terminal shows:\n%s", strings.TrimSpace(summary))
	second.wantText("the summary", summary, goal, lastStep, "usage limit", "may still be open")
	second.tmux("send-keys", "Enter")
	second.await("slugify is documented.")

	request := string(second.model.lastRequest())
	_, nextStep, _ := strings.Cut(request, nextStepInRequest)
	second.wantText("the request", request, goal, direction, "slugify is in place. Now its tests.", "npm test: passed")
	second.wantText("the next step", nextStep, lastStep)
	want(second.machine, "mention of the server's tools", strings.Contains(request, "recover_session"), false)
	want(second.machine, "git's status", second.run("git", "status", "--short"), " M README.md\n M index.js\n?? slugify.test.js\n")
	second.wantContinued(second.client, first.session())
}

// openByContinue has `continue` start the agent's client, with the variables that lead to its model.
func (a *agent) openByContinue(flags ...string) {
	variables := a.argv[:len(a.argv)-1]
	a.terminal = a.open(string(a.client), slices.Concat(variables, []string{"mcp-recover", "continue", string(a.client)}, flags)...)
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

// writeOldSession saves a Claude Code session that a limit stopped, with remarks repeated so many times.
func (m *machine) writeOldSession(remarks int) {
	w := &fixture.World{TB: m.T, Home: m.home, Project: m.project, Now: time.Now().Add(-time.Hour)}
	w.Write("private.txt", privateWords+"\n")
	c := w.Claude(oldSessionID, m.project)
	c.Prompt(goal)
	c.Todos(1, "Write slugify.js", lastStep)
	c.Create("slugify.js", "export const slugify = (text) => text.toLowerCase();\n")
	c.Say(`It is "done" & 100% so. I left @private.txt and @` + w.Path("private.txt") + " alone.")
	for range remarks {
		c.Say(strings.Repeat("Slugs keep digits and drop accents. ", 60))
	}
	c.HitLimit()
	c.Save()
}

// TestContinueInEveryClient also shows that a quoted "@file" makes no client attach that file.
func TestContinueInEveryClient(t *testing.T) {
	for name, configure := range map[string]func(*machine) *agent{"claude-code": claudeCode, "codex": codex} {
		t.Run(name, func(t *testing.T) { isolated(t, func(m *machine) { continueInAgent(configure(m)) }) })
	}
	for _, r := range releases {
		if r.headless == nil {
			t.Run(r.name, func(t *testing.T) { isolated(t, r.continueIn) })
		}
	}
}

func continueInAgent(a *agent) {
	a.writeOldSession(0)
	a.model.script(reply{say: "I will carry on."})
	a.openByContinue("--yes")
	a.await("I will carry on.")
	request := string(a.model.lastRequest())
	a.wantText("the request", request, goal, lastStep, "100% so")
	want(a.machine, "the mentioned file in the request", strings.Contains(request, privateWords), false)
	a.wantContinued(a.client, oldSessionID)
}

func (r release) continueIn(m *machine) {
	model := r.configure(m)
	m.writeOldSession(0)
	// If its first snapshot is slow, Kilo stops to ask whether to go without them.
	m.vars = append(m.vars, `KILO_CONFIG_CONTENT={"snapshot": false}`)
	screen := m.open(r.client, "mcp-recover", "continue", r.client, "--yes")
	screen.until("the prompt to reach the model", func() bool { return model.heard(goal, lastStep, "100% so", "## What to do") })
	screen.settle()
	want(m, "the mention, unchanged, in a request", model.heard("I left [@]private.txt and [@]/"), true)
	want(m, "the mentioned file in a request", model.heard(privateWords), false)
	row, err := clients.Find(clients.All(), r.client)
	m.must(err)
	screen.wantContinued(row.ID, oldSessionID)
}

func TestContinueByFile(t *testing.T) {
	isolated(t, func(m *machine) {
		a := claudeCode(m)
		m.writeOldSession(60)
		files := filepath.Join(m.dir, "tmp", "mcp-recover-*", "handover.md")
		a.model.script(reply{run: "tail -n 30 " + files}, reply{say: "I will carry on."})
		a.openByContinue("--yes", "--max-tokens", "90000")
		a.await("I will carry on.")
		paths, _ := filepath.Glob(files)
		want(m, "number of prompt files", len(paths), 1)
		a.wantText("the request", string(a.model.lastRequest()), paths...)
		a.wantText("the file's end", a.model.lastResult(a.model.lastRequest()), lastStep)
		a.wantContinued(a.client, oldSessionID)
		a.leave(a.exit)
		paths, _ = filepath.Glob(files)
		want(m, "number of prompt files after the client's exit", len(paths), 0)
	})
}
