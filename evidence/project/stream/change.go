package stream

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

const (
	maxHotFiles = 10
	editedNote  = "edited"
)

// A change is all that one save puts into a stream.
type change struct {
	args    schemas.SaveStreamArgs // with the stream's own name, and its status from now on
	at      time.Time
	branch  string   // "" if it is not known
	edited  []string // relative to the stream's project; they stand in for absent hot files
	addOnly bool     // lists are extended, not replaced
}

func (c change) applyTo(e *editor) error {
	e.setHeader("saved", schemas.Timestamp(c.at))
	if e.doc.header["stream"] == "" {
		e.setHeader("stream", c.args.Stream)
	}
	if e.doc.status() != string(c.args.Status) {
		e.setHeader("status", string(c.args.Status))
	}
	e.setHeader("branch", c.branch)
	e.setHeader("focus", c.args.Focus)
	e.setHeader("goal", c.args.Goal)
	for _, given := range listsOf(c.args) {
		switch {
		case c.addOnly:
			e.extendList(given.listID, given.items)
		case given.items != nil:
			e.setList(given.listID, given.items)
		case given.listID == hotList && len(c.edited) > 0:
			old := e.doc.list(hotList)
			e.writeList(hotList, old, withEdited(old, c.edited))
		}
	}
	return e.err
}

// withEdited puts the latest edited files in front of the hot files, as far as
// there is room. Only entries that were added in this way ever make room.
func withEdited(old list, edited []string) []string {
	room := maxHotFiles
	listed := map[string]bool{}
	for _, e := range withText(old.all()) {
		path, note := e.pathAndNote()
		listed[path] = true
		if note != editedNote || slices.Contains(edited, path) {
			room--
		}
	}
	unlisted := keep(edited, func(path string) bool { return !listed[path] })
	var items []string
	for _, path := range unlisted[max(len(unlisted)-max(room, 0), 0):] {
		items = append(items, path+": "+editedNote)
		room--
	}
	for _, e := range withText(old.items) {
		if path, note := e.pathAndNote(); note == editedNote && !slices.Contains(edited, path) {
			if room <= 0 {
				continue
			}
			room--
		}
		items = append(items, e.text())
	}
	return items
}

// fromProject turns the latest of the paths from the workspace's root into paths from a project's folder.
func fromProject(ws host.Workspace, project string, paths []string) []string {
	var moved []string
	for _, path := range paths[max(len(paths)-maxHotFiles, 0):] {
		rel, err := filepath.Rel(project, filepath.Join(ws.Root, path))
		if err == nil && !filepath.IsAbs(path) {
			moved = append(moved, filepath.ToSlash(rel))
		}
	}
	return moved
}

// untouched names what a stream holds and the change is silent about.
func (c change) untouched(doc document) []string {
	var names []string
	for _, field := range []struct{ key, given string }{{"predecessor", ""}, {"focus", c.args.Focus}, {"goal", c.args.Goal}} {
		if field.given == "" && doc.header[field.key] != "" {
			names = append(names, field.key)
		}
	}
	changed := map[sectionName]bool{hotSection: len(c.edited) > 0}
	for _, given := range listsOf(c.args) {
		changed[given.section] = changed[given.section] || given.items != nil
	}
	for _, section := range doc.sections {
		if !changed[section.name] && len(section.entries) > 0 {
			names = append(names, string(section.name))
		}
	}
	return names
}

// hasContent is false for a save that gives a status at most.
func hasContent(args schemas.SaveStreamArgs) bool {
	return cmp.Or(args.Goal, args.Focus) != "" || slices.ContainsFunc(listsOf(args), func(given givenList) bool { return given.items != nil })
}

// describesJob reports whether a save says enough to start a stream.
func describesJob(args schemas.SaveStreamArgs) bool {
	return strings.TrimSpace(args.Goal+args.Focus) != "" || len(args.NextTasks) > 0
}

// describesOtherJob reports whether a save gives a goal, a focus or a task that the stream does not have.
func describesOtherJob(args schemas.SaveStreamArgs, doc document) bool {
	newTasks := missingFrom(doc.entries(nextSection), args.NextTasks)
	return differs(args.Goal, doc.header["goal"]) || differs(args.Focus, doc.header["focus"]) || len(newTasks) > 0
}

func differs(given, saved string) bool { return asRead(given) != "" && asRead(given) != saved }
