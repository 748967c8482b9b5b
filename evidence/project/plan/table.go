package plan

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/schemas"
)

// statusColumn returns the index of a row's status cell, or -1.
func statusColumn(row outline.Block) int {
	for i, name := range row.Header {
		if i < len(row.Cells) && statusColumnName().MatchString(outline.Key(name)) {
			return i
		}
	}
	return -1
}

// hasPhaseColumn reports whether one of a table's first two columns is headed "Phase" or the like.
func hasPhaseColumn(row outline.Block) bool {
	return slices.ContainsFunc(row.Header[:min(len(row.Header), 2)], func(name string) bool {
		return phaseColumnName().MatchString(outline.Key(name))
	})
}

// rowStatus takes a status cell that it cannot read for work that is still to do.
func rowStatus(row outline.Block) schemas.StepStatus {
	if column := statusColumn(row); column >= 0 {
		return cmp.Or(statusValue(row.Cells[column]), waiting)
	}
	for _, cell := range row.Cells[1:] {
		if status := bareStatus(cell); status != unstated {
			return status
		}
	}
	return unstated
}

// rowTitle joins a cell that holds only a number with the first cell that holds words.
func rowTitle(row outline.Block, names naming) string {
	var cells []string
	for i, cell := range row.Cells {
		if text := outline.Plain(cell); i != statusColumn(row) && text != "" {
			cells = append(cells, text)
		}
	}
	if len(cells) < 2 {
		return strings.Join(cells, "")
	}
	_, rest, _ := names.cut(cells[0])
	onlyNumber := strings.Trim(leadingNumber().ReplaceAllString(rest, ""), " :：.") == ""
	if onlyNumber || len(cells[0]) == 1 {
		return strings.TrimRight(cells[0], ":：.") + ": " + cells[1]
	}
	return cells[0]
}

// addSections gives each row the section that details it under a heading
// without the word "phase": "### 2. Parse", or just "### Parse".
func addSections(phases []phase, all []place) {
	if !slices.ContainsFunc(phases, phase.isBareRow) {
		return
	}
	sections := collect(all, func(at place) (phase, bool) {
		if !leafSection(at) {
			return phase{}, false
		}
		return newPhase(at, at.Text, stepNaming), true
	})
	for i, row := range phases {
		at := slices.IndexFunc(sections, func(section phase) bool {
			sameNumber := section.number != "" && section.number == row.number
			sameName := section.name != "" && section.name == row.name
			return len(section.items) > 0 && (sameName || sameNumber && alike(section.name, row.name))
		})
		if row.isBareRow() && at >= 0 {
			phases[i].items = slices.Concat(row.items, sections[at].items)
			phases[i].merged = true
			phases[i].details = sections[at].line
		}
	}
}

// strayTasks lists the open checkboxes that belong to no phase. A table has no
// room for checkboxes, so a plan of rows keeps the work in hand in a list of its own.
func strayTasks(blocks []outline.Block, phases []phase) []string {
	owned := map[int]bool{}
	for _, p := range phases {
		owned[p.line] = true
		owned[p.details] = true
	}
	var tasks []string
	all := places(blocks)
	for i := 0; i < len(all); i++ {
		at := all[i]
		if owned[at.Line] {
			i += len(at.body)
			continue
		}
		if task, ok := itemOf(at.Block); ok && at.Box.IsOpen() && !at.aside && task.status != done {
			tasks = append(tasks, task.text)
		}
	}
	return tasks
}
