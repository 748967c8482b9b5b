package plan

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/internal/outline"
	"mcp-recover/internal/lazy"
	"mcp-recover/schemas"
)

// maxPhases bounds the work of matching summaries with their details.
const maxPhases = 1000

// A phase is a heading, a checklist line or a table row, or two of these with one number.
type phase struct {
	kind   outline.Kind
	number string
	title  string
	name   string // the title after its number, as a key
	line   int
	stated schemas.StepStatus
	items  []item
	merged bool
	loose  bool // a line of a flat checklist
}

// status lets what is stated outrank the checkboxes.
func (p phase) status() schemas.StepStatus {
	open := len(p.open())
	switch {
	case p.stated != unstated:
		return p.stated
	case len(p.items) == 0:
		return schemas.StepUnknown
	case open == 0:
		return done
	case open < len(p.items) || slices.ContainsFunc(p.items, func(i item) bool { return i.status == active }):
		return active
	}
	return waiting
}

func (p phase) open() []string {
	var texts []string
	for _, item := range p.items {
		if item.status != done {
			texts = append(texts, item.text)
		}
	}
	return texts
}

func (p phase) silent() bool { return p.status() == schemas.StepUnknown }

// place is a block with its surroundings.
type place struct {
	outline.Block
	body    []outline.Block // a heading's section, or an item's nested blocks
	parent  string          // the key of the nearest heading above it in rank
	aside   bool
	isTitle bool
}

func places(blocks []outline.Block) []place {
	all := make([]place, len(blocks))
	var above []place
	for i, block := range blocks {
		at := place{Block: block}
		switch block.Kind {
		case outline.Heading:
			above = slices.DeleteFunc(above, func(p place) bool { return p.Level >= block.Level })
			at.body, at.isTitle = outline.Section(blocks, i), block.Level == 1 && i == 0
		case outline.Item:
			at.body = outline.Nested(blocks, i)
		default:
		}
		if len(above) > 0 {
			nearest := above[len(above)-1]
			at.parent, at.aside = nearest.parent, nearest.aside
		}
		all[i] = at
		if block.Kind == outline.Heading {
			at.parent = outline.Key(block.Text)
			at.aside = !at.isTitle && asideName().MatchString(at.parent)
			all[i].aside = at.aside
			above = append(above, at)
		}
	}
	return all
}

// findPhases tries each way of writing a plan, the most explicit first, and
// takes the first whose phases say how they stand.
func findPhases(blocks []outline.Block) []phase {
	all := places(promoteBoldTitles(blocks))
	var silent []phase
	for _, recognise := range []func(place) (phase, bool){
		numbered(phaseNaming), listed, numbered(stepNaming), sectionWithStatus, sectionWithTasks(all), looseTask,
	} {
		found := collect(all, recognise)
		if slices.ContainsFunc(found, func(p phase) bool { return !p.silent() }) {
			return found
		}
		if silent == nil {
			silent = found
		}
	}
	return silent
}

// collect passes over what lies inside a phase, unless it is a heading that divides it further.
func collect(all []place, recognise func(place) (phase, bool)) []phase {
	var phases []phase
	for i := 0; i < len(all) && len(phases) < maxPhases; i++ {
		at := all[i]
		found, ok := recognise(at)
		if !ok {
			continue
		}
		inner := all[i+1 : i+1+len(at.body)]
		i += len(inner)
		parts := subphases(at, found, inner, recognise)
		for _, part := range parts {
			phases = add(phases, part)
		}
	}
	return phases
}

