// Package qwencode reads Qwen Code's history.
package qwencode

import (
	"cmp"
	"context"
	"path/filepath"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const client schemas.Client = "qwen-code"

type source struct{ home history.Home }

// New returns the source for one home folder.
func New(home history.Home) history.Source { return source{home} }

func (source) Client() schemas.Client { return client }

// root is the folder of the settings and the pid files, and by default of the history.
func (s source) root() string {
	return cmp.Or(kit.WithHome(s.home, s.home.Var("QWEN_HOME")), filepath.Join(s.home.Dir, ".qwen"))
}

func (source) Recognize(ctx context.Context, path string) []history.Session {
	start, _ := readStart(ctx, path)
	if start.id == "" {
		return nil
	}
	dir := cmp.Or(folderAfterMove(path, start.dir), start.dir)
	return []history.Session{newSession(path, start, dir)}
}
