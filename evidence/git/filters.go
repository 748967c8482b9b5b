package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// withoutFilters blanks every content filter, since status would run them.
func (r *Repo) withoutFilters(ctx context.Context) ([]setting, error) {
	if files, known := r.configFiles(); known && !slices.ContainsFunc(files, mayDefineFilter) {
		return nil, nil
	}
	keys, err := r.git(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	var settings []setting
	for _, key := range splitNul(keys) {
		filter := key[:max(strings.LastIndex(key, "."), 0)]
		settings = append(settings, setting{filter + ".clean", ""}, setting{filter + ".process", ""}, setting{filter + ".required", "false"})
	}
	return settings, err
}

// configFiles lists the files that git takes its configuration from. Where the
// system's file lies is built into git, and is known only for a Linux distribution's own.
func (r *Repo) configFiles() (files []string, known bool) {
	program, _ := r.env.Program("git")
	home := r.env.Get("HOME")
	isDistributions := runtime.GOOS == "linux" && (program == "/usr/bin/git" || program == "/bin/git")
	files = []string{
		cmp.Or(r.env.Get("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(r.env.Get("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(r.env.Get("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		filepath.Join(r.commonDir, "config"),
		filepath.Join(r.gitDir, "config.worktree"),
	}
	// git and filepath can read a pointer to another folder differently, so only the plain layout is trusted.
	isPlain := r.commonDir == filepath.Join(r.root, ".git") && exists(r.commonDir, "config") && !exists(r.commonDir, "commondir")
	return files, isDistributions && isPlain
}

// mayDefineFilter is false only for a file that surely names no filter and includes no other file.
func mayDefineFilter(path string) bool {
	const longest = 1 << 20
	if !filepath.IsAbs(path) {
		return true
	}
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	if info.Size() > longest {
		return true
	}
	content, err := io.ReadAll(file)
	content = bytes.ToLower(content)
	return err != nil || bytes.Contains(content, []byte("[filter")) || bytes.Contains(content, []byte("[include"))
}
