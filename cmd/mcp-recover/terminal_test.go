//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"mcp-recover/internal/fixture"
)

const (
	columns = 80
	rows    = 24
	down    = "\x1b[B"
	// keysLine is the last line that a picker draws.
	keysLine = "Esc cancel"
)

// A terminal is a command that runs in a pseudo-terminal, with an emulator to show its screen.
type fakeTerminal struct {
	*desk
	cmd      *exec.Cmd
	pty      *os.File
	output   chan []byte
	emulator *vt.Emulator
	raw      strings.Builder
}

func (d *desk) open(args ...string) *fakeTerminal {
	d.Helper()
	t := &fakeTerminal{desk: d, cmd: d.command(args...), output: make(chan []byte, 1024), emulator: vt.NewEmulator(columns, rows)}
	var err error
	t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Cols: columns, Rows: rows})
	d.Must(err)
	d.Cleanup(func() {
		_ = t.cmd.Process.Kill() // It has usually ended.
		_ = t.pty.Close()
	})
	go func() { _, _ = io.Copy(t.pty, t.emulator) }() // A terminal answers questions about itself.
	go func() {
		defer close(t.output)
		for {
			buffer := make([]byte, 4096)
			count, err := t.pty.Read(buffer)
			t.output <- buffer[:count]
			if err != nil {
				return
			}
		}
	}()
	return t
}

