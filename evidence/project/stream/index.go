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

const maxIndexFocus = 80

// inactiveHeading opens a section of an index that holds no current work.
var inactiveHeading = text.Regexp(`^(?:parked|done|archived)(?: |$)`)

// index is an INDEX.md. One can cover many projects; rows holds this project's only.
type index struct {
	path    string
	err     error          // why it could not be read
	rows    map[string]row // by name, in lower case
	first   row
	columns []string // of the table of active streams; nil if the file is about something else
	end     int      // the line after that table
}

type row struct {
	line
	columns []string // by the names that the format has for them
	cells   []string
	active  bool
}

func (r row) cell(name string) string {
	if at := slices.Index(r.columns, name); at >= 0 && at < len(r.cells) {
		return text.Plain(r.cells[at])
	}
	return ""
}

// nameInCell finds the stream of a link such as [Tide chart](CONTEXT-chart-llm.md), where the file decides.
var nameInCell = text.Regexp(`(?i)^.*\bCONTEXT-(?:([\w-]{1,50})-)?llm\b|\[([^\[\]]+)\]|>([^<]+)</a>`)

// name returns the stream that a row is about.
func (r row) name() string {
	name := r.cell("context")
	if match := nameInCell().FindStringSubmatch(name); match != nil && !validName().MatchString(name) {
		name = cmp.Or(cmp.Or(match[1:]...), Default)
	}
	return strings.Trim(strings.ReplaceAll(name, `\_`, "_"), "*~ ")
}

// readIndexes returns a project's indexes: that of its session folder, then that of its own.
// One that cannot be read comes last, since it may be about something else.
func readIndexes(root, project string) []index {
	var found []index
	for _, name := range []string{sessionFolder + "/INDEX.md", "INDEX.md"} {
		if path, ok := files.Find(project, name); ok {
			file, err := files.Read(root, path)
			if x := parseIndex(path, file.Text, project); x.columns != nil || err != nil {
				x.err = err
				found = append(found, x)
			}
		}
	}
	return inFront(found, func(x index) bool { return x.err == nil })
}

// indexOf returns the index that speaks for a stream, in whichever store it lies:
// the one that lists it, else the first. With none, the result has no path.
func indexOf(all []index, name string) index {
	return append(inFront(all, func(x index) bool { return x.rowOf(name).cells != nil }), index{})[0]
}

func (x index) rowOf(name string) row { return x.rows[strings.ToLower(name)] }

func parseIndex(path, source, project string) index {
	x := index{path: path, rows: map[string]row{}}
	var rows []row
	projects := map[string]bool{"": true}
	table := row{active: true}
	for _, l := range keep(scan(source), func(l line) bool { return !l.fenced }) {
		next := row{l, table.columns, text.SplitRow(l.content), table.active}
		isRow := l.kind == rowLine || l.kind == plainLine && len(next.cells) == len(next.columns)
		switch {
		case l.kind == headingLine:
			table = row{active: !inactiveHeading().MatchString(text.Key(l.content))}
		case l.kind == columnsLine:
			table.columns = nil
			for _, title := range next.cells {
				table.columns = append(table.columns, strings.Replace(text.Key(title), "stream", "context", 1))
			}
			if x.columns == nil && slices.Contains(table.columns, "context") && slices.Contains(table.columns, "status") {
				x.columns = table.columns
				x.end = l.at + 2
			}
		case isRow && slices.Contains(next.columns, "context"):
			rows = append(rows, next)
			projects[next.cell("project")] = true
			if next.active && slices.Equal(next.columns, x.columns) {
				x.end = l.at + 1
			}
		}
	}
	namesSeveral := len(projects) > 2
	for _, r := range slices.Backward(rows) {
		if namesSeveral && !strings.EqualFold(r.cell("project"), filepath.Base(project)) {
			continue
		}
		x.first = r
		if r.active || !x.rowOf(r.name()).active {
			x.rows[strings.ToLower(r.name())] = r
		}
	}
	return x
}

