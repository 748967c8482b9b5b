package editor

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// PlainOutput turns what an editor's terminal showed into plain lines.
func PlainOutput(shown string) string {
	var plain strings.Builder
	plain.Grow(len(shown))
	for line := range strings.Lines(shown) {
		line, isEnded := strings.CutSuffix(line, "\n")
		if at := strings.IndexByte(line, ansi.ESC); at >= 0 { // stripping is slow, so it gets no more than it must
			line = line[:at] + ansi.Strip(line[at:])
		}
		plain.WriteString(strings.TrimSuffix(line, "\r"))
		if isEnded {
			plain.WriteByte('\n')
		}
	}
	return plain.String()
}

// CleanEdits applies CleanPath to edits, and drops those that name no file.
func CleanEdits(edits []history.Edit) []history.Edit {
	for i, edit := range edits {
		edits[i].Path, edits[i].From = CleanPath(edit.Path), CleanPath(edit.From)
	}
	return slices.DeleteFunc(edits, func(edit history.Edit) bool { return edit.Path == "" })
}

// AsJoined corrects the new files of a patch for a tool that joins their lines, and so ends them with no line break.
func AsJoined(edits []history.Edit) []history.Edit {
	for i, edit := range edits {
		if edit.Form == history.Whole {
			edits[i].New = strings.TrimSuffix(edit.New, "\n")
		}
	}
	return edits
}

// Mentions are the folders that a chat's calls name. They stand in where nothing records its workspace.
type Mentions []string

// Add notes a call's absolute paths.
func (m *Mentions) Add(call history.Event) {
	folders := []string{call.Dir}
	if call.Tool == history.Other && path.Ext(call.Text) != "" && !strings.ContainsAny(call.Text, "*|") {
		folders = append(folders, files.JoinPath(CleanPath(call.Text), ".."))
	}
	if match := changesFolder().FindStringSubmatch(call.Text); match != nil && call.Tool == history.Command {
		folders = append(folders, CleanPath(strings.Trim(match[1], `"'`)))
	}
	for _, edit := range call.Edits {
		folders = append(folders, files.JoinPath(edit.Path, ".."))
	}
	*m = append(*m, slices.DeleteFunc(folders, func(folder string) bool { return rootOf().FindString(folder) == "" })...)
}

var (
	changesFolder = text.Regexp(`^cd ("[^"]+"|'[^']+'|[^\s;&]+)`)
	rootOf        = text.Regexp(`^(?:[A-Z]:)?/`)
	// aboveProjects matches a root or a home folder, where a stray file such as /tmp/x or ~/.bashrc branches off.
	aboveProjects = text.Regexp(`^(?:[A-Z]:)?/(?:(?:home|Users)(?:/[^/]+)?|root)?$`)
)

// Folder returns the deepest folder that holds the mentions, or on this machine the repository around it. It is "" if there are none.
func (m Mentions) Folder(home history.Home) string {
	if len(m) == 0 {
		return ""
	}
	folder := rootOf().FindString(m[0])
	for {
		inner, within := m.busiestIn(folder)
		if len(within) == 0 || len(within) < len(m) && !aboveProjects().MatchString(folder) {
			break
		}
		folder, m = inner, within
	}
	for dir := folder; isOnThisMachine(Location{Path: dir}, home) && !aboveProjects().MatchString(dir); dir = files.JoinPath(dir, "..") {
		if filepath.IsAbs(dir) && kit.Installed(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return folder
}

// busiestIn returns the subfolder that has the most mentions, and those.
func (m Mentions) busiestIn(folder string) (busiest string, within Mentions) {
	groups := map[string]Mentions{}
	for _, mention := range m {
		if rel, under := files.Under(folder, mention); under && rel != "." {
			name, _, _ := strings.Cut(rel, "/")
			groups[name] = append(groups[name], mention)
			if len(groups[name]) > len(groups[busiest]) {
				busiest = name
			}
		}
	}
	return files.JoinPath(folder, busiest), groups[busiest]
}
