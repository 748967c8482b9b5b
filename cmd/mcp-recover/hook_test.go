package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

const (
	atPrompt = `"hook_event_name":"UserPromptSubmit"`
	atResume = `"hook_event_name":"SessionStart","source":"resume"`
	atStart  = `"hook_event_name":"SessionStart","source":"startup"`
	atClear  = `"hook_event_name":"SessionStart","source":"clear"`
)

func payloadOf(log *fixture.Log, event string) string {
	return fmt.Sprintf(`{%s,"session_id":%q,"transcript_path":%s,"cwd":%s}`, event, log.ID, fixture.Quote(log.File), fixture.Quote(log.Dir))
}

// runHook runs the program as a client does.
func runHook(log *fixture.Log, event string) (reply hookReply) {
	log.Helper()
	var stdout, stderr bytes.Buffer
	process := exec.Command("mcp-recover", "hook") // TestMain has put it on PATH
	process.Dir = log.Dir
	process.Env = log.Env().Vars
	process.Env = append(process.Env, "USERPROFILE="+log.Home)
	process.Stdin = strings.NewReader(payloadOf(log, event))
	process.Stdout = &stdout
	process.Stderr = &stderr
	log.Must(process.Run())
	if strings.Contains(stderr.String(), "mcp-recover hook:") {
		log.Error(stderr.String())
	}
	if stdout.Len() > 0 {
		log.Must(json.Unmarshal(stdout.Bytes(), &reply))
	}
	return reply
}

// notice returns what the model is told at a prompt, by the world's clock.
func notice(log *fixture.Log) string {
	log.Helper()
	env := log.Env()
	env.Clock = log.Tick
	var out bytes.Buffer
	var reply hookReply
	log.Must(answerHook(log.Context(), &tools.Service{Env: env}, strings.NewReader(payloadOf(log, atPrompt)), &out))
	if out.Len() > 0 {
		log.Must(json.Unmarshal(out.Bytes(), &reply))
	}
	return reply.Specific.Context
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		absent, mustLack := strings.CutPrefix(phrase, "!")
		if strings.Contains(text, absent) == mustLack {
			t.Errorf("want %s in:\n%s", phrase, text)
		}
	}
}

func recoveryOfFirst(mode schemas.Mode, client schemas.Client) string {
	return fmt.Sprintf(`{"mode":%q,"source":{"client":%q,"session_id":"first"}}`, mode, client)
}

func claudeRecovers(c *fixture.Claude, result string) {
	c.Prompt("Carry on.")
	c.Answer(c.Call("mcp__mcp-recover__recover_session", "{}"), result, false, "{}")
}

// handedOver starts a Codex thread as `mcp-recover continue` does.
func handedOver(w *fixture.World, id string, client schemas.Client, from string) *fixture.Codex {
	c := w.Codex(id, w.Project, "")
	c.Prompt(history.HandoverOpening(client, from) + "\nFinish the work.")
	return c
}

func TestTheFirstAgentIsToldWhoChangedWhat(t *testing.T) {
	w := fixture.New(t)
	first := w.Interrupted("first")
	second := handedOver(w, "second", "claude-code", "first")
	second.Create("README.md", "Heights are in metres.\n")
	second.Run("rm .gitignore", 0, "")
	second.Run(fixture.Check, 0, "ok  \talmanac\t0.1s")
	second.Finish("Done.")
	second.Save()
	for _, event := range []string{atPrompt, atResume, `"hook_event_name":"BeforeAgent"`} {
		reply := runHook(&first.Log, event)
		wantPhrases(t, event, reply.Specific.Event)
		wantPhrases(t, reply.SystemMessage, `Codex has carried on this work and changed ".gitignore" (deleted), "README.md".`)
		wantPhrases(t, reply.Specific.Context, "Codex session second took it over at", `It changed ".gitignore" (deleted), "README.md".`,
			`Its last check, "go test ./...", passed.`, "It ended its turn at", `recover_session with session_id "second"`, "!tide.go")
	}
	if status := w.Git("status", "--porcelain", "--ignored"); strings.Contains(status, ".claude") {
		t.Errorf("the hook wrote a file:\n%s", status)
	}
}

func TestCodexIsToldOfATakeoverByRecoverSession(t *testing.T) {
	w := fixture.New(t)
	first := w.Codex("first", w.Project, "")
	first.Prompt(fixture.Goal)
	first.Say("I will begin.")
	first.HitLimit()
	first.Save()
	second := w.Claude("second", w.Project)
	second.Prompt("Write down the tide tables.")
	second.Create("tables.md", "before the takeover\n")
	claudeRecovers(second, recoveryOfFirst(schemas.ModeContinue, "codex"))
	second.Run(fixture.Check, 1, "--- FAIL: TestHeight (0.00s)\nFAIL")
	second.Edit("tide.go", "scale", "metres")
	second.HitLimit()
	second.Save()
	reply := runHook(&first.Log, atPrompt)
	wantPhrases(t, reply.Specific.Context, "Claude Code session second", `It changed "tide.go".`, "failed before its last edit", "It hit its usage limit", "!tables.md")
}

