//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"

	"mcp-recover/internal/fixture"
)

// staying is a stand-in that leaves the terminal as Codex does, starts a helper, and stays until a line tells it its status.
const staying = `#!/bin/sh
stty raw -echo; printf '\033[?1049h\033[?25l'
sleep 600 &
printf '%s\0' "${0##*/}" "$(pwd -P)" "$@" >"$HOME/started"
for file in "$TMPDIR"/*/*; do [ -f "$file" ] && cp "$file" "$HOME/copy"; done
echo $$ $! >"$HOME/pids"
trap 'printf interrupted' INT
printf '%s is open. ' "${0##*/}"
until read -r status; do :; done
kill $!; printf '\033[?1049l\033[?25h'
exit "$status"
`

func newRelayDesk(t *testing.T) *desk {
	d := newDesk(t)
	d.link("stty", "sleep")
	for _, name := range []string{"claude", "codex"} {
		d.Must(os.WriteFile(filepath.Join(d.Home, "bin", name), []byte(staying), 0o700))
	}
	return d
}

func (t *fakeTerminal) await(phrase string) {
	t.Helper()
	for !strings.Contains(t.screen(), phrase) {
		if !t.receive() {
			t.Fatalf("the command ended without %q:\n%s", phrase, t.screen())
		}
	}
}

// awaitClient returns once a stand-in runs, and sets the clock for what it is about to record.
func (t *fakeTerminal) awaitClient(name string) (pids []string) {
	t.Helper()
	t.await(name + " is open.")
	t.Now = time.Now()
	return strings.Fields(t.Read(filepath.Join(t.Home, "pids")))
}

// wantGone waits, since a process that has lost its parent is reaped by another.
func (d *desk) wantGone(pids []string) {
	d.Helper()
	for _, word := range pids {
		pid, err := strconv.Atoi(word)
		d.Must(err)
		d.eventually("the end of process "+word, func() bool {
			status, _ := os.ReadFile("/proc/" + word + "/status")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(status), "zombie")
		})
	}
}

func (d *desk) eventually(what string, done func() bool) {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("gave up waiting for %s", what)
		}
	}
}

func limitUntil(c *fixture.Claude, reset time.Time) {
	c.Record("assistant", fmt.Sprintf(`"message":{"model":"<synthetic>","content":[{"type":"text","text":"Limit reached"}]},`+
		`"isApiErrorMessage":true,"error":"rate_limit","quotaLimits":{"resetsAt":%d}`, reset.Unix()))
	c.Save()
}

// claudeMeetsItsLimit returns at the countdown to the next client.
func (t *fakeTerminal) claudeMeetsItsLimit() {
	t.Helper()
	pids := t.awaitClient("claude")
	c := t.Claude("s1", t.Project)
	c.Work()
	limitUntil(c, t.Now.Add(3*time.Hour))
	t.await("Esc cancel")
	t.wantGone(pids)
}

func TestRunHandsOverAtEachLimitAndComesBackWithTheNews(t *testing.T) {
	d := newRelayDesk(t)
	terminal := d.open("run", "claude --model 'big one'", "codex", "--prompt", "Chart the tides.")
	before, err := term.GetState(int(terminal.pty.Fd()))
	d.Must(err)
	terminal.claudeMeetsItsLimit()
	d.want(strings.Join(d.started().args, "|"), "Chart the tides.|--model|big one")
	d.want(terminal.screen(), "Claude Code session s1", "Starting Codex in")

	terminal.awaitClient("codex")
	second := d.started()
	d.want(second.handover, fixture.Goal, "tide.go")
	d.want(strings.Join(second.args, "|"), "|--no-daemon")
	codex := d.Codex("t2", d.Project, "")
	codex.Prompt(second.args[0])
	codex.Say("The notes give metres now.")
	codex.Create("NOTES.md", "metres\n")
	codex.HitLimit()
	codex.Save()
	terminal.await("Reopening Claude Code in")
	d.wantNoTemporaryFile()
	terminal.press("\r")

	terminal.awaitClient("claude")
	back := d.started()
	d.want(strings.Join(back.args, "|"), "--resume|s1|Handover by mcp-recover from codex session t2.", "|--model|big one")
	d.want(back.handover, "The notes give metres now.", "NOTES.md")
	d.wantNo(back.handover+strings.Join(back.args, " "), fixture.Goal, "Chart the tides.")
	terminal.press("7\n")
	terminal.end(7)
	if after, err := term.GetState(int(terminal.pty.Fd())); err == nil && *after != *before {
		t.Error("the terminal was left raw")
	}
	d.wantNoTemporaryFile()
}

