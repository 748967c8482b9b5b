// Package claudecode reads Claude Code's history.
package claudecode

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/schemas"
)

type source struct{ root string }

// New returns the source for one home folder.
func New(home history.Home) history.Source { return source{Root(home)} }

// Root returns the folder that Claude Code keeps its state in.
func Root(home history.Home) string {
	return cmp.Or(home.Var("CLAUDE_CONFIG_DIR"), filepath.Join(home.Dir, ".claude"))
}

const maxFolderName = 200

// FolderName returns the name under projects/ for a launch folder. Different
// folders can share a name, so it is only a hint.
func FolderName(dir string) string {
	var name strings.Builder
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(unit)
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name.WriteByte(byte(unit))
		} else {
			name.WriteByte('-')
		}
	}
	if name.Len() <= maxFolderName {
		return name.String()
	}
	return name.String()[:maxFolderName] + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

func (source) Client() schemas.Client { return schemas.ClientClaudeCode }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	id, dir, _ := firstRecord(ctx, path)
	if !history.ValidID(id) {
		return nil
	}
	return []history.Session{newSession(id, path, dir)}
}

func newSession(id, path, dir string) history.Session {
	return history.Session{Client: schemas.ClientClaudeCode, ID: id, Path: path, Dir: dir, Resume: "claude --resume " + id}
}

// firstRecord finds the first conversation record, however much bookkeeping precedes it.
func firstRecord(ctx context.Context, path string) (id, dir string, problems []string) {
	const patience = 500
	problems = sourcekit.ScanStart(ctx, path, patience, func(record jsonl.Value) bool {
		if record.Get("uuid").IsString() && record.Get("cwd").IsString() {
			id = record.Get("sessionId").Text()
			dir = record.Get("cwd").Text()
		}
		return dir != ""
	})
	return id, dir, problems
}