func (t *fakeTerminal) screen() string {
	lines := strings.Split(t.emulator.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// receive puts more output on the screen, and returns false once the command has closed its terminal.
func (t *fakeTerminal) receive() bool {
	t.Helper()
	select {
	case output, open := <-t.output:
		t.raw.Write(output)
		_, _ = t.emulator.Write(output) // It writes to memory.
		return open
	case <-time.After(time.Minute):
		t.Fatalf("the command hangs at\n%s", t.screen())
		return false
	}
}

// awaitPicker returns the screen once a picker is drawn whole and a phrase is on it.
func (t *fakeTerminal) awaitPicker(phrase string) string {
	t.Helper()
	for !strings.Contains(t.screen(), phrase) || !strings.HasSuffix(t.screen(), keysLine) {
		if !t.receive() {
			t.Fatalf("the command ended without %q:\n%s", phrase, t.screen())
		}
	}
	return t.screen()
}

func (t *fakeTerminal) press(keys string) {
	t.Helper()
	_, err := t.pty.WriteString(keys)
	t.Must(err)
}

// end returns the last screen of a command that has to exit with a status.
func (t *fakeTerminal) end(status int) string {
	t.Helper()
	for open := true; open; {
		open = t.receive()
	}
	_ = t.cmd.Wait() // The status is checked next.
	if got := t.cmd.ProcessState.ExitCode(); got != status || t.emulator.CursorHidden() {
		t.Errorf("status %d, want %d and a cursor:\n%s", got, status, t.screen())
	}
	return t.screen()
}

func TestContinueShowsASummaryAndAsksOnce(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("5a3f1c9e-7b20")
	terminal := d.open("continue")
	want := `Claude Code session 5a3f1c9e · ~/almanac · 24 hours ago

Goal       Give tide heights in metres. Never round before the last step.
Files      tide.go
Check      go test ./...: failed (out of date; edited after it: tide.go)
Stopped    It hit its usage limit.
Next       Get the tests passing
           Rerun ` + "`go test ./...`" + `: it failed, and has not run since the edit to
           tide.go.

Carry on?
>  Start Codex
   Start Gemini CLI
   Resume in Claude Code   hit its limit 24 hours ago; no reset is on record
   Start Claude Code       hit its limit 24 hours ago; no reset is on record
   Choose another session
↑/↓ move · Enter choose · Esc cancel`
	if got := terminal.awaitPicker("Carry on?"); got != want {
		t.Errorf("the screen is\n%s", got)
	}
	terminal.press(down)
	terminal.awaitPicker(">  Start Gemini CLI")
	terminal.press("\r")
	if got := terminal.end(0); !strings.HasSuffix(got, "tide.go.\n\nStarting Gemini CLI…") || d.started().program != "gemini" {
		t.Errorf("the screen is\n%s", got)
	}
}

func TestACancelledPickerStartsNothingAndRestoresTheTerminal(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	for _, keys := range []string{"\x1b", "\x03", "n\r", ""} {
		terminal := d.open("continue", "codex")
		terminal.awaitPicker("Start Codex")
		if keys == "" {
			d.Must(terminal.cmd.Process.Signal(syscall.SIGTERM))
		}
		terminal.press(keys)
		d.want(terminal.end(1), "mcp-recover: cancelled; nothing was started")
		// A terminal in raw mode would not have added the carriage return.
		d.want(terminal.raw.String(), "started\r\n")
	}
	d.wantNothingStarted()
}

func TestTheSessionIsPickedWhenSeveralAreAsLikely(t *testing.T) {
	d := newDesk(t)
	d.twoRivals()
	terminal := d.open("continue", "codex")
	d.want(terminal.awaitPicker("Files      aaaaaaaa-2.txt"), "Which session?", "claude  main  usage limit  Write the table aaaaaaaa-1")
	terminal.press(down)
	terminal.awaitPicker("Files      aaaaaaaa-1.txt")
	terminal.press(down + "\r")
	terminal.awaitPicker("Claude Code session aaaaaaaa-2")
	terminal.press(down + "\r")
	terminal.awaitPicker("Which session?")
	terminal.press(down + "\r")
	terminal.awaitPicker("Claude Code session aaaaaaaa-1")
	terminal.press("\r")
	terminal.end(0)
	d.want(d.started().handover, "session aaaaaaaa-1.")
}

func TestTheNativeResumeComesFirstWhereNothingBlocksIt(t *testing.T) {
	d := newDesk(t)
	d.Write("docs/keep.md", "")
	c := d.Claude("s1", d.Path("docs"))
	c.Work()
	c.Save()
	terminal := d.open("continue", "claude")
	terminal.awaitPicker(">  Resume in Claude Code   reopens the whole conversation")
	terminal.press("\r")
	terminal.end(0)
	if got := d.started(); !slices.Equal(got.args, []string{"--resume", "s1"}) || got.dir != d.Path("docs") {
		t.Errorf("started %+v", got)
	}
}

func TestNamingTheClientThatIsOutOfQuotaOffersTheOthersFirst(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	d.want(d.open("continue", "claude").awaitPicker("Carry on?"), "Claude Code: hit its limit", ">  Start Codex")
}

func TestWorkThatBeginsWhileTheQuestionWaitsStopsIt(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("s1")
	terminal := d.open("continue", "codex")
	terminal.awaitPicker("Start Codex")
	d.Write(".git/index.lock", "")
	terminal.press("\r")
	d.want(terminal.end(1), "changing the workspace")
	d.wantNothingStarted()
}

func TestRecoverFitsTheScreenAndEndsWithTheCommand(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("5a3f1c9e-7b20")
	terminal := d.open("recover", "5a3f")
	got := terminal.end(0)
	if !strings.HasPrefix(got, "Claude Code session 5a3f1c9e") || !strings.HasSuffix(got, "Carry on   mcp-recover continue 5a3f1c9e") {
		t.Errorf("the screen is\n%s", got)
	}
	d.want(got, fixture.Goal, "→ Get the tests passing", "Next       Get the tests passing")
	d.wantNo(got, "**", "# ", "the user")
	d.want(terminal.raw.String(), "\x1b[1;36m")
}

func TestSessionsFitsTheScreenWithWideCharacters(t *testing.T) {
	d := newDesk(t)
	d.Interrupted("5a3f1c9e-7b20")
	codex := d.Codex("01a2aba1-f139", d.Project, `,"git":{"branch":"潮汐"}`)
	codex.Prompt(strings.Repeat("潮位表を作る。", 4))
	codex.Finish("Done.")
	codex.Save()
	elsewhere := d.Codex("01a2aba1-f2c0", d.Home, "")
	elsewhere.Prompt("Tidy up")
	elsewhere.Save()
	want := `Claude Code: hit its limit 24 hours ago; no reset is on record

ID           AGE  CLIENT  BRANCH  ENDED        TITLE
01a2aba1-f1  24h  codex   潮汐    finished     潮位表を作る。潮位表を作る。潮位…
5a3f1c9e     24h  claude  main    usage limit  Give tide heights in metres. Nev…

Look       mcp-recover recover 5a3f1c9e
Carry on   mcp-recover continue 5a3f1c9e`
	if got := d.open("sessions").end(0); got != want {
		t.Errorf("the screen is\n%s", got)
	}
	d.want(d.open("sessions", "--all").end(0), "PROJECT", "almanac", "Tidy up")
	for _, filter := range []string{"--unfinished", "--client=Claude", "--query=metres"} {
		got := d.open("sessions", filter).end(0)
		d.want(got, "5a3f1c9e")
		d.wantNo(got, "codex")
	}
}

func TestNoTranscriptReachesTheTerminalWithAnEscapeSequence(t *testing.T) {
	d := newDesk(t)
	const escapes = "\x1b]0;title\a \x1b[2J \u009b31m \u202e"
	c := d.Claude("s1", d.Project)
	c.Prompt("Chart the tides " + escapes)
	c.Todos(0, "Draw "+escapes)
	c.Create("plot\x1b[2J.go", escapes)
	c.Run(fixture.Check, 1, "--- FAIL: "+escapes)
	c.Say(escapes)
	c.Start("echo " + escapes)
	c.Save()
	d.vars = append(d.vars, "NO_COLOR=1")
	for _, args := range []string{
		"recover", "recover --json", "sessions", "show s1", "show s1 --full", "show s1 --json", "resume --session-id s1",
		"continue codex --yes", "continue --print", "__complete show s",
	} {
		terminal := d.open(strings.Fields(args)...)
		terminal.end(0)
		d.want(terminal.raw.String(), "Chart the tides")
		d.wantNo(terminal.raw.String(), "\x1b", "\a", "\u009b", "\u202e")
	}
}