func TestACancelledHandoverSaysHowToGoOn(t *testing.T) {
	d := newRelayDesk(t)
	terminal := d.open("run", "claude")
	terminal.claudeMeetsItsLimit()
	terminal.press("\x03")
	d.want(terminal.end(1), "Waiting for Claude Code", "cancelled; to carry on later, run: mcp-recover continue s1")
}

func TestWithNoResetOnRecordRunStops(t *testing.T) {
	d := newRelayDesk(t)
	terminal := d.open("run", "claude")
	terminal.awaitClient("claude")
	d.Interrupted("s1")
	d.want(terminal.end(1), "no reset is on record")
}

func TestLostEditsArePutToTheUser(t *testing.T) {
	d := newRelayDesk(t)
	terminal := d.open("run", "claude", "codex")
	terminal.awaitClient("claude")
	c := d.Claude("s1", d.Project)
	c.Prompt(fixture.Goal)
	c.Create("NOTES.md", "metres\n")
	d.Must(os.Remove(d.Path("NOTES.md")))
	c.HitLimit()
	c.Save()
	terminal.awaitPicker("Bring the edits back?")
	terminal.press("\r")
	terminal.awaitClient("codex")
	d.want(d.Read("NOTES.md"), "metres")
	d.want(d.started().handover, "NOTES.md (uncommitted)")
	terminal.press("0\n")
	terminal.end(0)
}

func TestRunLeavesNothingBehindHoweverItEnds(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			d := newRelayDesk(t)
			terminal := d.open("run", "claude", "codex")
			terminal.claudeMeetsItsLimit()
			terminal.press("\r")
			pids := terminal.awaitClient("codex")
			d.Must(terminal.cmd.Process.Signal(signal))
			d.wantGone(pids)
			d.eventually("the prompt's file to go", func() bool { return len(d.temporaryFiles()) == 0 })
			if signal != syscall.SIGKILL {
				terminal.end(128 + int(signal))
			}
		})
	}
}

func TestACtrlCThatTheClientAnswersEndsNothing(t *testing.T) {
	d := newRelayDesk(t)
	terminal := d.open("run", "claude", "codex")
	terminal.awaitClient("claude")
	d.Must(syscall.Kill(-terminal.cmd.Process.Pid, syscall.SIGINT))
	terminal.await("interrupted")
	terminal.claudeMeetsItsLimit()
	terminal.press("\r")
	terminal.awaitClient("codex")
	terminal.press("0\n")
	terminal.end(0)
}

func TestRunPassesOverAClientThatIsOutAndEndsWithOneThatExits(t *testing.T) {
	d := newDesk(t)
	d.Now = time.Now().Add(-time.Hour)
	elsewhere := d.Claude("s1", filepath.Join(d.Home, "notes"))
	elsewhere.Prompt("Tidy the notes.")
	limitUntil(elsewhere, time.Now().Add(time.Hour))
	d.vars = append(d.vars, "CLIENT_STATUS=3")
	d.want(d.open("run", "claude", "codex", "gemini").end(3), "Claude Code: out of quota until")
	if got := d.started(); got.program != "codex" || got.handover != "" {
		t.Errorf("started %+v", got)
	}
}
