package stream

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/internal/outline"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/workspace"
	"mcp-recover/schemas"
)

const maxIndexFocus = 80

// index is an INDEX.md. One can cover many projects; rows holds this project's only.
type index struct {
	path    string
	file    textfile.File
	project string
	rows    []indexRow
	header  []string // of the table of active streams
	end     int      // the last line of that table
}

type indexRow struct {
	outline.Block
	active bool
}

func column(header []string, name string) int {
	return slices.IndexFunc(header, func(title string) bool {
		key := outline.Key(title)
		return key == name || name == "context" && key == "stream"
	})
}

func (r indexRow) cell(name string) string {
	if at := column(r.Header, name); at >= 0 && at < len(r.Cells) {
		return outline.Plain(r.Cells[at])
	}
	return ""
}

// readIndex returns an index with no path if the store has none, or its INDEX.md is about something else.
func readIndex(root, store, project string) index {
	path, _ := textfile.Find(store, "INDEX.md")
	file, err := textfile.Read(root, path)
	if err != nil {
		return index{}
	}
	found := index{path: path, file: file, project: filepath.Base(project)}
	active := true
	for _, block := range outline.Parse(file.Text) {
		if block.Kind == outline.Heading {
			first, _, _ := strings.Cut(outline.Key(block.Text), " ")
			active = !slices.Contains([]string{"parked", "done", "archived"}, first)
		} else if block.Kind == outline.Row && column(block.Header, "context") >= 0 {
			found.rows = append(found.rows, indexRow{block, active})
		}
	}
	found.header, found.end = activeTable(file.Text, found.rows)
	if found.header == nil {
		return index{}
	}
	ours := func(r indexRow) bool { return strings.EqualFold(r.cell("project"), found.project) }
	if slices.ContainsFunc(found.rows, func(r indexRow) bool { return r.cell("project") != found.rows[0].cell("project") }) {
		found.rows = slices.DeleteFunc(found.rows, func(r indexRow) bool { return !ours(r) })
	}
	return found
}

// projectIndex returns the index of whichever of a project's two stores has one.
func projectIndex(root, project string) index {
	if found := readIndex(root, filepath.Join(project, sessionFolder), project); found.path != "" {
		return found
	}
	return readIndex(root, project, project)
}

// activeTable finds the first table with a Context column, which may have no rows yet.
func activeTable(text string, rows []indexRow) (header []string, end int) {
	lines := strings.Split(text, "\n")
	for i, line := range lines[:len(lines)-1] {
		cells := outline.SplitRow(line)
		if column(cells, "context") >= 0 && column(cells, "status") >= 0 && ruleLine().MatchString(lines[i+1]) {
			header, end = cells, i+2
			break
		}
	}
	for _, row := range rows {
		if row.active && slices.Equal(row.Header, header) {
			end = row.Line
		}
	}
	return header, end
}

func (x index) row(name string) (indexRow, bool) {
	at := slices.IndexFunc(x.rows, func(r indexRow) bool { return r.cell("context") == name })
	if at < 0 {
		return indexRow{}, false
	}
	return x.rows[at], true
}

// CheckIndex warns of active rows in INDEX.md that have no stream behind them.
func CheckIndex(ws workspace.Workspace, files []File, notes *schemas.Notes) {
	project := ws.Root
	if len(files) > 0 {
		project = files[0].project
	}
	index := projectIndex(ws.Root, project)
	var orphans []string
	for _, row := range index.rows {
		if name := row.cell("context"); row.active && name != "" && Candidates(files, name, true) == nil {
			orphans = append(orphans, name)
		}
	}
	if orphans != nil {
		notes.Warn(ws.Rel(index.path) + " lists streams that have no file: " + excerpt.Line(strings.Join(orphans, ", "), 200))
	}
}

// disagreement says how the index differs from a stream's own header, or is "".
func (x index) disagreement(name, status string, saved time.Time) string {
	row, listed := x.row(name)
	listedDay, err := time.Parse(time.DateOnly, row.cell("saved"))
	switch {
	case x.path == "":
	case !listed:
		return "INDEX.md does not list this stream, so it may be out of date"
	case status != "" && row.cell("status") != "" && normalStatus(row.cell("status")) != status:
		return fmt.Sprintf("INDEX.md gives the status as %s, the file as %s", excerpt.Line(row.cell("status"), 40), status)
	case err == nil && !saved.IsZero() && listedDay.Sub(saved) > 24*time.Hour:
		return "INDEX.md records a later save (" + row.cell("saved") + ") than this file holds"
	}
	return ""
}

// record rewrites a stream's row, or adds one to the active table. Every other line stays.
func (x index) record(root, name, status, focus string, saved time.Time) error {
	if strings.ContainsRune(x.file.Text, '\uFFFD') {
		return errors.New("it holds bytes that are not text")
	}
	lines := strings.Split(x.file.Text, "\n")
	row, listed := x.row(name)
	values := map[string]string{"context": name, "status": status, "focus": excerpt.Clip(focus, maxIndexFocus-1), "saved": saved.UTC().Format(time.DateOnly)}
	if !listed {
		var sibling indexRow
		if len(x.rows) > 0 {
			sibling = x.rows[0]
		}
		values["area"], values["project"] = cmp.Or(sibling.cell("area"), "-"), cmp.Or(sibling.cell("project"), x.project)
		row.Header = x.header
	}
	cells := make([]string, max(len(row.Header), len(row.Cells)))
	copy(cells, row.Cells)
	for key, value := range values {
		if at := column(row.Header, key); at >= 0 {
			cells[at] = escape(value)
		}
	}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	line := "| " + strings.Join(cells, " | ") + " |"
	switch {
	case !listed:
		lines = slices.Insert(lines, x.end, line)
	case !row.active && !retires(status) && slices.Equal(row.Header, x.header) && row.Line > x.end:
		lines = slices.Insert(slices.Delete(lines, row.Line-1, row.Line), x.end, line)
	default:
		lines[row.Line-1] = line
	}
	return textfile.Write(root, x.path, []byte(strings.Join(lines, x.file.LineEnd)))
}