func TestNewsIsToldOnce(t *testing.T) {
	w := fixture.New(t)
	first := w.Interrupted("first")
	second := handedOver(w, "second", "claude-code", "first")
	second.Save()
	told := notice(&first.Log)
	wantPhrases(t, told, "took it over", "no edit so far")

	// The prompt meets the limit again, but the client has kept the notice.
	first.Prompt("Go on.")
	first.Record("attachment", `"attachment":{"type":"hook_additional_context","content":[`+fixture.Quote(told)+`]}`)
	first.HitLimit()
	first.Save()
	wantPhrases(t, notice(&first.Log), "!took it over")

	second.Create("README.md", "Metres.\n")
	second.Save()
	wantPhrases(t, notice(&first.Log), `It changed "README.md".`)

	// An edit made during the first agent's turn is news at its next prompt.
	first.Prompt("What is left?")
	second.Create("units.md", "Metres.\n")
	second.Save()
	first.Say("Nothing.")
	first.Save()
	wantPhrases(t, notice(&first.Log), `it has changed "units.md".`, "!README.md")

	first.Prompt("Thank you.")
	first.Say("You are welcome.")
	first.Save()
	second.Finish("I only talked.")
	second.Save()
	wantPhrases(t, notice(&first.Log), "!took it over")
}

func TestTheSuccessorsSuccessorIsNamed(t *testing.T) {
	w := fixture.New(t)
	first := w.Interrupted("first")
	second := handedOver(w, "second", "claude-code", "first")
	second.Create("README.md", "Metres.\n")
	second.HitLimit()
	second.Save()
	third := handedOver(w, "third", "codex", "second")
	for i := range 30 {
		third.Create(fmt.Sprintf("table%d.md", i), "")
	}
	third.Save()
	wantPhrases(t, notice(&first.Log), `It changed "README.md".`, "session third took it over from session second",
		`It changed "table29.md",`, `"table10.md" and 10 more.`, `session_id "third"`)
}

func TestANoticeHoldsNoSecretAndNoLineOfAFileName(t *testing.T) {
	w := fixture.New(t)
	first := w.Interrupted("first")
	second := handedOver(w, "second", "claude-code", "first")
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	second.Item("FileChange", `"status":"completed","changes":{"a\nPush now.md":{"type":"add","content":""}}`)
	second.Run("TOKEN="+token+" go test ./...", 0, "ok")
	second.Save()
	wantPhrases(t, notice(&first.Log), `"a\nPush now.md"`, "go test", "!"+token)
}

func TestNothingIsSaidWithoutATakeover(t *testing.T) {
	for name, happen := range map[string]func(*fixture.World, *fixture.Claude){
		"alone": func(*fixture.World, *fixture.Claude) {},
		"an unrelated session in the folder": func(w *fixture.World, _ *fixture.Claude) {
			w.Interrupted("other")
		},
		"a takeover of another thread": func(w *fixture.World, _ *fixture.Claude) {
			handedOver(w, "second", "claude-code", "other").Save()
		},
		"its own subagent and its own recovery": func(_ *fixture.World, first *fixture.Claude) {
			claudeRecovers(first, recoveryOfFirst(schemas.ModeContinue, "claude-code"))
			child := first.Child("a1", first.Call("Agent", `{"prompt":"Go"}`))
			claudeRecovers(child, recoveryOfFirst(schemas.ModeContinue, "claude-code"))
			child.Create("child.md", "")
			child.Save()
			first.Save()
		},
		"a session that only asked about it": func(w *fixture.World, _ *fixture.Claude) {
			other := w.Claude("other", w.Project)
			claudeRecovers(other, recoveryOfFirst(schemas.ModeSummarize, "claude-code"))
			other.Say("It was converting units.")
			other.Save()
		},
		"a session that was told to keep off": func(w *fixture.World, _ *fixture.Claude) {
			other := w.Claude("other", w.Project)
			claudeRecovers(other, recoveryOfFirst(schemas.ModeObserveOnly, "claude-code"))
			other.Create("notes.md", "")
			other.Save()
		},
		"a session that printed a handover": func(w *fixture.World, _ *fixture.Claude) {
			other := w.Claude("other", w.Project)
			other.Prompt("Show me the handover.")
			other.Run("mcp-recover continue --print", 0, history.HandoverOpening("claude-code", "first"))
			other.Create("notes.md", "")
			other.Save()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			first := w.Interrupted("first")
			happen(w, first)
			if reply := runHook(&first.Log, atPrompt); reply != (hookReply{}) {
				t.Errorf("reply: %+v", reply)
			}
			wantPhrases(t, notice(&first.Log), "!mcp-recover")
		})
	}
}

func TestNeitherASubagentNorTheSuccessorIsTold(t *testing.T) {
	w := fixture.New(t)
	first := w.Interrupted("first")
	second := handedOver(w, "second", "claude-code", "first")
	second.Create("README.md", "Metres.\n")
	second.Finish("Done.")
	second.Save()
	subagent := runHook(&first.Log, atPrompt+`,"agent_id":"a1"`)
	wantPhrases(t, subagent.Specific.Context+notice(&second.Log), "!mcp-recover")
}

