//go:build proof && linux

package proof

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var longestWait = flag.Duration("wait", 2*time.Minute, "how long to wait for a client before giving up")

// A machine is an empty home folder with one small project in it.
type machine struct {
	*testing.T
	dir, home, project string
	vars               []string
}

func newMachine(t *testing.T) *machine {
	dir := filepath.Join(*scratchDir, strings.TrimPrefix(t.Name(), "Test"))
	m := &machine{T: t, dir: dir, home: filepath.Join(dir, "home"), project: filepath.Join(dir, "home", "textkit")}
	m.must(os.Mkdir(dir, 0o700))
	m.must(os.Mkdir(filepath.Join(dir, "tmp"), 0o700))
	node, err := exec.LookPath("node")
	m.must(err)
	path := []string{filepath.Join(*scratchDir, "bin"), filepath.Join(*clientsDir, "node_modules", ".bin"), filepath.Dir(node), "/usr/bin", "/bin"}
	m.vars = []string{
		"HOME=" + m.home, "TMPDIR=" + filepath.Join(dir, "tmp"), "PATH=" + strings.Join(path, ":"),
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color", "NPM_CONFIG_UPDATE_NOTIFIER=false",
		"DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	m.write(filepath.Join(m.home, ".gitconfig"), "[user]\nname = proof\nemail = proof@example.com\n")
	for name, content := range projectFiles {
		m.write(filepath.Join(m.project, name), content)
	}
	m.run("sh", "-c", "git init -q -b main && git add -A && git commit -qm 'Add shout'")
	return m
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(path, content string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte(content), 0o600))
}

// try runs a command in the project; env finds the program on the machine's own PATH.
func (m *machine) try(argv ...string) (string, error) {
	cmd := exec.Command("env", argv...)
	cmd.Dir, cmd.Env = m.project, m.vars
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (m *machine) run(argv ...string) string {
	m.Helper()
	output, err := m.try(argv...)
	if err != nil {
		m.Fatalf("%v: %v\n%s", argv, err, output)
	}
	return output
}

func (m *machine) wantText(what, text string, phrases ...string) {
	m.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			m.Errorf("%s lacks %q:\n%.3000s", what, phrase, text)
		}
	}
}

// A terminal is a client running in a tmux server of its own.
type terminal struct {
	*machine
	socket string
}

func (m *machine) open(name string, argv ...string) terminal {
	return m.openSized(name, 160, 50, argv...)
}

func (m *machine) openSized(name string, columns, rows int, argv ...string) terminal {
	t := terminal{m, filepath.Join(m.dir, name+".tmux")}
	t.tmux(append([]string{"-f", "/dev/null", "new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "env"}, argv...)...)
	return t
}

func (t terminal) tmux(args ...string) {
	t.Helper()
	t.run(append([]string{"tmux", "-S", t.socket}, args...)...)
}

func (t terminal) screen() (text string, open bool) {
	text, err := t.try("tmux", "-S", t.socket, "capture-pane", "-p")
	return text, err == nil
}

func (t terminal) until(what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(*longestWait); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			text, _ := t.screen()
			t.Fatalf("gave up waiting for %s:\n%s", what, text)
		}
	}
}

func (t terminal) await(phrase string) {
	t.Helper()
	t.until(phrase+" on the screen", func() bool {
		text, _ := t.screen()
		return strings.Contains(text, phrase)
	})
	t.settle()
}

// settle leaves time for a client to finish what follows its drawing, and to tell Enter from a paste.
func (terminal) settle() { time.Sleep(1500 * time.Millisecond) }

func (t terminal) enter(line string) {
	t.Helper()
	t.tmux("set-buffer", line, ";", "paste-buffer", "-p")
	t.await(line[:min(len(line), 30)])
	t.tmux("send-keys", "Enter")
}

func (t terminal) leave(command string) {
	t.Helper()
	t.enter(command)
	t.until("the client to exit", func() bool {
		_, open := t.screen()
		return !open
	})
}

// indent keeps an inner test's verdict lines from being read as the outer one's.
func indent(output []byte) []byte {
	return append([]byte("| "), bytes.ReplaceAll(bytes.TrimSpace(output), []byte("\n"), []byte("\n| "))...)
}
