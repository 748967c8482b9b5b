//go:build proof && linux

package proof

import (
	"strings"
	"testing"
	"time"
)

const tookOver = "another agent has carried on"

// Nobody types in Claude Code: it goes on by itself at the reset, and must hear of Codex before its first step.
func TestClaudeIsToldAtItsReset(t *testing.T) {
	isolated(t, func(m *machine) {
		first := withHooks(claudeCode(m))
		second := codex(m)
		second.install()
		second.start()
		first.start()
		// The client waits up to about a minute more.
		first.ask(goal+" "+direction, firstThreeSteps(reply{limit: true, resetsIn: 30 * time.Second})...)
		finishByRecoverSession(second)

		first.model.liftLimit(reply{say: "I am back."})
		first.until("the client to continue by itself", first.model.played)
		first.await("I am back.")
		first.wantText("the request", string(first.model.lastRequest()), "usage limit has reset")
		wantToldOnce(first, second, 1)
	})
}

func TestCodexIsToldAtItsNextPrompt(t *testing.T) {
	isolated(t, func(m *machine) {
		first := withHooks(codex(m))
		second := claudeCode(m)
		second.install()
		workUntilLimit(first)
		second.start()
		finishByRecoverSession(second)

		first.model.liftLimit()
		first.ask("Go on.", reply{say: "I am back."})
		wantToldOnce(first, second, 1)
	})
}

// Claude Code has not yet saved the notice given at the resume when it takes the first prompt.
func TestClaudeIsToldOnResumeAfterContinue(t *testing.T) {
	isolated(t, func(m *machine) { resumeAfterContinue(claudeCode(m), codex(m), "--resume", 2) })
}

func TestCodexIsToldOnResumeAfterContinue(t *testing.T) {
	isolated(t, func(m *machine) { resumeAfterContinue(codex(m), claudeCode(m), "resume", 1) })
}

func TestGreetingAfterClearInClaude(t *testing.T) {
	isolated(t, func(m *machine) { greetAfterClear(claudeCode(m)) })
}

func TestGreetingAfterClearInCodex(t *testing.T) {
	isolated(t, func(m *machine) { greetAfterClear(codex(m)) })
}

func greetAfterClear(a *agent) {
	workUntilLimit(withHooks(a))
	a.model.liftLimit()
	a.enter("/clear")
	a.settle()
	a.ask("Where were we?", reply{say: "Let me see."})
	a.wantText("the request after /clear", string(a.model.lastRequest()), "stopped unfinished (usage_limit)")
}

func withHooks(a *agent) *agent {
	a.install("--hooks")
	if a.client == "codex" {
		a.greeting = func() {
			trustHooks(a)
			a.greeting = nil // it asks only once
		}
	}
	return a
}

func lastStepDone() []reply {
	return []reply{
		{read: "README.md"},
		{edit: &edit{"README.md", "# textkit", "# textkit\n\n`slugify(text)` joins the words with dashes."}},
		{run: "npm test"},
		{say: "The README now describes slugify."},
	}
}

func finishByRecoverSession(a *agent) {
	a.model.script(reply{find: "recover_session"}, reply{call: &call{"recover_session", carryOn}})
	a.ask("The other agent hit its limit. Carry on with its work.", lastStepDone()...)
}

func resumeAfterContinue(first, second *agent, resumeWord string, notices int) {
	workUntilLimit(withHooks(first))
	first.quit()

	second.argv = append(second.variables(), "mcp-recover", "continue", string(second.client), "--yes")
	second.model.script(second.afterHandover(lastStepDone()...)...)
	second.start()
	second.until("the work to be finished", second.model.played)
	second.await("now describes slugify")

	first.model.liftLimit()
	first.argv = append(first.argv, resumeWord, first.session())
	first.start()
	first.ask("Go on.", reply{say: "I am back."})
	wantToldOnce(first, second, notices)
}

// wantToldOnce checks the first agent's last request and its screen, and that one more prompt adds no notice.
func wantToldOnce(first, second *agent, notices int) {
	first.Helper()
	told := strings.Join(first.hookText(first.model.lastRequest()), "\n")
	first.Logf("the hook told %s's model:\n%s", first.client, told)
	first.wantText("the notice", told, tookOver, "session "+second.session()+" took it over",
		`It changed "README.md".`, `"npm test", passed`, "It ended its turn")
	first.await("has carried on this work")
	want(first.machine, "notices", strings.Count(string(first.model.lastRequest()), tookOver), notices)

	first.ask("Is anything left?", reply{say: "Nothing is left."})
	want(first.machine, "notices after another prompt", strings.Count(string(first.model.lastRequest()), tookOver), notices)
}