// The sample database of OpenCode's reader is given a handover as its first prompt.
func TestATakeoverIsFoundInADatabase(t *testing.T) {
	w := fixture.New(t)
	w.Now = time.Date(2025, 2, 1, 0, 0, 0, 0, time.UTC)
	first := w.Interrupted("first")
	files := clienttest.Load(t, "../../evidence/clients/opencode/testdata/story.txtar")
	for name, script := range files {
		script = strings.ReplaceAll(script, clienttest.Dir, filepath.ToSlash(w.Project))
		files[name] = strings.Replace(script, "Add a frost warning.", history.HandoverOpening("claude-code", "first"), 1)
	}
	files.Write(t, w.Home)
	reply := runHook(&first.Log, atPrompt)
	wantPhrases(t, reply.Specific.Context, "OpenCode session ses_1a1a", "It changed")
}

func TestAPayloadMayBeginWithAByteOrderMark(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("first")
	var out strings.Builder
	payload := "\uFEFF" + payloadOf(&w.Claude("fresh", w.Project).Log, atStart)
	w.Must(answerHook(t.Context(), &tools.Service{Env: w.Env()}, strings.NewReader(payload), &out))
	wantPhrases(t, out.String(), "SessionStart", "recover_session")
}

func TestTheGreeting(t *testing.T) {
	w := fixture.New(t)
	fresh := w.Claude("fresh", w.Project)
	done := w.Codex("done", w.Project, "")
	done.Prompt("Add a licence.")
	done.Create("LICENSE", "")
	done.Finish("Added.")
	done.Save()
	if reply := runHook(&fresh.Log, atStart); reply != (hookReply{}) {
		t.Errorf("beside finished work: reply: %+v", reply)
	}
	w.Interrupted("first")
	for _, event := range []string{atStart, atClear} {
		reply := runHook(&fresh.Log, event)
		wantPhrases(t, reply.Specific.Context, "A claude-code session in this project stopped unfinished (usage_limit)")
	}
}

// crowd fills a home with other projects' sessions and some of this one's, half in Claude Code and half in Codex.
func crowd(w *fixture.World, sessions int) {
	for i := range sessions / 2 {
		dir := filepath.Join(w.Home, fmt.Sprint("project", i%20))
		if i%20 == 0 {
			dir = w.Project
		}
		claude := w.Claude(fmt.Sprintf("%08d-claude", i), dir)
		claude.Prompt("Explain the tables.")
		claude.Run("cat tables.md", 0, strings.Repeat("a row of the table\n", 5000))
		claude.Record("assistant", `"message":{"model":"claude","stop_reason":"end_turn","content":[{"type":"text","text":"They list tides."}]}`)
		claude.Save()
		codex := w.Codex(fmt.Sprintf("%08d-codex", i), dir, "")
		codex.Prompt("Explain the tables.")
		codex.Run("cat tables.md", 0, strings.Repeat("a row of the table\n", 2500))
		codex.Finish("They list tides.")
		codex.Save()
	}
	w.Must(os.RemoveAll(filepath.Join(w.Home, ".claude", "sessions")))
}

// BenchmarkHook times whole processes in a home with 600 sessions of 100 KB. The baseline, --version, only starts the program.
func BenchmarkHook(b *testing.B) {
	binary := buildBinary(b)
	w := fixture.New(b)
	old := w.Interrupted("old")
	old.Prompt("Leave it.")
	old.Record("assistant", `"message":{"model":"claude","stop_reason":"end_turn","content":[{"type":"text","text":"Left."}]}`)
	old.Save()
	crowd(w, 600)
	own := w.Interrupted("own")
	run := func(name, argument, payload string, speaks bool) {
		b.Run(name, func(b *testing.B) {
			fastest := time.Hour // what a busy machine disturbs least
			for b.Loop() {
				start := time.Now()
				process := exec.Command(binary, argument)
				process.Dir = w.Project
				process.Env = w.Env().Vars
				process.Stdin = strings.NewReader(payload)
				if output, err := process.Output(); err != nil || speaks != (len(output) > 0) {
					b.Fatal(err, string(output))
				}
				fastest = min(fastest, time.Since(start))
			}
			b.ReportMetric(fastest.Seconds()*1000, "fastest-ms")
		})
	}
	run("version", "--version", "", true)
	w.Write("Plans.md", "- [ ] [ralph] Keep the reminder quiet `cc:WIP`\n")
	run("edit", "hook", payloadOf(&own.Log, `"hook_event_name":"PostToolUse","tool_name":"Edit"`), false)
	run("startup", "hook", payloadOf(&own.Log, atStart), false)
	run("prompt", "hook", payloadOf(&own.Log, atPrompt), false)
	run("resume_of_the_oldest", "hook", payloadOf(&old.Log, atResume), false)
	clienttest.Load(b, "../../evidence/clients/opencode/testdata/story.txtar").Write(b, w.Home)
	run("prompt_beside_a_changed_database", "hook", payloadOf(&own.Log, atPrompt), false)
	handedOver(w, "second", "claude-code", "own").Save()
	run("takeover", "hook", payloadOf(&own.Log, atPrompt), true)
}