// subphases returns "Phase 4A" and "Phase 4B" in place of the "Phase 4" that holds them.
func subphases(at place, whole phase, inner []place, recognise func(place) (phase, bool)) []phase {
	if at.Kind != outline.Heading {
		return []phase{whole}
	}
	parts := collect(inner, func(in place) (phase, bool) {
		if in.Kind != outline.Heading && !at.isTitle {
			return phase{}, false
		}
		part, ok := recognise(in)
		return part, ok && !part.silent() && (part.number != whole.number || at.isTitle)
	})
	if len(parts) == 0 {
		return []phase{whole}
	}
	if whole.stated == done && !at.isTitle && !slices.ContainsFunc(parts, func(p phase) bool { return p.stated == active || p.stated == waiting }) {
		return []phase{whole}
	}
	if whole.status() != done && !at.isTitle && !slices.ContainsFunc(parts, func(p phase) bool { return p.status() != done }) {
		return []phase{whole}
	}
	return parts
}

// add joins a summary line with the heading that details it. A number that
// comes again with nothing to say is a mention; with a status, it starts another task.
func add(phases []phase, next phase) []phase {
	for i, earlier := range slices.Backward(phases) {
		if next.number == "" || earlier.number != next.number {
			continue
		}
		if earlier.kind != next.kind && !earlier.merged && (earlier.silent() || next.silent() || alike(earlier.name, next.name)) {
			phases[i] = merge(earlier, next)
			return phases
		}
		if next.silent() {
			return phases
		}
		if earlier.silent() {
			phases[i] = next
			return phases
		}
		break
	}
	return append(phases, next)
}

func merge(detail, summary phase) phase {
	if summary.kind == outline.Heading || detail.kind != outline.Heading && detail.silent() {
		detail, summary = summary, detail
	}
	detail.stated, detail.merged = cmp.Or(detail.stated, summary.stated), true
	if len(detail.open()) == 0 {
		detail.items = append(detail.items, summary.items...)
	}
	if detail.name == "" {
		detail.title, detail.name = summary.title, summary.name
	}
	return detail
}

func alike(a, b string) bool {
	shares := func(a, b string) bool {
		return slices.ContainsFunc(strings.Fields(a), func(word string) bool { return len(word) > 3 && strings.Contains(b, word) })
	}
	return a == "" || b == "" || a == b || shares(a, b) || shares(b, a)
}

var leadingNumber = lazy.Regexp(`^([A-Z]?\d+(?:\.\d+)*[A-Za-z]?)(?:[.):：、 ]|$)`)

// newPhase reads a place that is known to be a phase. Its title may open with a bare number.
func newPhase(at place, title string, names naming) phase {
	number, rest, named := names.cut(title)
	if match := leadingNumber().FindStringSubmatch(rest); !named && match != nil {
		number, rest = strings.ToLower(match[1]), rest[len(match[0]):]
	}
	p := phase{kind: at.Kind, number: number, title: outline.Plain(title), name: outline.Key(rest), line: at.Line, items: itemsIn(at.body)}
	// The separator after the number opens the name, not a status mark.
	mark := cmp.Or(statusMark(strings.TrimLeft(rest, " :：-–—")), statusEmoji(title))
	if named && !strings.ContainsAny(rest, ":：") {
		mark = cmp.Or(bareStatus(rest), mark)
	}
	switch at.Kind {
	case outline.Row:
		p.stated = rowStatus(at.Block)
	case outline.Item:
		p.stated = cmp.Or(statedIn(at.body, at.Level), mark)
		if self, ok := itemOf(at.Block); ok {
			p.items = slices.Insert(p.items, 0, self)
			if self.status != waiting {
				p.stated = self.status
			}
		}
	default:
		p.stated = cmp.Or(statedIn(at.body, 0), mark)
	}
	return p
}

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
		if cell = outline.Plain(cell); i != statusColumn(row) && cell != "" {
			cells = append(cells, cell)
		}
	}
	if len(cells) < 2 {
		return strings.Join(cells, "")
	}
	if _, rest, _ := names.cut(cells[0]); strings.Trim(leadingNumber().ReplaceAllString(rest, ""), " :：.") == "" || len(cells[0]) == 1 {
		return strings.TrimRight(cells[0], ":：.") + ": " + cells[1]
	}
	return cells[0]
}
