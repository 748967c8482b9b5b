//go:build proof && linux

package proof

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/schemas"
)

// No key is pressed: a limit, the switch, a second limit, the wait, and the first client finishing in its own session.
func TestRunFromClaudeToCodexAndBack(t *testing.T) {
	isolated(t, func(m *machine) { relayAndBack(claudeCode(m), codex(m)) })
}

func TestRunFromCodexToClaudeAndBack(t *testing.T) {
	isolated(t, func(m *machine) { relayAndBack(codex(m), claudeCode(m)) })
}

func relayAndBack(first, second *agent) {
	const (
		secondsWords = "The README now has a line on slugify."
		firstsWords  = "All four steps are done."
	)
	m := first.machine
	// What a terminal answers at a client's start looks like typing, which would put the handover off.
	first.model.script(firstThreeSteps(reply{run: "sleep 6"})...)
	first.model.script(reply{run: "sleep 7"}, reply{limit: true, resetsIn: time.Minute})
	second.model.script(second.afterHandover(
		reply{say: secondsWords, edit: &edit{"README.md", "# textkit", "# textkit\n\n`slugify(text)` joins words with dashes."}},
		reply{limit: true})...)
	run := []string{"mcp-recover", "run", string(first.client), string(second.client), "--prompt", goal + " " + direction}
	// The shell stays, to show what is left of the terminal.
	shell := []string{"sh", "-c", `"$@"; echo "status $? $(stty -a | grep -o '.icanon')"; sleep 600`, "sh"}
	screen := m.openSized("run", 80, 24, slices.Concat(first.variables(), second.variables(), shell, run)...)

	screen.until("the first client to begin its slow commands", func() bool { return first.model.left() <= 2 })
	m.logShareOfCore("while it watches")
	screen.awaitAndLog("Enter now")
	m.Logf("the client was ended and the countdown shown %v after the limit", time.Since(first.model.limitedAt()).Round(100*time.Millisecond))
	session := first.session()
	screen.until("the second client to meet its limit", second.model.played)
	m.wantText("what the second client was told", string(second.model.lastRequest()), goal, direction, "slugify.test.js", "npm test: passed")
	screen.awaitAndLog("Every client is out of quota")
	m.logShareOfCore("while it waits for a reset")
	want(m, "processes of a client during the wait", m.run("sh", "-c", "grep -lE '^(claude|codex)' /proc/[0-9]*/comm; true"), "")
	want(m, "number of prompt files during the wait", len(m.handoverFiles()), 0)

	first.model.liftLimit(first.afterHandover(reply{run: "npm test"}, reply{say: firstsWords})...)
	screen.await(firstsWords)
	m.wantText("the first client's last request", string(first.model.lastRequest()), "slugify is in place. Now its tests.", secondsWords, "README.md")
	want(m, "the first client's only session", first.session(), session)
	news := m.run("cat", m.handoverFiles()[0])
	m.Logf("the first client was told:\n%s", news)
	want(m, "its own old words in the news", strings.Contains(news, "Now its tests."), false)

	conversation := m.run("mcp-recover", "show", session)
	m.wantText("the whole thread", conversation, goal, secondsWords, firstsWords)
	want(m, "our prompt in the thread", strings.Contains(conversation, "handover.md"), false)
	want(m, "our prompt in the recovery", strings.Contains(m.run("mcp-recover", "recover", session, "--json"), "handover.md"), false)
	screen.enter(first.exit)
	screen.await("status 0  icanon")
	left, _ := filepath.Glob(filepath.Join(m.dir, "tmp", "mcp-recover-*"))
	want(m, "number of temporary folders left", len(left), 0)
}

// logShareOfCore measures the one mcp-recover that runs.
func (m *machine) logShareOfCore(when string) {
	const span = 10 * time.Second
	used := func() (total time.Duration) {
		const script = `for p in /proc/[0-9]*; do grep -qx mcp-recover $p/comm && cut -d' ' -f1 $p/task/*/schedstat; done 2>/dev/null; true`
		for word := range strings.FieldsSeq(m.run("sh", "-c", script)) {
			nanoseconds, err := strconv.Atoi(word)
			m.must(err)
			total += time.Duration(nanoseconds)
		}
		return total
	}
	before := used()
	time.Sleep(span)
	m.Logf("%s, run uses %.2f%% of a core", when, 100*float64(used()-before)/float64(span))
}

