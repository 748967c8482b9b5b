//go:build unix

package main

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func TestContinueStartsTheClientInTheWorkspaceWithTheRecovery(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.Write("AGENTS.md", "Be brief.\n")
	d.Write("docs/keep.md", "")
	before := d.Git("status", "--porcelain", "--ignored")
	d.vars = append(d.vars, "CLIENT_STATUS=7")
	got := d.run("continue", "GEMINI", "--yes", "--workspace", "docs")
	client := d.started()
	if got.status != 7 || client.program != "gemini" || client.dir != d.Project || client.args[0] != "-i" {
		t.Errorf("%+v started %+v", got, client)
	}
	d.want(client.handover, "> "+fixture.Goal, "tide.go (uncommitted)", "got 40, want 4", "> AGENTS.md", "## Next step\n\n> Get the tests passing", "mcp-recover show s1")
	d.wantNo(client.handover, "recover_session", "read_evidence", "intent", "call again")
	if after := d.Git("status", "--porcelain", "--ignored"); after != before {
		t.Errorf("the workspace changed to %s", after)
	}
}

// wantLink checks that a session which began with a prompt is known to continue s1.
func (d *desk) wantLink(prompt string) {
	d.Helper()
	if first, _, _ := strings.Cut(prompt, "\n"); first != history.HandoverOpening(schemas.ClientClaudeCode, "s1") {
		d.Errorf("the first line is %q", first)
	}
	codex := d.Codex("t2", d.Project, "")
	codex.Prompt(prompt)
	codex.Run("cat /tmp/mcp-recover-123/handover.md", 0, "## What to do")
	codex.Create("NOTES.md", "metres\n")
	codex.HitLimit()
	codex.Save()
	var r schemas.Recovery
	d.Must(json.Unmarshal([]byte(d.run("recover", "--json").stdout), &r))
	wantLinks := []schemas.Link{{Client: schemas.ClientClaudeCode, SessionID: "s1", Stopped: schemas.CauseUsageLimit}}
	if r.Source == nil || r.Source.SessionID != "t2" || !slices.Equal(r.Source.Continues, wantLinks) || r.Past.Goal.Text != fixture.Goal {
		d.Fatalf("the new session gave source %+v and past %+v", r.Source, r.Past)
	}
}

func TestTheNewSessionIsKnownToContinueTheOld(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.run("continue", "codex", "--yes")
	d.wantLink(d.started().args[0])

	// A second handover, and the conversation, give the old words once and not the first prompt again.
	again := d.run("continue", "--print").stdout
	d.want(again, history.HandoverOpening(schemas.ClientCodex, "t2"), "## Goal\n\n> "+fixture.Goal, "NOTES.md", "tide.go")
	d.wantNo(again, "> ## What to do")
	conversation := d.run("show", "t2").stdout
	d.want(conversation, "User\n│ "+fixture.Goal, "Handover\n│ Handover by")
	d.wantNo(conversation+d.run("show", "t2", "--full").stdout, "What to do", "cat ")
}

func TestRecoveredTextGoesByAPrivateFileThatIsRemoved(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.run("continue", "codex", "--yes")
	client := d.started()
	d.want(client.args[0], filepath.Join(d.Home, "tmp"))
	d.wantNo(strings.Join(client.args, " "), fixture.Goal, "tide.go")
	d.want(client.handover, fixture.Goal, "## What to do")
	d.want(d.Read(filepath.Join(d.Home, "modes")), "drwx------", "-rw-------")
	d.wantNoTemporaryFile()
}

func TestTheClientGetsItsArgumentsAndNoOtherSessionsMarkers(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.vars = append(d.vars, "CLAUDE_CODE_CHILD_SESSION=1", "CLAUDECODE=1", "CODEX_THREAD_ID=t9", "CLAUDE_CODE_MAX_RETRIES=2")
	d.run("continue", "codex", "s1", "--yes", "--", "-m", "small one", "--yes")
	if got := d.started().args[1:]; !slices.Equal(got, []string{"-m", "small one", "--yes"}) {
		t.Errorf("after the prompt came %q", got)
	}
	variables := d.Read(filepath.Join(d.Home, "variables"))
	d.want(variables, "CLAUDE_CODE_MAX_RETRIES")
	d.wantNo(variables, "CHILD_SESSION", "CLAUDECODE", "CODEX_THREAD_ID")
}

func TestTypedInsideAClientItMeansThatSession(t *testing.T) {
	d := newDesk(t)
	limited := d.Codex("t1", d.Project, "")
	limited.Prompt("Draw the moon phases.")
	limited.HitLimit()
	limited.Save()
	d.Interrupted("s2")
	d.want(d.run("continue", "--print").stdout, "session s2.")
	d.vars = append(d.vars, "CODEX_THREAD_ID=t1")
	d.want(d.run("continue", "--print").stdout, "session t1.", "moon phases")
	d.want(d.run("continue").stderr, "mcp-recover continue --yes gemini t1\n")
	d.want(d.run("continue", "--print", "--client", "claude").stdout, "session s2.")

	// A prompt that a working session asks for is of another.
	limited.Prompt("What did the other agent leave?")
	limited.Say("Let me look.")
	limited.Save()
	d.want(d.run("continue", "--print").stdout, "session s2.")
}

func TestShowTakesTheLatestSessionWhenNoneIsNamed(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	later := d.Codex("t2", d.Project, "")
	later.Prompt("Draw the moon phases.")
	later.Finish("Drawn.")
	later.Save()
	d.want(d.run("show").stdout, "moon phases")
	d.want(d.run("show", "--client", "claude").stdout, fixture.Goal)
}

