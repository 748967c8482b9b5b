package stream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// listArgument is one of a save's, and where its list belongs.
type listArgument struct {
	section section
	label   string   // within Session, which holds four lists
	items   []string // nil if it was left out
}

// listsOf returns every list that a save can change, in the order of the file.
func listsOf(args schemas.SaveStreamArgs) []listArgument {
	return []listArgument{
		{nextSection, "", args.NextTasks},
		{sessionSection, "progression", args.Progression},
		{sessionSection, "decisions", args.Decisions},
		{sessionSection, "thinking", args.Thinking},
		{sessionSection, "unexpected", args.Unexpected},
		{learningsSection, "", args.Learnings},
		{standingSection, "", args.Standing},
		{hotSection, "", args.HotFiles},
		{dropSection, "", args.Ignore},
		{deadEndsSection, "", args.DeadEnds},
		{refsSection, "", args.Refs},
	}
}

func (a listArgument) name() string { return cmp.Or(a.label, string(a.section)) }

// owns is false for an entry under a label or subheading of the user's own, such as "### Later".
func (a listArgument) owns(e entry) bool {
	if a.label != "" {
		return e.section == a.section && text.Key(e.group) == a.label
	}
	return e.section == a.section && (e.group == "" || sectionOf(e.group) == a.section)
}

// A list is the one run of bullets that a save may replace. Everything else in its section is the user's.
type list struct {
	listArgument
	start   entry // its first bullet, else its label, else its section's heading, else none
	bullets []entry
	others  []entry // what load_stream gives in the same field
}

func (l list) all() []entry { return slices.Concat(l.bullets, l.others) }

// list prefers Markdown. A fence holds the list only under the list's own
// label, as in the first generation; any other fence is an example of the user's.
func (d document) list(argument listArgument) list {
	found := list{listArgument: argument}
	for _, opens := range []func(entry) bool{
		func(e entry) bool { return e.kind == bulletLine && !e.fenced && argument.owns(e) },
		func(e entry) bool { return e.kind == labelLine && !e.fenced && argument.owns(e) },
		func(e entry) bool { return e.kind == labelLine && argument.owns(e) },
		func(e entry) bool { return e.kind == headingLine && e.section == argument.section },
	} {
		if at := slices.IndexFunc(d.all, opens); at >= 0 {
			found.start = d.all[at]
			found.bullets = runOfBullets(d.all[at:])
			break
		}
	}
	found.others = keep(d.entries(argument.section), func(e entry) bool {
		_, inRun := slices.BinarySearchFunc(found.bullets, e.at, func(bullet entry, at int) int { return bullet.at - at })
		return !inRun && (argument.label == "" || argument.owns(e))
	})
	return found
}

// runOfBullets starts at the first entry, or below it if that is a label.
func runOfBullets(entries []entry) []entry {
	start := entries[0]
	if start.kind == labelLine {
		entries = entries[1:]
	}
	var run []entry
	for _, e := range entries {
		margin := e.indent
		if run != nil {
			margin = run[0].indent
		}
		alike := e.kind == bulletLine && e.fenced == start.fenced && e.group == start.group
		switch {
		case e.indent > margin+1 && e.kind != headingLine:
		case alike && e.indent >= margin-1:
			run = append(run, e)
		case run == nil || e.kind != plainLine || e.at != run[len(run)-1].last+1: // else it wraps a bullet
			return run
		}
	}
	return run
}

// readings returns the texts by which a caller, who has seen the stream
// through load_stream or as a file, may mean this entry.
func (e entry) readings() []string {
	return keep([]string{e.said, e.labelled(), e.task()}, func(reading string) bool { return reading != "" })
}

// placesOf returns, for each reading, the entries that have it.
func placesOf(entries []entry) map[string][]int {
	places := map[string][]int{}
	for i, e := range entries {
		for _, reading := range e.readings() {
			places[reading] = append(places[reading], i)
		}
	}
	return places
}

// missingFrom returns the items that none of the entries says.
func missingFrom(entries []entry, items []string) []string {
	places := placesOf(entries)
	return keep(items, func(item string) bool { return asRead(item) != "" && places[asRead(item)] == nil })
}

