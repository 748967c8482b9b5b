package plan

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// maxPhases bounds the work of matching summaries with their details.
const maxPhases = 1000

// A phase is a heading, a checklist line or a table row, or two of these with one number.
type phase struct {
	kind    outline.Kind
	number  string
	title   string
	name    string // the title after its number, as a key
	line    int
	details int                // the line of a second heading or list item about it, or 0
	stated  schemas.StepStatus // in words or by a mark, whatever the checkboxes say
	items   []item
	loose   bool // a line of a flat checklist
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

// hasNoStatus reports whether neither a word nor a checkbox says how the phase stands.
func (p phase) hasNoStatus() bool { return p.status() == schemas.StepUnknown }

// isBareRow reports whether a table row is all that is written about the phase.
func (p phase) isBareRow() bool { return p.kind == outline.Row && p.details == 0 }

// place is a block with its surroundings.
type place struct {
	outline.Block
	body    []outline.Block // a heading's section, or an item's nested blocks
	parent  string          // the key of the nearest heading above it in rank
	aside   bool            // in a section that is not the work itself, such as Risks
	isTitle bool            // of the document
}

func places(blocks []outline.Block) []place {
	all := make([]place, len(blocks))
	var above []place
	for i, block := range blocks {
		at := place{Block: block}
		switch block.Kind {
		case outline.Heading:
			above = slices.DeleteFunc(above, func(p place) bool { return p.Level >= block.Level })
			at.body = outline.Section(blocks, i)
			at.isTitle = block.Level == 1 && i == 0
		case outline.Item:
			at.body = outline.Nested(blocks, i)
		default:
		}
		if len(above) > 0 {
			nearest := above[len(above)-1]
			at.parent = nearest.parent
			at.aside = nearest.aside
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
	var withoutStatus []phase
	for _, recognise := range []recogniser{
		numbered(phaseNaming), listed, numbered(stepNaming), sectionWithStatus, sectionWithTasks(all), looseTask,
	} {
		found := collect(all, recognise)
		if slices.ContainsFunc(found, func(p phase) bool { return !p.hasNoStatus() }) {
			addSections(found, all)
			return found
		}
		if withoutStatus == nil {
			withoutStatus = found
		}
	}
	return withoutStatus
}

// collect passes over what lies inside a phase, unless it is a heading that divides it further.
func collect(all []place, recognise recogniser) []phase {
	var phases []phase
	for i := 0; i < len(all) && len(phases) < maxPhases; i++ {
		at := all[i]
		found, ok := recognise(at)
		if !ok {
			continue
		}
		inner := all[i+1 : i+1+len(at.body)]
		i += len(inner)
		for _, part := range subphases(at, found, inner, recognise) {
			phases = add(phases, part)
		}
	}
	return phases
}

// subphases returns "Phase 4A" and "Phase 4B" in place of the "Phase 4" that holds them.
func subphases(at place, whole phase, inner []place, recognise recogniser) []phase {
	if at.Kind != outline.Heading {
		return []phase{whole}
	}
	parts := collect(inner, func(in place) (phase, bool) {
		if in.Kind != outline.Heading && !at.isTitle {
			return phase{}, false
		}
		part, ok := recognise(in)
		return part, ok && !part.hasNoStatus() && (part.number != whole.number || at.isTitle)
	})
	// The whole stands where it says more than its parts: that it is done, or that something is left.
	statedOpen := slices.ContainsFunc(parts, func(p phase) bool { return p.stated == active || p.stated == waiting })
	anyOpen := slices.ContainsFunc(parts, func(p phase) bool { return p.status() != done })
	saysMore := whole.stated == done && !statedOpen || whole.status() != done && !anyOpen
	if len(parts) == 0 || saysMore && !at.isTitle {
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
		if earlier.details == 0 && samePhase(earlier, next) {
			phases[i] = merge(earlier, next)
			return phases
		}
		if next.hasNoStatus() {
			return phases
		}
		if earlier.hasNoStatus() {
			phases[i] = next
			return phases
		}
		break
	}
	return append(phases, next)
}

// samePhase reports whether two entries with one number are a summary and its
// details. A table words its titles freely, so there it is enough that both are done, or neither.
func samePhase(a, b phase) bool {
	if a.kind == b.kind {
		return false
	}
	inTable := a.kind == outline.Row || b.kind == outline.Row
	agree := (a.status() == done) == (b.status() == done)
	oneIsMention := a.hasNoStatus() || b.hasNoStatus()
	return oneIsMention || alike(a.name, b.name) || inTable && agree
}

// merge keeps the heading, or else the entry with a status, and fills its gaps from the other.
func merge(detail, summary phase) phase {
	if summary.kind == outline.Heading || detail.kind != outline.Heading && detail.hasNoStatus() {
		detail, summary = summary, detail
	}
	detail.stated = cmp.Or(detail.stated, summary.stated)
	detail.details = summary.line
	if len(detail.open()) == 0 {
		detail.items = append(detail.items, summary.items...)
	}
	if detail.name == "" {
		detail.title = summary.title
		detail.name = summary.name
	}
	return detail
}

// alike reports whether two names share a word. A missing name is like any other.
func alike(a, b string) bool {
	shares := func(a, b string) bool {
		return slices.ContainsFunc(keywords(a), func(word string) bool { return strings.Contains(b, word) })
	}
	missing := a == "" || b == ""
	return missing || a == b || shares(a, b) || shares(b, a)
}

// keywords leaves out short words. In a script without spaces, any two neighbouring characters may be a word.
func keywords(name string) []string {
	var words []string
	for word := range strings.FieldsSeq(name) {
		if unspaced(word) {
			chars := []rune(word)
			for i := 1; i < len(chars); i++ {
				words = append(words, string(chars[i-1:i+1]))
			}
		} else if len(word) > 3 {
			words = append(words, word)
		}
	}
	return words
}

var leadingNumber = text.Regexp(`^([A-Z]?\d+(?:\.\d+)*[A-Za-z]?)(?:[.):：、 ]|$)`)

// newPhase reads a place that is known to be a phase. Its title may open with a bare number.
func newPhase(at place, title string, names naming) phase {
	number, rest, named := names.cut(title)
	if match := leadingNumber().FindStringSubmatch(rest); !named && match != nil {
		number = strings.ToLower(match[1])
		rest = rest[len(match[0]):]
	}
	p := phase{kind: at.Kind, number: number, title: outline.Plain(title), name: outline.Key(rest), line: at.Line, items: itemsIn(at.body)}
	// The separator after the number opens the name, not a status mark.
	mark := cmp.Or(statusMark(strings.TrimLeft(rest, " :：-–—")), statusEmoji(title))
	if named && !strings.ContainsAny(rest, ":：") {
		mark = cmp.Or(bareStatus(rest), mark)
	}
	switch at.Kind {
	case outline.Row:
		// Like a checklist line, a row is both a phase and an item.
		p.stated = rowStatus(at.Block)
		p.items = []item{{text: outline.OneLine(at.Text), status: p.stated}}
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
