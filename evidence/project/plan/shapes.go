package plan

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/schemas"
)

// A recogniser knows one way of writing a phase.
type recogniser func(place) (phase, bool)

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// promoteBoldTitles takes a paragraph such as "**Phase 2: Plot**" for a heading, in a plan that has no such headings.
func promoteBoldTitles(blocks []outline.Block) []outline.Block {
	const lowestRank = 6
	promoted := slices.Clone(blocks)
	count := 0
	for i, block := range blocks {
		bold := block.Kind == outline.Paragraph && block.Level == 0 && strings.HasPrefix(block.Text, "**")
		if !bold && block.Kind != outline.Heading && block.Box == outline.NoBox {
			continue
		}
		title, rest, _ := strings.Cut(block.Text, "\n")
		if isPhase := phaseNaming.opens(title); isPhase && !bold && i > 0 {
			return blocks
		} else if isPhase && bold {
			if status, _ := statusOnLine(rest); status != unstated {
				title += " (" + string(status) + ")"
			}
			promoted[i] = outline.Block{Kind: outline.Heading, Level: lowestRank, Line: block.Line, Text: title}
			count++
		}
	}
	if count < 2 {
		return blocks
	}
	return promoted
}

// numbered recognises what opens with a word such as "Phase" and a number,
// and the rows of a table with such a column.
func numbered(names naming) recogniser {
	return func(at place) (phase, bool) {
		title := at.Text
		inColumn := false
		switch {
		case at.Kind == outline.Heading:
		case at.aside || pointerName().MatchString(at.parent):
			return phase{}, false
		case at.Kind == outline.Item:
			// A bullet under "Status" or "Summary" only talks about a phase.
			if !isTask(at.Block) && !listName().MatchString(at.parent) {
				return phase{}, false
			}
			title = firstLine(title)
		case at.Kind == outline.Row && rowStatus(at.Block) != unstated:
			title = rowTitle(at.Block, names)
			inColumn = hasPhaseColumn(at.Block)
		default:
			return phase{}, false
		}
		if !names.opens(title) && !inColumn {
			return phase{}, false
		}
		return newPhase(at, title, names), true
	}
}

// listed recognises whatever stands directly under a heading such as "Phases".
func listed(at place) (phase, bool) {
	if !listName().MatchString(at.parent) {
		return phase{}, false
	}
	if at.Kind == outline.Row && rowStatus(at.Block) != unstated {
		return newPhase(at, rowTitle(at.Block, stepNaming), stepNaming), true
	}
	if at.Kind == outline.Heading && !at.aside || at.Kind == outline.Item {
		return newPhase(at, firstLine(at.Text), stepNaming), true
	}
	return phase{}, false
}

// leafSection reports whether a heading has content of its own and could be a phase.
func leafSection(at place) bool {
	isSection := at.Kind == outline.Heading && !at.isTitle && !at.aside
	hasContent := len(at.body) > 0 && at.body[0].Kind != outline.Heading
	return isSection && hasContent && !statusHeader().MatchString(outline.Key(at.Text))
}

// sectionWithStatus recognises a heading of any wording that states a status and holds work.
func sectionWithStatus(at place) (phase, bool) {
	if !leafSection(at) {
		return phase{}, false
	}
	found := newPhase(at, at.Text, stepNaming)
	if found.number != "" {
		return found, found.stated != unstated || len(found.items) > 0
	}
	return found, len(found.items) > 0 && statedIn(at.body, 0) != unstated
}

// sectionWithTasks recognises the headings of a checklist that is split among several.
func sectionWithTasks(all []place) recogniser {
	holdsTasks := func(at place) bool {
		return leafSection(at) && slices.ContainsFunc(at.body, isTask)
	}
	first := slices.IndexFunc(all, holdsTasks)
	several := first >= 0 && slices.ContainsFunc(all[first+1:], holdsTasks)
	return func(at place) (phase, bool) {
		if !several || !holdsTasks(at) {
			return phase{}, false
		}
		return newPhase(at, at.Text, stepNaming), true
	}
}

// looseTask recognises each line of a flat checklist.
func looseTask(at place) (phase, bool) {
	task, ok := itemOf(at.Block)
	if !ok || at.aside {
		return phase{}, false
	}
	found := newPhase(at, task.text, stepNaming)
	found.number = ""
	found.loose = true
	return found, true
}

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
