package compact

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcp-recover/internal/files"
)

// ignoreRules hide the counters, and a write that was cut short.
const ignoreRules = prefix + "*\n.mcp-recover-*.tmp\n"

// locked runs change under the folder's lock, since the counter's file is replaced at each write.
func (c Counter) locked(change func() error) error {
	folder, err := c.prepare()
	if err != nil {
		return err
	}
	unlock, err := files.Lock(context.Background(), folder)
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

// prepare makes the state folder and keeps the counters out of `git status`.
func (c Counter) prepare() (folder string, err error) {
	ignorePath := filepath.Join(stateFolder, ".gitignore")
	ignore, err := files.Read(c.Root, ignorePath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err := files.WriteUnsynced(c.Root, ignorePath, []byte("/.gitignore\n"+ignoreRules))
		// On Windows the write can lose to a parallel hook's, which serves as well.
		if _, readErr := files.Read(c.Root, ignorePath); err != nil && readErr != nil {
			return "", err
		}
	case !errors.Is(err, files.ErrOutside) && !strings.Contains(ignore.Text, ignoreRules):
		c.excludeLocally()
	}
	return files.Confine(c.Root, stateFolder)
}

// excludeLocally serves a folder whose .gitignore is the user's: changing that
// would itself show in `git status`. Counting goes on if it fails.
func (c Counter) excludeLocally() {
	gitDir := filepath.Join(c.Root, ".git")
	if pointer, err := files.Read(c.Root, ".git"); err == nil {
		gitDir = strings.TrimSpace(strings.TrimPrefix(pointer.Text, "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(c.Root, gitDir)
		}
		if parent := filepath.Dir(gitDir); filepath.Base(parent) == "worktrees" {
			gitDir = filepath.Dir(parent)
		}
	}
	const rule = "/" + stateFolder + "/" + prefix + "*\n"
	exclude, err := files.Read(gitDir, "info/exclude")
	_, headErr := os.Lstat(filepath.Join(gitDir, "HEAD"))
	isGitDir := headErr == nil
	mayRewrite := err == nil || errors.Is(err, fs.ErrNotExist)
	if isGitDir && mayRewrite && !strings.Contains(exclude.Text, rule) {
		_ = files.Write(gitDir, "info/exclude", []byte(strings.TrimPrefix(strings.TrimSuffix(exclude.Text, "\n")+"\n"+rule, "\n")))
	}
}
