package recent

import (
	"os"
	"path/filepath"
	"sync"

	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/paths"
	"mcp-recover/evidence/internal/textfile"
)

// project tells the logs of other projects from those that may be its own. It is safe for concurrent use.
type project struct {
	root   string
	judged sync.Map // by launch folder
}

// mayOwn is true unless the start of a log names a launch folder that is unrelated.
func (p *project) mayOwn(log string) bool {
	var start [2048]byte
	n, err := textfile.ReadStart(log, start[:])
	if err != nil {
		return false
	}
	dir := jsonl.Peek(start[:n], "cwd")
	if dir == "" {
		return true
	}
	verdict, isJudged := p.judged.Load(dir)
	if !isJudged {
		verdict = p.touches(dir) || p.touches(paths.ResolveRecorded(dir)) || isWorktree(dir)
		p.judged.Store(dir, verdict)
	}
	return verdict == true
}

func (p *project) touches(dir string) bool {
	_, isBelow := paths.Under(p.root, dir)
	_, isAbove := paths.Under(dir, p.root)
	return isBelow || isAbove
}

// isWorktree is true of any repository's further worktrees.
func isWorktree(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && info.Mode().IsRegular()
}
