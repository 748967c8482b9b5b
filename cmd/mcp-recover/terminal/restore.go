package terminal

import (
	"fmt"
	"strings"

	"mcp-recover/render"
	"mcp-recover/schemas"
)

var restoreStyles = map[schemas.RestoreState]Style{
	schemas.RestorePresent:       Faint,
	schemas.RestoreRestorable:    Good,
	schemas.RestoreRestored:      Good,
	schemas.RestorePartial:       Warning,
	schemas.RestoreConflict:      Bad,
	schemas.RestoreUnrecoverable: Bad,
}

var diffStyles = map[byte]Style{'+': Good, '-': Bad, '@': Accent, '\\': Faint}

// Restoration shows the diffs first, so that the line for each file stays on the screen.
func (v View) Restoration(r *schemas.Restoration) string {
	page := v.newPage()
	for _, file := range r.Files {
		v.addDiff(page, file)
	}
	if r.SessionID != "" {
		page.Say(Heading, v.session(r.Client, r.SessionID)+" · "+v.folder(r.Root))
	}
	v.addRestoredFiles(page, r)
	if len(r.Files) == 0 {
		page.Say(Plain, r.Summary)
	}
	if r.Question != nil {
		for _, option := range r.Question.Options {
			page.Say(Plain, option.Label)
			page.Indent("  ", command(v.Commands.On(option.Arguments.SessionID, "restore")))
		}
	}
	page.Gap()
	if len(r.LiveWork) > 0 {
		page.Row("Waiting", styled(Warning, append(r.LiveWork, "Nothing is written until that has ended.")...)...)
	}
	notes(page, r.Notes)
	return page.String()
}

func (v View) addDiff(page *Page, file schemas.RestoredFile) {
	if file.Diff == "" {
		return
	}
	page.Say(Strong, file.Path)
	for _, line := range clean(strings.TrimSuffix(file.Diff, "\n")) {
		if line != "" {
			page.lines = append(page.lines, v.paint(diffStyles[line[0]], truncate(line, v.Width)))
		}
	}
	page.Gap()
}

func (v View) addRestoredFiles(page *Page, r *schemas.Restoration) {
	const stateWidth, notesWidth, mostPresent = 15, 26, 3
	pathWidth := 0
	for _, file := range r.Files {
		if width := widthOf(render.Line(file.Path)); width <= v.Width-stateWidth-notesWidth {
			pathWidth = max(pathWidth, width)
		}
	}
	present := len(render.FilesInState(r, schemas.RestorePresent))
	for _, file := range r.Files {
		if file.State == schemas.RestorePresent && present > mostPresent {
			continue
		}
		state, path := string(file.State), render.Line(file.Path)
		line := v.paint(restoreStyles[file.State], state) + padding(state, stateWidth) + path
		change := changeOf(file)
		if change != "" && widthOf(path) <= pathWidth {
			line += padding(path, pathWidth) + "  " + v.paint(Faint, change)
			change = ""
		}
		page.lines = append(page.lines, line)
		page.Indent(padding("", stateWidth), Text{Words: render.Join("; ", change, file.Reason), Style: Faint})
	}
	if present > mostPresent {
		page.Say(Faint, fmt.Sprintf("%-*s%d files still have their edits", stateWidth, schemas.RestorePresent, present))
	}
}

func changeOf(file schemas.RestoredFile) string {
	switch {
	case file.Action == "":
		return ""
	case file.Action == schemas.ActionDelete:
		return "deleted"
	case file.Written && file.State == schemas.RestorePartial:
		return "known edits written"
	case file.Action == schemas.ActionCreate:
		return fmt.Sprintf("+%d, new, %s", file.Added, file.Basis)
	}
	return fmt.Sprintf("+%d -%d, %s", file.Added, file.Removed, file.Basis)
}