// updateIndex changes the cells of the stream's row, or adds a row to the active table. Every other byte stays.
func (s *save) updateIndex(path string) error {
	file, err := files.OpenEditable(s.ws.Root, path)
	if err != nil {
		return err
	}
	// The rows are read again, so that they are those of the bytes in hand.
	x := parseIndex(path, file.Apply(), s.stream.project)
	old := x.rowOf(s.stream.Name)
	cells := map[string]string{
		"status": string(s.args.Status),
		"focus":  strings.ReplaceAll(escape(text.Clip(s.header["focus"], maxIndexFocus-1)), "|", `\|`),
		"saved":  s.at.UTC().Format(time.DateOnly),
	}
	switch {
	case old.cells == nil:
		file.Insert(x.end, x.newRow(s.stream, cells))
	case len(old.cells) > len(old.columns):
		return errors.New("the stream's row has more cells than the table has columns")
	case s.stream.path == "" && s.earlier.path != "":
		// The row is that of the stream that was set aside. Without a link to follow it, it takes the dated name.
		renamed := old.written
		if cell := old.cell("context"); x.relink(cell, s.earlier.path, s.earlier.pathFor(true)) == cell {
			renamed = old.with(map[string]string{"context": s.earlier.Name})
		}
		file.Replace(old.at, x.relink(renamed, s.earlier.path, s.earlier.pathFor(true)))
		file.Insert(x.end, x.newRow(s.stream, cells))
	default:
		if statusOf(old.cell("status")) == s.args.Status {
			delete(cells, "status") // it may have an emoji
		}
		if s.args.Focus == "" {
			delete(cells, "focus") // the row keeps its own wording
		}
		updated := x.relink(old.with(cells), s.stream.path, s.target)
		if resumed := !old.active && !archives(s.args.Status); resumed && slices.Equal(old.columns, x.columns) {
			file.Replace(old.at)
			file.Insert(x.end, updated)
		} else {
			file.Replace(old.at, updated)
		}
	}
	if parseIndex(path, file.Apply(), s.stream.project).rowOf(s.stream.Name).cells == nil {
		return layoutError("the stream's row")
	}
	return file.Save(s.ws.Root, path)
}

// newRow takes the area and the project from the project's other rows.
func (x index) newRow(stream File, values map[string]string) string {
	values["context"] = stream.Name
	values["area"] = cmp.Or(x.first.cell("area"), "-")
	values["project"] = cmp.Or(x.first.cell("project"), escape(filepath.Base(stream.project)))
	var cells []string
	for _, name := range x.columns {
		cells = append(cells, values[name])
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

// relink points the Markdown links in a row at a file's new place.
func (x index) relink(written, oldPath, newPath string) string {
	from, fromErr := filepath.Rel(filepath.Dir(x.path), oldPath)
	to, toErr := filepath.Rel(filepath.Dir(x.path), newPath)
	if fromErr != nil || toErr != nil {
		return written
	}
	for _, opening := range []string{"](", "](./"} {
		written = strings.ReplaceAll(written, opening+filepath.ToSlash(from), opening+filepath.ToSlash(to))
	}
	return written
}

// with returns the row with new values in the named columns, where it has them.
func (r row) with(values map[string]string) string {
	masked := strings.ReplaceAll(r.masked, `\|`, "__")
	start := len(masked) - len(strings.TrimPrefix(strings.TrimLeft(masked, " \t"), "|"))
	masked = strings.TrimSuffix(strings.TrimRight(masked[start:], " \t"), "|")
	end := start + len(masked)
	// From the right, so that the offsets of the cells still to come hold.
	for at, cell := range slices.Backward(strings.Split(masked, "|")) {
		for name, value := range values {
			if slices.Index(r.columns, name) == at {
				r.written = r.withValue(end-len(cell), end, value)
			}
		}
		end -= len(cell) + 1
	}
	return r.written
}
