package plan

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// maxPhases bounds the work of matching summaries with their details.
const maxPhases = 1000

// A phase is a heading, a checklist line or a table row, or two of these with one number.
type phase struct {
	node
	number  string
	title   string
	name    string             // the title after its number, as a key
	details int                // the line of a second heading or list item about it, or 0
	stated  schemas.StepStatus // in words or by a mark, whatever the checkboxes say
	tasks   []task
	loose   bool // a line of a flat checklist
}

// newPhase reads a node as a phase. Like a checklist line, a row is also a task.
func newPhase(n node) phase {
	p := phase{node: n, title: n.title(), tasks: tasksIn(n.body)}
	number, rest, naming := cutNumber(p.title)
	p.number = number
	p.name = text.Key(rest)
	// The separator after the number opens the name, not a status mark.
	mark := cmp.Or(statusMark(strings.TrimLeft(rest, " :：-–—")), statusEmoji(p.title))
	if naming != unnamed && !strings.ContainsAny(rest, ":：") {
		mark = cmp.Or(bareStatus(rest), mark)
	}
	switch self := n.task(); {
	case n.Kind == text.Row:
		p.stated = n.rowStatus()
		p.tasks = []task{{text.OneLine(n.Text), p.stated}}
	case n.isHeading():
		_, below, _ := strings.Cut(n.Text, "\n") // of a bold title
		p.stated = cmp.Or(statedIn(n.body, 0), statusOnLine(below), mark)
	case self.status == done, self.status == active:
		p.stated = self.status
	default:
		p.stated = cmp.Or(statedIn(n.body, n.Level), mark)
	}
	if n.Kind == text.Item {
		p.tasks = append(tasksIn([]node{n}), p.tasks...)
	}
	return p
}

// status lets what is stated outrank the checkboxes.
func (p phase) status() schemas.StepStatus {
	switch {
	case p.stated != unstated:
		return p.stated
	case len(p.tasks) == 0:
		return schemas.StepUnknown
	case openAmong(p.tasks) == nil:
		return done
	case slices.ContainsFunc(p.tasks, func(each task) bool { return each.status != waiting }):
		return active
	}
	return waiting
}

func (p phase) isOpen() bool { return p.status() != done }

// hasStatus reports whether a word or a checkbox says how the phase stands.
func (p phase) hasStatus() bool { return p.status() != schemas.StepUnknown }

// isBareRow reports whether a table row is all that was found about the phase.
func (p phase) isBareRow() bool { return p.Kind == text.Row && p.details == 0 }

// findPhases tries each way of writing a plan, the most explicit first, and
// takes the first whose phases say how they stand. A flat checklist is the last.
func findPhases(nodes []node) []phase {
	holdsTasks := func(n node) bool { return n.isLeafSection() && slices.ContainsFunc(n.body, node.isTask) }
	var withoutStatus []phase
	for _, isPhase := range []func(node) bool{numberedAs(asPhase), node.isListed, numberedAs(asStep), node.statesStatus} {
		found := collect(nodes, isPhase)
		if slices.ContainsFunc(found, phase.hasStatus) {
			return found
		}
		if withoutStatus == nil {
			withoutStatus = found
		}
	}
	if len(outermost(nodes, holdsTasks)) > 1 {
		return collect(nodes, holdsTasks)
	}
	var loose []phase
	for _, line := range outermost(nodes, func(n node) bool { return !n.aside && n.isTask() }) {
		p := newPhase(line)
		p.title = text.Plain(line.task().text)
		p.number = ""
		p.loose = true
		loose = append(loose, p)
	}
	if loose == nil {
		return withoutStatus
	}
	return loose
}

// promoteBoldTitles takes paragraphs such as "**Phase 2: Plot**" for headings, in a plan that has no other phases.
func promoteBoldTitles(blocks []text.Block) []text.Block {
	const lowestRank = 6
	promoted := slices.Clone(blocks)
	count := 0
	for i, block := range blocks {
		isBold := block.Kind == text.Paragraph && block.Level == 0 && strings.HasPrefix(block.Text, "**")
		if isOther := i > 0 && (block.Kind == text.Heading || block.Box != text.NoBox); isOther && namingOf(block.Text) == asPhase {
			return blocks
		}
		if isBold && namingOf(block.Text) == asPhase {
			promoted[i].Kind = text.Heading
			promoted[i].Level = lowestRank
			count++
		}
	}
	if count < 2 {
		return blocks
	}
	return promoted
}

// numberedAs recognises what opens with a word such as "Phase" and a number, and the rows of a table with such a column.
func numberedAs(wanted naming) func(node) bool {
	return func(n node) bool {
		switch {
		case n.isHeading():
			return namingOf(n.title()) == wanted
		case n.aside, pointerName().MatchString(n.section):
			return false
		case n.Kind == text.Item:
			// A bullet under "Status" or "Summary" only talks about a phase.
			return namingOf(n.title()) == wanted && (n.isTask() || n.isListed())
		}
		isPhaseColumn := func(name string) bool { return phaseColumnName().MatchString(text.Key(name)) }
		return n.rowStatus() != unstated && (slices.ContainsFunc(n.Header[:min(len(n.Header), 2)], isPhaseColumn) || namingOf(n.title()) == wanted)
	}
}