func (t terminal) awaitAndLog(phrase string) {
	t.Helper()
	var text string
	t.until(phrase+" on the screen", func() bool {
		text, _ = t.screen()
		return strings.Contains(text, phrase)
	})
	t.Logf("the terminal shows:\n%s", strings.TrimSpace(text))
}

// Another window of the same client, in the same folder, meets the limit first.
func TestRunLeavesAnotherWindowsLimitAlone(t *testing.T) {
	for name, configure := range map[string]func(*machine) *agent{"claude-code": claudeCode, "codex": codex} {
		t.Run(name, func(t *testing.T) { isolated(t, func(m *machine) { otherWindowFirst(configure(m)) }) })
	}
}

func otherWindowFirst(a *agent) {
	ours := a.open("run", append(a.variables(), "mcp-recover", "run", string(a.client))...)
	ours.await(a.ready)
	a.start()
	a.ask("Paint the shed.", reply{limit: true})
	time.Sleep(10 * time.Second) // Nothing shows that a limit has been passed over.
	text, _ := ours.screen()
	want(a.machine, "a handover at the other window's limit", strings.Contains(text, "Enter now"), false)

	ours.enter(goal)
	ours.await("Every client is out of quota")
	text, _ = ours.screen()
	a.wantText("the summary", text, goal)
}

// A client that reads raw keys stops only itself at Ctrl-Z, or its whole group.
func TestCtrlZAndAResizeReachTheClient(t *testing.T) {
	for name, configure := range map[string]func(*machine) *agent{"claude-code": claudeCode, "codex": codex} {
		t.Run(name, func(t *testing.T) { isolated(t, func(m *machine) { suspendAndResize(configure(m)) }) })
	}
}

func suspendAndResize(a *agent) {
	a.terminal = a.openSized("shell", 80, 24, append(a.variables(), "bash", "--norc")...)
	a.enter("mcp-recover run " + string(a.client))
	a.await(a.ready)
	a.tmux("send-keys", "C-z")
	a.await("Stopped")
	a.enter("fg")
	a.settle()
	a.tmux("resize-window", "-x", "140", "-y", "30")
	a.settle()
	wide := strings.TrimSpace(strings.Repeat("Wider than before. ", 6))
	a.ask("Are you there?", reply{say: wide})
}

// In a client, "!" runs a shell line.
func TestContinueTypedInsideTheLimitedClient(t *testing.T) {
	for name, configure := range map[string]func(*machine) *agent{"claude-code": claudeCode, "codex": codex} {
		t.Run(name, func(t *testing.T) {
			isolated(t, func(m *machine) {
				a := configure(m)
				m.write(filepath.Join(m.home, ".bash_profile"), m.run("sh", "-c", "echo PATH=$PATH")) // Codex's shell is a login shell.
				workUntilLimit(a)
				session := a.session()
				m.writeOldSession(time.Now())
				printed := filepath.Join(m.dir, "printed")
				a.tmux("send-keys", "!")
				a.enter("mcp-recover continue > " + printed + " 2>&1")
				a.until("the commands to be listed", func() bool {
					text, _ := m.try("cat", printed)
					return strings.Contains(text, "no terminal")
				})
				m.wantText("what was printed", m.run("cat", printed), "continue --yes codex "+session[:8])
			})
		})
	}
}

// Each other client is left at its limit, and reopened with a prompt, as far as its row says so.
func TestRunLeavesEveryClientAtItsLimit(t *testing.T) {
	for _, r := range releases {
		if row, _ := clients.Find(clients.All(), r.client); r.headless == nil && !row.Start.HidesLimit {
			t.Run(r.name, func(t *testing.T) { isolated(t, r.leaveAtLimit) })
		}
	}
}

func (r release) leaveAtLimit(m *machine) {
	model := r.configure(m, "")
	model.isOut.Store(true)
	m.vars = append(m.vars, noKiloSnapshots)
	screen := m.open("run", "sh", "-c", `"$@"; sleep 600`, "sh", "mcp-recover", "run", r.client, "--prompt", goal)
	screen.await("It hit its usage limit")
	screen.tmux("kill-server")
	start := r.start(m)
	if !start.Reopens {
		return
	}
	model.isOut.Store(false)
	var got schemas.Recovery
	m.must(json.Unmarshal([]byte(m.run("mcp-recover", "recover", "--json")), &got))
	screen = m.open("again", append(strings.Fields(got.Source.ResumeCommand), start.Arguments("Here is the news.")...)...)
	screen.until("the old and the new prompt to reach the model", func() bool { return model.heard(goal, "Here is the news.") })
}
