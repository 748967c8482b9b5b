//go:build proof

// On Windows the built program runs with Windows paths in its sessions, and stand-ins for the
// clients. The tests need mcp-recover.exe and git.exe on PATH. scripts/check-wine.sh runs them under wine.

package proof

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

// roleVariable makes a copy of this test program stand in for a client.
const roleVariable = "STAND_IN"

func TestMain(m *testing.M) {
	if host.ProgramName(os.Args[0]) == "git" {
		os.Exit(actAsGit())
	}
	switch os.Getenv(roleVariable) {
	case "wait":
		fmt.Println("started")
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "record":
		recordStart()
	default:
		os.Exit(m.Run())
	}
}

// A start is how a stand-in was started.
type start struct {
	Args []string
	Dir  string
	File string // the content of the prompt's file, if there is one
}

func recordStart() {
	dir, _ := os.Getwd()
	record := start{Args: os.Args[1:], Dir: dir}
	files, _ := filepath.Glob(filepath.Join(os.TempDir(), "mcp-recover-*", "*.md"))
	for _, file := range files {
		if strings.Contains(strings.Join(record.Args, " "), file) {
			content, _ := os.ReadFile(file)
			record.File = string(content)
		}
	}
	if len(record.Args) > 1 && record.Args[0] == "mcp" {
		register(record.Args)
	}
	log, err := os.OpenFile(filepath.Join(os.Getenv("USERPROFILE"), "starts.jsonl"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil || json.NewEncoder(log).Encode(record) != nil || log.Close() != nil {
		os.Exit(1)
	}
}

// register does what `claude mcp add … NAME -- PROGRAM` and `claude mcp remove` do.
func register(args []string) {
	settings := "{}"
	if args[1] == "add" {
		settings = `{"mcpServers": {"mcp-recover": {"command": ` + fixture.Quote(args[len(args)-1]) + `}}}`
	}
	if os.WriteFile(filepath.Join(os.Getenv("USERPROFILE"), ".claude.json"), []byte(settings), 0o600) != nil {
		os.Exit(1)
	}
}

// A machine is a world whose home folder has a space and an accent in its name.
type machine struct {
	*fixture.World
	bin     string // first on PATH
	program string
}

type oddFolder struct{ *testing.T }

func (t oddFolder) TempDir() string {
	dir := filepath.Join(t.T.TempDir(), "Chez Zoé")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func newMachine(t *testing.T) *machine {
	m := &machine{World: fixture.New(oddFolder{t})}
	m.bin = filepath.Join(m.Home, "npm")
	program, err := exec.LookPath("mcp-recover")
	m.Must(err)
	m.program = program
	m.Must(os.MkdirAll(filepath.Join(m.Home, "Temp"), 0o700))
	return m
}

func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = m.Project
	// There is no HOME, as there is none on Windows.
	cmd.Env = []string{
		"USERPROFILE=" + m.Home,
		"APPDATA=" + filepath.Join(m.Home, "AppData", "Roaming"),
		"TMP=" + filepath.Join(m.Home, "Temp"),
		"Path=" + m.bin + ";" + m.Env().Get("PATH"),
		roleVariable + "=record",
	}
	return cmd
}

// output runs a command that must succeed.
func (m *machine) output(cmd *exec.Cmd) string {
	m.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil || strings.Contains(stderr.String(), "mcp-recover hook:") {
		m.Fatalf("%v: %v\n%s%s", cmd.Args, err, stdout, &stderr)
	}
	return string(stdout)
}

func (m *machine) run(args ...string) string {
	m.Helper()
	return m.output(m.command(m.program, args...))
}

// recovery also returns the result as compact JSON.
func (m *machine) recovery() (result schemas.Recovery, text string) {
	m.Helper()
	printed := []byte(m.run("recover", "--json", "--intent", "continue"))
	var compact bytes.Buffer
	m.Must(json.Compact(&compact, printed))
	m.Must(json.Unmarshal(printed, &result))
	if result.Source == nil || result.Liveness == nil {
		m.Fatalf("nothing was recovered: %s", &compact)
	}
	return result, compact.String()
}

func (m *machine) copyProgram(from, to string) string {
	m.Helper()
	content, err := os.ReadFile(from)
	m.Must(err)
	m.Write(to, string(content))
	return to
}

// standIn copies this test program to a path under bin.
func (m *machine) standIn(name string) string {
	m.Helper()
	self, err := os.Executable()
	m.Must(err)
	return m.copyProgram(self, filepath.Join(m.bin, name))
}

// shim installs a stand-in behind a batch file, as npm does.
func (m *machine) shim(name string) {
	m.standIn(`node_modules\` + name + "-real.exe")
	m.Write(filepath.Join(m.bin, name+".cmd"), "@ECHO off\r\n\"%~dp0node_modules\\"+name+"-real.exe\" %*\r\n")
}

// launch keeps a stand-in running in the project until end is called.
func (m *machine) launch(name string, args ...string) (pid int, end func()) {
	m.Helper()
	cmd := m.command(m.standIn(name), args...)
	cmd.Env = append(cmd.Env, roleVariable+"=wait")
	stdin, err := cmd.StdinPipe()
	m.Must(err)
	stdout, err := cmd.StdoutPipe()
	m.Must(err)
	m.Must(cmd.Start())
	end = func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	}
	m.Cleanup(end)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	m.Must(err)
	return cmd.Process.Pid, end
}

func (m *machine) starts() []start {
	m.Helper()
	var all []start
	for line := range strings.Lines(m.Read(filepath.Join(m.Home, "starts.jsonl"))) {
		var one start
		m.Must(json.Unmarshal([]byte(line), &one))
		all = append(all, one)
	}
	return all
}

func (m *machine) wantText(text string, phrases ...string) {
	m.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			m.Errorf("want %s in:\n%s", phrase, text)
		}
	}
}

func want[T comparable](m *machine, what string, got, expected T) {
	m.Helper()
	if got != expected {
		m.Errorf("%s is %v, want %v", what, got, expected)
	}
}
