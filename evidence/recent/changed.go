// Package recent judges the clients' histories by file times, by the ends of
// files and by a search for bytes, without reading any session. It lets the hook
// stop early: what it rules out did not happen, and what it lets through is still to be proved.
//
// It runs before the program has finished starting, so it must import little.
package recent

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// coarseTime is how far a file's time can be behind its last record.
const coarseTime = 2 * time.Second

// File is a history file that has changed.
type File struct {
	Client     schemas.Client
	Path       string
	IsDatabase bool
}

// MayHold reports whether a session can be in the file.
func (f File) MayHold(sessionID string) bool {
	return f.IsDatabase || strings.Contains(f.Path, shortID(sessionID))
}

// isLogOf reports whether the file is the log of a session in a client that runs the hook.
func (f File) isLogOf(sessionID string) bool {
	if f.Client == schemas.ClientGeminiCLI {
		sessionID = shortID(sessionID)
	}
	return sessionID != "" && strings.HasSuffix(f.Path, sessionID+".jsonl")
}

// shortID is as much of an id as Gemini CLI puts in a file's name.
func shortID(id string) string { return id[:min(len(id), 8)] }

// changed returns the history files that were written after since and that keep accepts.
// It calls keep from several goroutines.
func changed(env host.Env, since time.Time, keep func(File) bool) []File {
	if env.Home == "" {
		return nil
	}
	since = since.Add(-coarseTime)
	undated := undatedSessions(env, runtime.GOOS)
	found := make([][]File, len(stores))
	var group sync.WaitGroup
	for i, store := range stores {
		group.Go(func() {
			defer func() { _ = recover() }() // a fault in one store must not end the hook, whose client would take that for a veto
			store.eachFile(env, func(file File) {
				info, err := os.Stat(file.Path)
				if err != nil || !info.Mode().IsRegular() {
					return
				}
				isUndated := !file.IsDatabase && slices.ContainsFunc(undated, file.MayHold)
				if (info.ModTime().After(since) || isUndated) && keep(file) {
					found[i] = append(found[i], file)
				}
			})
		})
	}
	group.Wait()
	return slices.Concat(found...)
}

// undatedSessions lists the sessions whose file's time says nothing. Windows
// leaves it standing while the file is open, and Codex keeps a thread's file open.
func undatedSessions(env host.Env, system string) []string {
	if system != "windows" {
		return nil
	}
	var ids []string
	for _, folder := range existing(env, codexFolders) {
		for _, lock := range list(filepath.Join(folder, "thread-writer-locks")) {
			ids = append(ids, strings.TrimSuffix(lock.Name(), ".lock"))
		}
	}
	return ids
}

func (s store) eachFile(env host.Env, visit func(File)) {
	for _, folder := range existing(env, s.folders) {
		for _, pattern := range s.logs {
			match(folder, pattern, func(path string) { visit(File{Client: s.client, Path: path}) })
		}
		for _, pattern := range s.databases {
			match(folder, pattern, func(path string) { visit(File{Client: s.client, Path: path, IsDatabase: true}) })
		}
	}
}

// existing returns the folders that are there, each once. A variable that names a file stands for that file's folder.
func existing(env host.Env, folders []string) []string {
	var found []string
	for _, folder := range folders {
		path := expand(env, folder)
		if path == "" {
			continue
		}
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			path = filepath.Dir(path)
		}
		if err == nil && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

// match visits the paths under a folder that fit a pattern; they need not exist.
// Unlike filepath.Glob it takes the folder's own name literally.
func match(folder, pattern string, visit func(path string)) {
	if pattern == "" {
		visit(folder)
		return
	}
	first, rest, _ := strings.Cut(pattern, "/")
	inside := folder + string(filepath.Separator)
	if !strings.Contains(first, "*") {
		match(inside+first, rest, visit)
		return
	}
	for _, entry := range list(folder) {
		fits, _ := filepath.Match(first, entry.Name())
		if fits && (rest == "" || !entry.Type().IsRegular()) {
			match(inside+entry.Name(), rest, visit)
		}
	}
}

// list returns what can be read of a folder. The readers name the faults.
func list(folder string) []fs.DirEntry {
	entries, _ := os.ReadDir(folder)
	return entries
}
