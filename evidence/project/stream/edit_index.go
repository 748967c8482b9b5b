package stream

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// rowUpdate is what a save has to tell the index.
type rowUpdate struct {
	name, status, focus string
	newFocus            bool // otherwise a row keeps its own wording
	saved               time.Time
	moved               move     // of the stream's file
	earlier             renaming // of the stream that had this name, and still has the row
}

// record updates the cells of a stream's row, or adds a row to the active table. Every other byte stays.
func (x index) record(root string, update rowUpdate) error {
	file, err := files.OpenEditable(root, x.path)
	if err != nil {
		return err
	}
	// The rows are read again, so that they are those of the bytes in hand.
	edits, err := parseIndex(x.path, file.Text(), x.project).edits(sourceLines(file.Text()), update)
	if err != nil {
		return err
	}
	slices.SortFunc(edits, func(a, b files.Edit) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	file.Apply(edits...)
	if !parseIndex(x.path, file.Text(), x.project).rowOf(update.name).exists() {
		return layoutError("the stream's row")
	}
	return file.Save(root, x.path)
}

func (x index) edits(lines []sourceLine, update rowUpdate) ([]files.Edit, error) {
	row := x.rowOf(update.name)
	if !row.exists() {
		return []files.Edit{x.addRow(update)}, nil
	}
	if len(row.Cells) > len(row.Header) {
		return nil, errors.New("the stream's row has more cells than the table has columns")
	}
	at := row.Line - 1
	if update.earlier.name != "" {
		renamed := withCells(lines[at], row.Header, map[string]string{"context": x.renamedCell(row, update.earlier)})
		return []files.Edit{files.Replacement(at, renamed), x.addRow(update)}, nil
	}
	cells := update.cells()
	if normalStatus(row.cell("status")) == update.status {
		delete(cells, "status") // it may have an emoji
	}
	if !update.newFocus {
		delete(cells, "focus")
	}
	line := x.relink(withCells(lines[at], row.Header, cells), update.moved)
	resumed := !row.active && !isArchivedStatus(update.status)
	if resumed && slices.Equal(row.Header, x.header) {
		return []files.Edit{files.Replacement(at), files.Insertion(x.end, line)}, nil
	}
	return []files.Edit{files.Replacement(at, line)}, nil
}

func (u rowUpdate) cells() map[string]string {
	return map[string]string{
		"status": u.status,
		"focus":  strings.ReplaceAll(escape(text.Clip(u.focus, maxIndexFocus-1)), "|", `\|`),
		"saved":  u.saved.UTC().Format(time.DateOnly),
	}
}

// addRow takes the area and the project from the project's other rows.
func (x index) addRow(update rowUpdate) files.Edit {
	var sibling indexRow
	if len(x.rows) > 0 {
		sibling = x.rows[0]
	}
	values := update.cells()
	values["context"] = update.name
	values["area"] = cmp.Or(sibling.cell("area"), "-")
	values["project"] = cmp.Or(sibling.cell("project"), escape(x.project))
	cells := make([]string, len(x.header))
	for at, name := range x.header {
		cells[at] = values[name]
	}
	return files.Insertion(x.end, "| "+strings.Join(cells, " | ")+" |")
}

// renamedCell returns a row's name cell for a stream that was set aside. A link to its file follows it.
func (x index) renamedCell(row indexRow, earlier renaming) string {
	cell := strings.ReplaceAll(row.Cells[slices.Index(row.Header, "context")], "|", `\|`)
	if relinked := x.relink(cell, earlier.move); relinked != cell {
		return relinked
	}
	return earlier.name
}

// relink points the Markdown links in text at a file's new place.
func (x index) relink(text string, moved move) string {
	from, fromErr := filepath.Rel(filepath.Dir(x.path), moved.from)
	to, toErr := filepath.Rel(filepath.Dir(x.path), moved.to)
	if fromErr != nil || toErr != nil {
		return text
	}
	for _, opening := range []string{"](", "](./"} {
		text = strings.ReplaceAll(text, opening+filepath.ToSlash(from), opening+filepath.ToSlash(to))
	}
	return text
}

// withCells returns a row with new values in the named columns, where it has them.
func withCells(line sourceLine, header []string, values map[string]string) string {
	row := strings.ReplaceAll(line.masked, `\|`, "__")
	start := len(row) - len(strings.TrimPrefix(strings.TrimLeft(row, " \t>"), "|"))
	row = strings.TrimSuffix(strings.TrimRight(row[start:], " \t"), "|")
	end := start + len(row)
	// From the right, so that the offsets of the cells still to come hold.
	for at, cell := range slices.Backward(strings.Split(row, "|")) {
		for name, value := range values {
			if slices.Index(header, name) == at {
				line.written = line.withValue(end-len(cell), end, value)
			}
		}
		end -= len(cell) + 1
	}
	return line.written
}