// setList makes a list hold its argument's items. The caller may repeat
// what load_stream gave from outside the list, and that stays where it is.
func (e *editor) setList(old list) {
	e.writeList(old, missingFrom(old.others, old.items))
	given := map[string]bool{}
	for _, item := range old.items {
		given[asRead(item)] = true
	}
	if slices.ContainsFunc(old.others, func(other entry) bool {
		repeated := slices.ContainsFunc(other.readings(), func(reading string) bool { return given[reading] })
		passesForItem := other.kind == bulletLine && !other.fenced || old.bullets == nil
		return passesForItem && !repeated && !other.isTicked()
	}) {
		e.remarks.Add(host.Remark{Kind: host.TextKept, Found: old.name()})
	}
}

func (e *editor) writeList(old list, items []string) {
	if old.start.line == nil && len(items) > 0 {
		e.addSection(old.section)
		old = e.list(old.listArgument)
	}
	switch {
	case old.bullets != nil:
		e.replaceBullets(old, items)
	case len(items) == 0, old.start.line == nil:
		return
	case old.start.kind == labelLine:
		e.file.Insert(e.below(old.start.last), bullets(old.start.indent+2, items)...)
	case old.label != "":
		// A new label goes at the end, where it takes no entry of the user's into its group.
		end := e.endBefore(func(heading entry) bool { return heading.at > old.start.at })
		e.insertParagraph(end, slices.Insert(bullets(2, items), 0, old.label+":")...)
	default:
		e.insertParagraph(e.below(old.start.last), bullets(0, items)...)
	}
	e.apply(old.name(), 0)
	e.expect(old.name(), len(missingFrom(e.list(old.listArgument).all(), items)) == 0)
}

// replaceBullets walks both lists in order, and touches only the items that differ.
func (e *editor) replaceBullets(old list, items []string) {
	places := placesOf(old.bullets)
	kept := map[int]bool{}
	next := 0 // the first bullet below those that are kept
	end := e.below(old.bullets[len(old.bullets)-1].last)
	for position, item := range items {
		matches := places[asRead(item)]
		switch at, _ := slices.BinarySearch(matches, next); {
		case at < len(matches):
			kept[matches[at]] = true
			next = matches[at] + 1
		case next < len(old.bullets):
			e.file.Insert(old.bullets[next].at, markLike(old.bullets[0], position)+escape(item))
		default:
			e.file.Insert(end, markLike(old.bullets[0], position)+escape(item))
		}
	}
	for i, bullet := range old.bullets {
		// A ticked task stays: load_stream leaves it out, so no caller could repeat it.
		if kept[i] || old.section == nextSection && bullet.isTicked() {
			continue
		}
		// In a loose list the blank lines between two items go with the first.
		end := bullet.last + 1
		if i+1 < len(old.bullets) && e.endOfText(old.bullets[i+1].at) == end {
			end = old.bullets[i+1].at
		}
		for _, l := range e.lines[bullet.at:end] {
			if l.at == bullet.at || l.kind == restLine || l.isEmpty() {
				e.remove(l)
			}
		}
	}
}

// markLike returns the opening of a new item, indented and marked as model is.
func markLike(model entry, position int) string {
	const largestNumber = 999 // that bulletMark reads
	mark := cmp.Or(strings.TrimSpace(bulletMark().FindString(strings.TrimSpace(model.masked))), "-")
	if stop := strings.TrimLeft(mark, "0123456789"); stop != mark {
		mark = fmt.Sprint(min(position+1, largestNumber), stop)
	}
	return model.margin() + mark + " "
}

// addSection puts a section before the first that follows it in the format, or else at the end.
func (e *editor) addSection(name section) {
	lines := []string{strings.Repeat("#", e.level) + " " + string(name)}
	if name == sessionSection {
		lines = append(lines, "", "progression:", "decisions:", "thinking:", "unexpected:")
	}
	e.insertParagraph(e.endBefore(func(heading entry) bool { return heading.section.rank() > name.rank() }), lines...)
	e.apply(string(name), 1)
}

// endBefore returns where the text ends before the first section that is wanted, or else in the file.
func (e *editor) endBefore(wanted func(heading entry) bool) int {
	if at := slices.IndexFunc(e.all, func(each entry) bool { return each.kind == headingLine && wanted(each) }); at >= 0 {
		return e.endOfText(e.all[at].at)
	}
	return e.endOfText(len(e.lines))
}

func bullets(indent int, items []string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = strings.Repeat(" ", indent) + "- " + escape(item)
	}
	return lines
}
