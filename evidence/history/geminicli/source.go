// Package geminicli reads Gemini CLI's history.
package geminicli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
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
	info, err := os.Stat(path)
	if head.id == "" || err != nil {
		return nil
	}
	project := filepath.Dir(filepath.Dir(path))
	known := s.projects(filepath.Dir(filepath.Dir(project)), nil)
	session := newSession(head.id, path, cmp.Or(known.dirOf(project), known.byName()[head.projectHash]))
	session.Modified = info.ModTime()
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

// header is how a chat file begins. id is empty for any other file.
type header struct {
	id, projectHash string
	isChild         bool
	isWhole         bool // the older layout: one object that holds every message
}

func readHeader(path string) (header, error) {
	start, err := jsonl.Start(path, 1024)
	fields, _, isWhole := bytes.Cut(start, []byte(`"messages"`))
	if line, _, ended := bytes.Cut(fields, []byte("}\n")); ended {
		fields, isWhole = line, false
	} else if bytes.Contains(fields, []byte(`"$set"`)) {
		isWhole = false
	}
	head := header{id: jsonl.Peek(fields, "sessionId"), projectHash: jsonl.Peek(fields, "projectHash"), isWhole: isWhole}
	if head.projectHash == "" || !history.ValidID(head.id) || !bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \r\n"), []byte("{")) {
		return header{}, err
	}
	if isWhole {
		fields = append(fields, ending(path)...)
	}
	head.isChild = jsonl.Peek(fields, "kind") == "subagent"
	return head, nil
}

// ending returns the end of a file, where the older layout has its kind.
func ending(path string) []byte {
	const size = 1024
	file, info, err := textfile.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	end, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-size, 0), size))
	return end
}
