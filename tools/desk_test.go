package tools

import (
	"os"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/fixture"
)

// desk is a service in a world without git, for the tools that read a project's own files.
type desk struct {
	*Service
	w *fixture.World
}

func newDesk(t *testing.T) desk {
	w := &fixture.World{TB: t, Home: files.Resolve(t.TempDir()), Project: files.Resolve(t.TempDir()), Now: time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)}
	return desk{&Service{Env: host.Env{Home: w.Home, Dir: w.Project}}, w}
}

// put takes ~ for the home folder.
func (d desk) put(path, text string) { d.w.Write(d.Env.Absolute(path), text) }

// text returns "" for a missing file.
func (d desk) text(path string) string {
	data, _ := os.ReadFile(d.Env.Absolute(path))
	return string(data)
}

func (d desk) claudeFolder() string { return "~/.claude/projects/" + claudecode.FolderName(d.Env.Dir) }

// record writes session s1, which was given the prompt and wrote plot.go.
func (d desk) record(prompt string) {
	session := d.w.Claude("s1", d.w.Project)
	session.Tokens = 130000
	session.Prompt(prompt)
	session.Create("plot.go", "package plot\n")
	session.Save()
}

func deskToken() string { return "ghp" + "_" + strings.Repeat("Zq7", 12) }

func (s Service) calledBy(caller history.Caller) *Service {
	s.Caller = caller
	return &s
}