// isListed recognises whatever stands directly under a heading such as "Phases".
func (n node) isListed() bool {
	return listName().MatchString(n.section) && (n.isHeading() && !n.aside || n.Kind == text.Item || n.rowStatus() != unstated)
}

// isLeafSection reports whether a heading has content of its own and could be a phase.
func (n node) isLeafSection() bool {
	hasContent := n.isHeading() && len(n.body) > 0 && !n.body[0].isHeading()
	return hasContent && !n.isTitle && !n.aside && !statusHeader().MatchString(text.Key(n.Text))
}

// statesStatus recognises a heading of any wording that has a status and a number, or a status line and tasks.
func (n node) statesStatus() bool {
	if !n.isLeafSection() {
		return false
	}
	p := newPhase(n)
	return p.number != "" && p.hasStatus() || len(p.tasks) > 0 && statedIn(n.body, 0) != unstated
}

func collect(nodes []node, isPhase func(node) bool) []phase {
	var phases []phase
	for _, n := range outermost(nodes, isPhase) {
		for _, part := range newPhase(n).parts(isPhase) {
			if len(phases) < maxPhases {
				phases = add(phases, part)
			}
		}
	}
	return phases
}

// parts returns "Phase 4A" and "Phase 4B" in place of the "Phase 4" that holds them.
func (p phase) parts(isPhase func(node) bool) []phase {
	parts := collect(p.body, func(n node) bool {
		if !n.isHeading() && !p.isTitle || !isPhase(n) {
			return false
		}
		part := newPhase(n)
		return part.hasStatus() && (part.number != p.number || p.isTitle)
	})
	// The whole stands where it says more than its parts: that it is done, or that something is left.
	statedOpen := slices.ContainsFunc(parts, func(part phase) bool { return part.stated == active || part.stated == waiting })
	saysMore := p.stated == done && !statedOpen || p.isOpen() && !slices.ContainsFunc(parts, phase.isOpen)
	if parts == nil || saysMore && !p.isTitle {
		return []phase{p}
	}
	return parts
}

// add joins a summary line with the heading that details it. A number that
// comes again with nothing to say is a mention; with a status, it starts another task.
func add(phases []phase, next phase) []phase {
	at := len(phases) - 1
	for at >= 0 && phases[at].number != next.number {
		at--
	}
	switch {
	case at < 0, next.number == "":
		return append(phases, next)
	case phases[at].details == 0 && samePhase(phases[at], next):
		phases[at] = merge(phases[at], next)
	case !next.hasStatus():
	case !phases[at].hasStatus():
		phases[at] = next
	default:
		return append(phases, next)
	}
	return phases
}

// samePhase reports whether two entries with one number are a summary and its
// details. A table words its titles freely, so there it is enough that both are done, or neither.
func samePhase(a, b phase) bool {
	agreesWithTable := (a.Kind == text.Row || b.Kind == text.Row) && a.isOpen() == b.isOpen()
	return a.Kind != b.Kind && (!a.hasStatus() || !b.hasStatus() || agreesWithTable || alike(a.name, b.name))
}

// merge keeps the heading, or else the entry with a status, and fills its gaps from the other.
func merge(detail, summary phase) phase {
	if summary.isHeading() || !detail.isHeading() && !detail.hasStatus() {
		detail, summary = summary, detail
	}
	detail.stated = cmp.Or(detail.stated, summary.stated)
	detail.details = summary.Line
	if openAmong(detail.tasks) == nil {
		detail.tasks = append(detail.tasks, summary.tasks...)
	}
	if detail.name == "" {
		detail.title = summary.title
		detail.name = summary.name
	}
	return detail
}

// alike reports whether two names share a word that is not short. A missing name is like any other.
func alike(a, b string) bool {
	return a == "" || b == "" || a == b || hasWordOf(a, b) || hasWordOf(b, a)
}

// hasWordOf takes any two neighbouring characters for a word, in a script without spaces.
func hasWordOf(name, other string) bool {
	return slices.ContainsFunc(strings.Fields(other), func(word string) bool {
		for chars := []rune(word); unspaced(word) && len(chars) > 1; chars = chars[1:] {
			if strings.Contains(name, string(chars[:2])) {
				return true
			}
		}
		return len(word) > 3 && strings.Contains(name, word)
	})
}

// tasksBeside returns the open tasks of a phase that is only a row, which has no room for them. They
// are in a section of its name or number ("### Parse", "### 2. Parse"), or else belong to no phase.
func tasksBeside(nodes []node, phases []phase, row phase) []string {
	owned := map[int]bool{}
	for _, p := range phases {
		owned[p.Line] = true
		owned[p.details] = true
	}
	for _, n := range outermost(nodes, node.isLeafSection) {
		section := newPhase(n)
		isDetailed := func(p phase) bool {
			sameNumber := section.number != "" && section.number == p.number && alike(section.name, p.name)
			return len(section.tasks) > 0 && (sameNumber || section.name != "" && section.name == p.name)
		}
		if isDetailed(row) {
			return openAmong(section.tasks)
		}
		owned[n.Line] = owned[n.Line] || slices.ContainsFunc(phases, isDetailed)
	}
	var stray []node
	for i := 0; i < len(nodes); i++ {
		if n := nodes[i]; owned[n.Line] {
			i += len(n.body)
		} else if n.Box.IsOpen() && !n.aside {
			stray = append(stray, n)
		}
	}
	return openAmong(tasksIn(stray))
}