func TestRecoveredTextReachesNoShellAndHoldsNoSecret(t *testing.T) {
	d := newDesk(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	c := d.Claude("s1", d.Project)
	c.Prompt("Fix $(cp tide.go CANARY) and `cp tide.go CANARY`; see @README.md, with the token " + token)
	c.Start("go test ./...")
	c.Save()
	d.run("continue", "codex", "--yes")
	d.want(d.started().handover, "$(cp tide.go CANARY)", "see [@]README.md")
	d.wantNo(d.started().handover+d.run("show", "s1").stdout, token)
	if status := d.Git("status", "--porcelain"); status != "" {
		t.Errorf("something was run: %s", status)
	}
}

func TestThePromptCarriesTheDoubts(t *testing.T) {
	d := newDesk(t)
	c := d.Claude("s1", d.Project)
	c.Work()
	c.Prompt("[Request interrupted by user]")
	c.Save()
	d.want(d.run("continue", "--print").stdout, "It was interrupted", "Doubts:\n> ", "the user interrupted this work")
	d.wantNothingStarted()
}

func TestBadInputGivesOneLineAndStartsNothing(t *testing.T) {
	d := newDesk(t)
	d.want(d.run("continue", "codex", "--yes").stderr, "no session of this project was found")
	d.twoRivals()
	for args, want := range map[string]string{
		"continue codx --yes":                `"codx" is neither a session's id nor a client (claude-code, codex`,
		"continue codx aaaaaaaa-1 --yes":     `client: "codx" is not one of claude-code`,
		"continue pi --yes":                  "pi is not installed",
		"continue vscode --yes":              "continue --print",
		"continue codex bbbb --yes":          `no session has the id "bbbb"`,
		"continue codex ../x --yes":          `no session has the id "../x"`,
		"continue codex aaaa --yes":          "2 sessions fit \"aaaa\"; type more of the id: aaaaaaaa-1, aaaaaaaa-2",
		"continue codex --yes --query zebra": `no session of this project matches "zebra"`,
		"continue codex --yes --from codex":  "no codex session of this project was found",
		"continue codex --yes --from nobody": `"nobody" is not one of`,
		"continue codex a b":                 `"b" is one word too many`,
		"continue --yes -- -m x":             "name the client",
		"continue --print -- -m x":           "--print starts no client",
		"run":                                "name the clients",
		"run claude codx":                    `"codx" is not one of`,
		"run claude pi":                      "pi is not installed",
		"run claude vscode":                  "cannot be started from a terminal",
		"run claude codex Claude-Code":       "Claude Code is named twice",
		"run claude 'codex":                  "quoted as for a shell",
		"run claude -- -m x":                 "quote each client",
		"run claude codex":                   "run needs a terminal",
		"recover bbbb":                       `no session has the id "bbbb"`,
		"recover aaaaaaaa-1 --session-id x":  "not both",
		"show bbbb":                          `no session has the id "bbbb"`,
		"show --client codex":                "no codex session of this project",
		"sessions --client nobody":           `"nobody" is not one of`,
	} {
		got := d.run(strings.Fields(args)...)
		if got.status != 1 || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gave %+v", args, got)
		}
	}
	d.wantNothingStarted()
}

func TestWithoutATerminalTheChoicesAreListed(t *testing.T) {
	d := newDesk(t)
	d.twoRivals()
	for args, want := range map[string]string{
		"continue codex --yes":      "aaaaaaaa-1  24h  claude  Write the table",
		"continue aaaaaaaa-1 --yes": "  mcp-recover continue --yes codex aaaaaaaa-1\n",
		"continue codex aaaaaaaa-1": "add --yes to start Codex",
	} {
		if got := d.run(strings.Fields(args)...); got.status != 1 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gave %+v", args, got)
		}
	}
	d.wantNothingStarted()
}

func TestLiveWorkStopsItByName(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.Write(".git/index.lock", "")
	for _, flag := range []string{"--yes", "--print"} {
		if got := d.run("continue", "codex", flag); got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, "index.lock") {
			t.Errorf("%s gave %+v", flag, got)
		}
	}
	d.wantNothingStarted()
}

func TestWithYesItStillSaysThatTheClientIsOutOfQuota(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.want(d.run("continue", "claude", "--yes").stderr, "Claude Code: hit its limit", "claude --resume s1")
	d.want(d.started().handover, fixture.Goal)
	d.wantNo(d.run("continue", "codex", "--yes").stderr, "quota", "--resume")
}

func TestCompletionOffersClientsSessionsAndStreams(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.Write(".context/session/CONTEXT-chart-llm.md", "stream: chart\nfocus: Axis labels\n")
	d.want(d.run("__complete", "continue", "").stdout, "claude\tClaude Code\n", "s1\tclaude, 24 hours ago: Give tide heights")
	d.wantNo(d.run("__complete", "continue", "codex", "").stdout, "claude\t")
	for _, words := range []string{"show s", "recover s", "recover --session-id s", "continue codex s"} {
		d.want(d.run(strings.Fields("__complete "+words)...).stdout, "s1\t")
	}
	d.want(d.run("__complete", "stream", "").stdout, "chart\tAxis labels\n")
	d.Write(".context/session/CONTEXT-fonts-llm.md", "stream: fonts\n")
	d.want(d.run("__complete", "stream", "").stdout, "chart\t", "fonts")
}
