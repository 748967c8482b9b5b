package claudecode

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// The desktop app's Code tab uses the usual folder. A Cowork session has a .claude folder of its
// own, and runs in a virtual machine that mounts the user's folders under /sessions/<name>/mnt.

const desktopSessions = "local-agent-mode-sessions"

func desktopTranscripts(home history.Home, search *kit.Search) (paths []string) {
	for _, apps := range kit.AppFolders(home) {
		if root := filepath.Join(apps, "Claude", desktopSessions); search.Enter(root, "") {
			paths = append(paths, search.Glob(root, "*/*/local_*/.claude/projects/*/*.jsonl")...)
		}
	}
	return paths
}

// desktopFolder returns the folder of the Cowork session that a transcript belongs to, or "".
func desktopFolder(transcript string) string {
	if !strings.Contains(transcript, desktopSessions) {
		return ""
	}
	folder, _, isInside := kit.CutLast(transcript, filepath.FromSlash("/.claude/projects/"))
	if !isInside {
		return ""
	}
	return folder
}

// desktopState returns the app's own note on a session. It is absent for any other transcript.
func desktopState(transcript string) jsonl.Value {
	folder := desktopFolder(transcript)
	if folder == "" {
		return jsonl.Value{}
	}
	return kit.ReadJSON(filepath.Dir(folder), filepath.Base(folder)+".json")
}

func describeDesktopSession(header *kit.Header) {
	state := desktopState(header.Path)
	header.NoResume = desktopFolder(header.Path) != ""
	header.Title = state.Get("title").Text()
	header.Dir = cmp.Or(kit.First(state.Get("userSelectedFolders")).Text(), header.Dir)
}

// leaveDesktop has a Cowork session's paths given as this machine knows them.
func leaveDesktop(thread *kit.Thread) {
	var mounted mounts
	for folder := range desktopState(thread.Session.Path).Get("userSelectedFolders").Items() {
		mounted = append(mounted, files.CleanPath(folder.Text()))
	}
	if len(mounted) == 0 {
		return
	}
	thread.Amend(func(event *history.Event) {
		event.Dir = mounted.outside(event.Dir)
		for i, edit := range event.Edits {
			event.Edits[i].Path = mounted.outside(edit.Path)
		}
		event.Copies = nil // they name the virtual machine's paths
	})
}

// mounts are the folders that the user gave a Cowork session.
type mounts []string

// outside translates a path in the virtual machine. The session's own folder there stands for the first mount.
func (m mounts) outside(inside string) string {
	rest, isInside := strings.CutPrefix(inside, "/sessions/")
	_, below, hasMore := strings.Cut(rest, "/")
	if !isInside {
		return inside
	}
	if !hasMore {
		return m[0]
	}
	for _, folder := range m {
		if relative, isMounted := files.Under("/mnt/"+path.Base(folder), "/"+below); isMounted {
			return files.JoinPath(folder, relative)
		}
	}
	return inside
}
