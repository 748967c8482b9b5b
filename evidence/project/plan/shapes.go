package plan

import (
	"slices"
	"strings"

	"mcp-recover/internal/outline"
)

// Each function here recognises one way of writing a phase.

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
		if _, _, isPhase := phaseNaming.cut(title); isPhase && !bold && i > 0 {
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
func numbered(names naming) func(place) (phase, bool) {
	return func(at place) (phase, bool) {
		title := at.Text
		inColumn := false
		switch {
		case at.Kind == outline.Heading:
		case at.aside || pointerName().MatchString(at.parent):
			return phase{}, false
		case at.Kind == outline.Item:
			// A bullet under "Status" or "Summary" only talks about a phase.
			if _, isTask := itemOf(at.Block); !isTask && !listName().MatchString(at.parent) {
				return phase{}, false
			}
			title = firstLine(title)
		case at.Kind == outline.Row && rowStatus(at.Block) != unstated:
			title = rowTitle(at.Block, names)
			inColumn = hasPhaseColumn(at.Block)
		default:
			return phase{}, false
		}
		if _, _, ok := names.cut(title); !ok && !inColumn {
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
func sectionWithTasks(all []place) func(place) (phase, bool) {
	holdsTasks := func(at place) bool {
		return leafSection(at) && slices.ContainsFunc(at.body, func(b outline.Block) bool { _, ok := itemOf(b); return ok })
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
