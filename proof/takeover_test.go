//go:build proof && linux

package proof

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mcp-recover/schemas"
)

func TestCodexTakesOverFromClaude(t *testing.T) {
	isolated(t, func(m *machine) { takeOver(claudeCode(m), codex(m)) })
}

func TestClaudeTakesOverFromCodex(t *testing.T) {
	isolated(t, func(m *machine) { takeOver(codex(m), claudeCode(m)) })
}

func TestCodexAsksWhileClaudeIsOpen(t *testing.T) {
	isolated(t, func(m *machine) { takeOverFromOpenClient(claudeCode(m), codex(m)) })
}

func TestClaudeAsksWhileCodexIsOpen(t *testing.T) {
	isolated(t, func(m *machine) { takeOverFromOpenClient(codex(m), claudeCode(m)) })
}

var carryOn = encode(schemas.RecoverArgs{Intent: schemas.IntentContinue})

func takeOver(first, second *agent) {
	workUntilLimit(first)
	first.quit()
	second.install()
	beginOwnThread(second)
	result := recoverSession(second, "The other agent hit its limit. Carry on with its work.", carryOn)
	wantHandover(first, second, result, schemas.ModeConfirm, schemas.LiveInactive)
	want(second.machine, "leave to skip the question", result.Question != nil && result.Question.Unless != "", true)
}

// takeOverFromOpenClient installs both, so that the first one's idle server is running in the project too.
func takeOverFromOpenClient(first, second *agent) {
	first.install()
	second.install()
	workUntilLimit(first)
	beginOwnThread(second)
	result := recoverSession(second, "The other agent hit its limit. Carry on with its work.", carryOn)
	wantHandover(first, second, result, schemas.ModeConfirm, schemas.LiveUnknown)
	if result.Question == nil {
		second.Fatal("confirm came without a question")
	}
	want(second.machine, "leave to skip the question", result.Question.Unless, "")
	chosen := slices.IndexFunc(result.Question.Options, func(o schemas.Option) bool { return o.Arguments != nil && o.Arguments.SourceAbandoned })
	if chosen < 0 {
		second.Fatalf("no option sets source_abandoned: %s", encode(result.Question))
	}
	result = recoverSession(second, "Yes, I have given that conversation up.", encode(result.Question.Options[chosen].Arguments))
	wantHandover(first, second, result, schemas.ModeContinue, schemas.LiveUnknown)
}

func workUntilLimit(a *agent) {
	a.start()
	a.ask(goal+" "+direction, firstThreeSteps(reply{limit: true})...)
	a.wantText("the check's output", a.model.lastResult(a.model.lastRequest()), "pass 1")
}

// beginOwnThread gives the caller a conversation that is newer than the one it should find.
func beginOwnThread(a *agent) {
	a.start()
	a.ask("What does shout do?", reply{read: "README.md"}, reply{say: "It returns its text in capitals."})
	a.wantText("what the model is told before it asks", string(a.model.lastRequest()), "Call recover_session")
}

// recoverSession has the model call the tool, and returns the result as the client passed it back.
func recoverSession(a *agent, prompt string, arguments json.RawMessage) schemas.Recovery {
	a.Helper()
	a.calls++
	a.ask(prompt, reply{find: "recover_session"}, reply{call: &call{"recover_session", arguments}},
		reply{say: "I have the answer to call " + strconv.Itoa(a.calls) + "."})
	output := a.model.lastResult(a.model.lastRequest())
	a.Logf("recover_session(%s) reached %s's model as:\n%s", arguments, a.client, output)
	var result schemas.Recovery
	if err := json.NewDecoder(strings.NewReader(output[max(0, strings.Index(output, "{")):])).Decode(&result); err != nil {
		a.Fatalf("that is no recovery: %v", err)
	}
	return result
}

func wantHandover(first, second *agent, got schemas.Recovery, mode schemas.Mode, conversation schemas.Live) {
	m := second.machine
	m.Helper()
	if got.Source == nil || got.Liveness == nil || got.Present == nil ||
		got.Past == nil || got.Past.Goal == nil || got.Future == nil || got.Future.FirstUnperformed == nil {
		m.Fatal("the result lacks its source, liveness, present, goal or next step")
	}
	want(m, "mode", got.Mode, mode)
	want(m, "source.client", got.Source.Client, first.client)
	want(m, "source.session_id", got.Source.SessionID, first.session())
	want(m, "source.workspace", got.Source.Workspace, m.project)
	want(m, "mention of the caller's own session", strings.Contains(string(encode(got)), second.session()), false)
	want(m, "interruption", got.Present.Interruption.Kind, schemas.CauseUsageLimit)
	want(m, "conversation", got.Liveness.Conversation.Status, conversation)
	want(m, "workspace", got.Liveness.Workspace.Status, schemas.LiveInactive)
	m.wantText("the conversation", string(encode(got.Conversation)), lastStep)
	want(m, "number of conflicts", len(got.Conflicts), 0)
	m.wantText("the goal", got.Past.Goal.Text, goal)
	m.wantText("the past", string(encode(got.Past)), direction,
		`"path":"index.js","state":"uncommitted"`, `"path":"slugify.test.js","state":"uncommitted"`, `"command":"npm test","outcome":"passed"`)
}

func want[T comparable](m *machine, what string, got, expected T) {
	m.Helper()
	if got != expected {
		m.Errorf("%s is %v, want %v", what, got, expected)
	}
}
