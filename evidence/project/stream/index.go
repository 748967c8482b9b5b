package stream

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxIndexFocus = 80

// inactiveHeadings are the first words of the sections of an index that hold no current work.
var inactiveHeadings = []string{"parked", "done", "archived"}

// index is an INDEX.md. One can cover many projects; rows holds this project's only.
type index struct {
	path    string
	err     error  // why it could not be read
	project string // the name of the project's folder
	rows    []indexRow
	byName  map[string]indexRow // in lower case
	header  []string            // of the table of active streams
	end     int                 // the line after that table, from 0
}

type indexRow struct {
	outline.Block // its Header holds the names that columnsOf gives
	active        bool
}

// columnsOf gives a table's columns the names that the format has for them.
func columnsOf(titles []string) []string {
	var names []string
	for _, title := range titles {
		name := outline.Key(title)
		if name == "stream" {
			name = "context"
		}
		names = append(names, name)
	}
	return names
}

func (r indexRow) exists() bool { return r.Line > 0 }

func (r indexRow) cell(name string) string {
	if at := slices.Index(r.Header, name); at >= 0 && at < len(r.Cells) {
		return outline.Plain(r.Cells[at])
	}
	return ""
}

var (
	streamFile = text.Regexp(`(?i)\bCONTEXT-(?:([\w-]{1,50})-)?llm\b`)
	linkText   = text.Regexp(`\[([^\[\]]+)\]|>([^<]+)</a>`)
)

// name returns the stream that a row is about. Its cell may be marked up, or a
// link such as [Tide chart](CONTEXT-chart-llm.md), where the file decides.
func (r indexRow) name() string {
	text := r.cell("context")
	if validName().MatchString(text) {
		return text
	}
	if match := streamFile().FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1], Default)
	}
	if match := linkText().FindStringSubmatch(text); match != nil {
		text = cmp.Or(match[1:]...)
	}
	return strings.Trim(strings.ReplaceAll(text, `\_`, "_"), "*~ ")
}

// indexes are a project's: that of its session folder, then that of the project's own folder.
type indexes []index

// readIndexes puts one that cannot be read last, since it may be about something else.
func readIndexes(root, project string) indexes {
	var found indexes
	for _, name := range []string{sessionFolder + "/INDEX.md", "INDEX.md"} {
		if path, ok := files.Find(project, name); ok {
			file, err := files.Read(root, path)
			if index := parseIndex(path, file.Text, filepath.Base(project)); index.header != nil || err != nil {
				index.err = err
				found = append(found, index)
			}
		}
	}
	return inFront(found, func(x index) bool { return x.err == nil })
}

// of returns the index that speaks for a stream, in whichever store it lies:
// the one that lists it, else the first. With none, the result has no path.
func (all indexes) of(name string) index {
	return append(inFront(all, func(x index) bool { return x.rowOf(name).exists() }), index{})[0]
}

// parseIndex returns an index with no header if the text is about something else.
func parseIndex(path, text, project string) index {
	found := index{path: path, project: project, byName: map[string]indexRow{}}
	found.header, found.end = activeTable(text)
	if found.header == nil {
		return found
	}
	active := true
	projects := map[string]bool{}
	for _, block := range outline.Parse(text) {
		if block.Kind == outline.Heading {
			first, _, _ := strings.Cut(outline.Key(block.Text), " ")
			active = !slices.Contains(inactiveHeadings, first)
		}
		block.Header = columnsOf(block.Header)
		if !slices.Contains(block.Header, "context") {
			continue
		}
		row := indexRow{block, active}
		found.rows = append(found.rows, row)
		projects[row.cell("project")] = true
		if active && slices.Equal(row.Header, found.header) {
			found.end = row.Line
		}
	}
	delete(projects, "")
	if len(projects) > 1 {
		found.rows = slices.DeleteFunc(found.rows, func(r indexRow) bool { return !strings.EqualFold(r.cell("project"), project) })
	}
	for _, row := range found.rows {
		name := strings.ToLower(row.name())
		if earlier, seen := found.byName[name]; !seen || row.active && !earlier.active {
			found.byName[name] = row
		}
	}
	return found
}

// activeTable finds the first table with the columns Context and Status. It
// goes by line, because a table that has no rows yet gives no block.
func activeTable(text string) (header []string, end int) {
	lines := strings.Split(outline.WithoutComments(text), "\n")
	var fence fence
	for i, line := range lines[:len(lines)-1] {
		if fence.crosses(strings.TrimSpace(line)) || fence.isOpen() || !ruleLine().MatchString(strings.TrimSpace(lines[i+1])) {
			continue
		}
		if names := columnsOf(outline.SplitRow(line)); slices.Contains(names, "context") && slices.Contains(names, "status") {
			return names, i + 2
		}
	}
	return nil, 0
}

func (x index) rowOf(name string) indexRow { return x.byName[strings.ToLower(name)] }

// CheckIndex names an INDEX.md that cannot be read, and active rows that have no stream behind them.
func CheckIndex(ws host.Workspace, list []File, notes *schemas.Notes) {
	existing := namesOf(list)
	for _, index := range readIndexes(ws.Root, placeForNew(ws, list, Default).project) {
		if index.err != nil {
			notes.Skip(ws.Rel(index.path), files.Reason(index.err))
		}
		var orphans []string
		for _, row := range index.rows {
			if name := row.name(); row.active && name != "" && !existing[strings.ToLower(name)] {
				orphans = append(orphans, name)
			}
		}
		if orphans != nil {
			notes.Warn(ws.Rel(index.path) + " lists streams that have no file: " + text.FirstWords(strings.Join(orphans, ", "), 200))
		}
	}
}

// disagreement says how the index differs from a stream's own header, or is "".
func (x index) disagreement(name, status string, saved time.Time) string {
	if x.header == nil {
		return ""
	}
	row := x.rowOf(name)
	if !row.exists() {
		return "INDEX.md does not list this stream, so it may be out of date"
	}
	if inIndex := row.cell("status"); status != "" && inIndex != "" && normalStatus(inIndex) != status {
		return fmt.Sprintf("INDEX.md gives the status as %s, the file as %s", text.FirstWords(inIndex, 40), status)
	}
	day, err := time.Parse(time.DateOnly, row.cell("saved"))
	if err == nil && !saved.IsZero() && day.Sub(saved) > 24*time.Hour {
		return "INDEX.md records a later save (" + row.cell("saved") + ") than this file holds"
	}
	return ""
}
