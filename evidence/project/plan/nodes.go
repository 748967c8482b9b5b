package plan

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// A node is a block with its surroundings.
type node struct {
	text.Block
	body    []node // a heading's section, or an item's nested blocks, at every depth
	section string // the key of the nearest heading above it in rank
	aside   bool   // in or at a section that is not the work itself, such as Risks
	isTitle bool   // of the document
}

func nodesOf(blocks []text.Block) []node {
	nodes := make([]node, len(blocks))
	for i, block := range blocks {
		n := &nodes[i]
		n.Block = block
		if block.Kind == text.Item {
			n.body = nodes[i+1:][:len(text.Nested(blocks, i))]
		}
		if block.Kind == text.Heading {
			key := text.Key(block.Text)
			n.body = nodes[i+1:][:len(text.Section(blocks, i))]
			n.isTitle = block.Level == 1 && i == 0
			n.aside = !n.isTitle && asideName().MatchString(key)
			for j := range n.body {
				n.body[j].section = key
				n.body[j].aside = n.aside
			}
		}
	}
	return nodes
}

func (n node) isHeading() bool { return n.Kind == text.Heading }

// outermost returns the nodes that are wanted, and passes over what lies inside them.
func outermost(nodes []node, wanted func(node) bool) []node {
	var found []node
	for i := 0; i < len(nodes) && len(found) < maxPhases; i++ {
		if wanted(nodes[i]) {
			found = append(found, nodes[i])
			i += len(nodes[i].body)
		}
	}
	return found
}

// A task is a list item or table row that says whether it is done.
type task struct {
	text   string
	status schemas.StepStatus
}

var (
	leadingTag = text.Regexp(`^\[([^\]]{1,20})\](?:[^(]|$)`)
	wipWord    = text.Regexp(`^\W*WIP\b|\bWIP\W*$`)
)

// task has no status for a block that is none: prose, a plain bullet, a "Status:" line.
func (n node) task() task {
	if column := n.statusColumn(); column >= 0 {
		return task{text.OneLine(n.Text), statusValue(n.Cells[column])}
	}
	if n.Kind != text.Item {
		return task{}
	}
	// A status line right under a list is, to Markdown, the end of its last item.
	first, rest, _ := strings.Cut(n.Text, "\n")
	said := text.OneLine(first + " " + strings.Join(slices.DeleteFunc(strings.Split(rest, "\n"), isStatusLine), " "))
	var tagged schemas.StepStatus
	if tag := leadingTag().FindStringSubmatch(said); tag != nil {
		tagged = bareStatus(tag[1])
	}
	switch {
	case said == "", n.Box == text.NoBox && isStatusLine(first) && !strings.Contains(said, "|"):
	case n.Box == text.Checked, strings.HasPrefix(said, "~~"):
		return task{said, done}
	case tagged != unstated:
		return task{said, tagged}
	case n.Box == text.Begun, wipWord().MatchString(said), statusMark(said) == active:
		return task{said, active}
	case n.Box == text.Unchecked, strings.HasPrefix(said, "⬜"), strings.HasPrefix(said, "☐"):
		return task{said, waiting}
	case strings.HasPrefix(said, "✅"):
		return task{said, done}
	}
	return task{}
}

func (n node) isTask() bool { return n.task().status != unstated }

func tasksIn(nodes []node) []task {
	var tasks []task
	for _, n := range nodes {
		if found := n.task(); found.status != unstated {
			tasks = append(tasks, found)
		}
	}
	return tasks
}

// openAmong returns the texts of the tasks that are not done.
func openAmong(tasks []task) []string {
	var texts []string
	for _, each := range tasks {
		if each.status != done {
			texts = append(texts, each.text)
		}
	}
	return texts
}

// statedIn returns the status that the lines of a phase give it. Those under its
// subheadings count only if it has none of its own, and say done only if all do.
func statedIn(body []node, depth int) schemas.StepStatus {
	parts := map[schemas.StepStatus]schemas.StepStatus{}
	own := true // no subheading has been passed
	for i, n := range body {
		own = own && !n.isHeading()
		if n.Kind == text.Code || n.Kind == text.Row || n.Level > depth+1 && !n.isHeading() {
			continue
		}
		lines := strings.Split(n.Text, "\n")
		if i > 0 && body[i-1].isHeading() && !n.isHeading() && statusHeader().MatchString(n.section) {
			lines[0] = "Status: " + lines[0]
		}
		if n.Box != text.NoBox {
			lines = lines[1:]
		}
		for _, line := range lines {
			status := statusOnLine(line)
			if own && status != unstated {
				return status
			}
			parts[status] = status
		}
	}
	return cmp.Or(parts[active], parts[waiting], parts[done])
}

// statusColumn returns the index of a row's status cell, or -1.
func (n node) statusColumn() int {
	return slices.IndexFunc(n.Header[:min(len(n.Header), len(n.Cells))], func(name string) bool {
		return statusColumnName().MatchString(text.Key(name))
	})
}

// rowStatus takes a status cell that it cannot read for work that is still to do. Other blocks have none.
func (n node) rowStatus() schemas.StepStatus {
	if n.statusColumn() >= 0 {
		return cmp.Or(n.task().status, waiting)
	}
	var status schemas.StepStatus
	for i := 1; i < len(n.Cells) && status == unstated; i++ {
		status = bareStatus(n.Cells[i])
	}
	return status
}

// title is a block's first line. A row's is its first cell, with the second if that holds only a number.
func (n node) title() string {
	line, _, _ := strings.Cut(n.Text, "\n")
	var cells []string
	for i, cell := range n.Cells {
		if cell = text.Plain(cell); len(cells) < 2 && cell != "" && i != n.statusColumn() {
			cells = append(cells, cell)
		}
	}
	if cells == nil {
		return text.Plain(line)
	}
	_, rest, _ := cutNumber(cells[0])
	if onlyNumber := strings.Trim(rest, " :：.") == "" || len(cells[0]) == 1; onlyNumber && len(cells) > 1 {
		return strings.TrimRight(cells[0], ":：.") + ": " + cells[1]
	}
	return cells[0]
}
