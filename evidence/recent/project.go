package recent

import (
	"os"
	"path/filepath"
	"sync"

	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// project tells the logs of other projects from those that may be its own. It is safe for concurrent use.
type project struct {
	root   string
	judged sync.Map // by launch folder
}

// mayOwn is true unless the start of a log names a launch folder that is unrelated.
func (p *project) mayOwn(log string) bool {
	var start [2048]byte
	n, err := files.ReadStart(log, start[:])
	if err != nil {
		return false
	}
	dir := jsonl.Peek(start[:n], "cwd")
	if dir == "" {
		return true
	}
	verdict, isJudged := p.judged.Load(dir)
	if !isJudged {
		verdict = p.touches(dir) || p.touches(files.ResolveRecorded(dir)) || isWorktree(dir)
		p.judged.Store(dir, verdict)
	}
	return verdict == true
}

func (p *project) touches(dir string) bool {
	_, isBelow := files.Under(p.root, dir)
	_, isAbove := files.Under(dir, p.root)
	return isBelow || isAbove
}

// isWorktree is true of any repository's further worktrees.
func isWorktree(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && info.Mode().IsRegular()
}
