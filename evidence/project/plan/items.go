package plan

import (
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// An item is a list item or table row that says whether it is done.
type item struct {
	text   string
	status schemas.StepStatus
}

var (
	leadingTag = text.Regexp(`^\[([^\]]{1,20})\](?:[^(]|$)`)
	wipWord    = text.Regexp(`^\W*WIP\b|\bWIP\W*$`)
)

// itemOf returns false for a block that is no task: prose, a plain bullet, a "Status:" line.
func itemOf(block outline.Block) (item, bool) {
	if column := statusColumn(block); column >= 0 {
		status := statusValue(block.Cells[column])
		return item{outline.OneLine(block.Text), status}, status != unstated
	}
	if block.Kind != outline.Item {
		return item{}, false
	}
	// A status line right under a list is, to Markdown, the end of its last item.
	lines := strings.Split(block.Text, "\n")
	own := slices.DeleteFunc(lines[1:], func(line string) bool { _, is := statusOnLine(line); return is })
	text := outline.OneLine(lines[0] + " " + strings.Join(own, " "))
	_, statesStatus := statusOnLine(lines[0])
	onlyStatus := statesStatus && block.Box == outline.NoBox && !strings.Contains(text, "|")
	if text == "" || onlyStatus {
		return item{}, false
	}
	status := itemStatus(block.Box, text)
	return item{text, status}, status != unstated
}

func itemStatus(box outline.Box, text string) schemas.StepStatus {
	if box == outline.Checked || strings.HasPrefix(text, "~~") {
		return done
	}
	if tag := leadingTag().FindStringSubmatch(text); tag != nil {
		if status := bareStatus(tag[1]); status != unstated {
			return status
		}
	}
	switch {
	case box == outline.Begun, wipWord().MatchString(text), statusMark(text) == active:
		return active
	case box == outline.Unchecked, strings.HasPrefix(text, "⬜"), strings.HasPrefix(text, "☐"):
		return waiting
	case strings.HasPrefix(text, "✅"):
		return done
	}
	return unstated
}

func itemsIn(blocks []outline.Block) []item {
	var items []item
	for _, block := range blocks {
		if found, ok := itemOf(block); ok {
			items = append(items, found)
		}
	}
	return items
}

// statedIn returns the status that the lines of a phase give it. Those under
// its subheadings count only together, and only if it has none of its own.
func statedIn(blocks []outline.Block, depth int) schemas.StepStatus {
	var parts []schemas.StepStatus
	own := true // no subheading has been passed
	underStatusHeading := false
	for _, block := range blocks {
		if block.Kind == outline.Heading {
			own = false
			underStatusHeading = statusHeader().MatchString(outline.Key(block.Text))
		}
		nested := block.Level > depth+1 && block.Kind != outline.Heading
		if block.Kind == outline.Code || block.Kind == outline.Row || nested {
			continue
		}
		for i, line := range strings.Split(block.Text, "\n") {
			status, _ := statusOnLine(line)
			if status == unstated && underStatusHeading && block.Kind != outline.Heading {
				status = statusValue(line)
				underStatusHeading = false
			}
			if status == unstated || i == 0 && block.Box != outline.NoBox {
				continue
			}
			if own {
				return status
			}
			parts = append(parts, status)
		}
	}
	return combine(parts)
}

// combine returns the status of a whole: done only if every part is.
func combine(parts []schemas.StepStatus) schemas.StepStatus {
	switch {
	case len(parts) == 0:
		return unstated
	case slices.Contains(parts, active):
		return active
	case slices.Contains(parts, waiting):
		return waiting
	}
	return done
}

// markedElsewhere lists the items marked as under way that are not yet listed.
func markedElsewhere(blocks []outline.Block, listed []string) []string {
	var marked []string
	for _, found := range itemsIn(slices.DeleteFunc(slices.Clone(blocks), func(b outline.Block) bool { return b.Kind != outline.Item })) {
		if found.status == active && len(marked) <= maxItems && !slices.Contains(listed, found.text) {
			marked = append(marked, found.text)
		}
	}
	return marked
}

func isTask(block outline.Block) bool {
	_, ok := itemOf(block)
	return ok
}
