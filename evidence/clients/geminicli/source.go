// Package geminicli reads Gemini CLI's history.
package geminicli

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

type source struct {
	roots      []string
	workingDir string
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	dir := cmp.Or(home.Var("GEMINI_CLI_HOME"), home.Dir)
	s := source{roots: []string{filepath.Join(dir, ".gemini")}, workingDir: home.Env.Dir}
	if runtime.GOOS == "darwin" || home.Foreign {
		s.roots = append(s.roots, filepath.Join(dir, ".cache", ".gemini")) // under the macOS sandbox
	}
	return s
}

func (source) Client() schemas.Client { return schemas.ClientGeminiCLI }

func (s source) Recognize(_ context.Context, path string) []history.Session {
	head, _ := readHeader(path)
	if head.id == "" {
		return nil
	}
	project := filepath.Dir(filepath.Dir(path))
	known := s.projects(filepath.Dir(filepath.Dir(project)), nil)
	session := newSession(head.id, path, cmp.Or(known.dirOf(project), known.byName()[head.projectHash]))
	session.Modified = head.modified
	return []history.Session{session}
}

func newSession(id, path, dir string) history.Session {
	return history.Session{Client: schemas.ClientGeminiCLI, ID: id, Path: path, Dir: dir, Resume: "gemini --resume " + id}
}

// Presence has only the process list to go by: the client keeps no pid file and no lock.
func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	return history.PresenceByProgram("gemini", session, machine, nil)
}

// Identify has nothing to go by; the caller shows as an open call in its chat file.
func (source) Identify(history.Caller, history.Machine) string { return "" }
