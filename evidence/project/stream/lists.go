package stream

import (
	"cmp"
	"slices"

	"mcp-recover/internal/outline"
	"mcp-recover/schemas"
)

// listID names the list that one argument of a save stands for.
type listID struct {
	section sectionName
	label   string // within Session, which holds four lists
}

var (
	nextList = listID{section: nextSection}
	hotList  = listID{section: hotSection}
)

func (id listID) String() string { return cmp.Or(id.label, string(id.section)) }

// owns reports whether entries of a group belong to the list. Those under a
// label or subheading of the user's own, such as "### Later", do not.
func (id listID) owns(group string) bool {
	if id.label != "" {
		return outline.Key(group) == id.label
	}
	return group == "" || nameOf(group) == id.section
}

type givenList struct {
	listID
	items []string // nil if the argument was left out
}

// listsOf returns every list that a save can change, in the order of the file.
func listsOf(args schemas.SaveStreamArgs) []givenList {
	return []givenList{
		{nextList, args.NextTasks},
		{listID{sessionSection, "progression"}, args.Progression},
		{listID{sessionSection, "decisions"}, args.Decisions},
		{listID{sessionSection, "thinking"}, args.Thinking},
		{listID{sessionSection, "unexpected"}, args.Unexpected},
		{listID{section: learningsSection}, args.Learnings},
		{listID{section: standingSection}, args.Standing},
		{hotList, args.HotFiles},
		{listID{section: dropSection}, args.Ignore},
		{listID{section: deadEndsSection}, args.DeadEnds},
		{listID{section: refsSection}, args.Refs},
	}
}

// A list is the one run of bullets that a save may replace. Everything else in its section is the user's.
type list struct {
	section *section // nil if the stream has none of that name
	label   *entry   // the label that the items stand or would stand under, if any
	items   []entry
	others  []entry // what load_stream gives in the same field
}

func (l list) all() []entry { return slices.Concat(l.items, l.others) }

func (d document) list(id listID) list {
	found := d.locate(id)
	found.others = keep(d.entries(id.section), func(e entry) bool {
		_, isItem := slices.BinarySearchFunc(found.items, e.first(), func(item entry, line int) int { return item.first() - line })
		return !isItem && (id.label == "" || id.owns(e.group))
	})
	return found
}

// locate prefers Markdown. A fence holds the list only under the list's own
// label, as in the first generation; any other fence is an example of the user's.
func (d document) locate(id listID) list {
	for _, opens := range []func(entry) bool{
		func(e entry) bool { return e.kind == bulletEntry && !e.fenced },
		func(e entry) bool { return e.kind == labelEntry && !e.fenced },
		func(e entry) bool { return e.kind == labelEntry },
	} {
		for i, section := range d.sections {
			if section.name != id.section {
				continue
			}
			at := slices.IndexFunc(section.entries, func(e entry) bool { return opens(e) && id.owns(e.group) })
			if at >= 0 {
				return listFrom(&d.sections[i], at)
			}
		}
	}
	if at := slices.IndexFunc(d.sections, func(s section) bool { return s.name == id.section }); at >= 0 {
		return list{section: &d.sections[at]}
	}
	return list{}
}

// listFrom gathers the run of bullets that starts at an entry, or below it if it is a label.
func listFrom(section *section, at int) list {
	found := list{section: section}
	start := section.entries[at]
	if start.kind == labelEntry {
		found.label = &start
		at++
	}
	for _, e := range section.entries[at:] {
		sameList := e.kind == bulletEntry && e.fenced == start.fenced && e.group == start.group
		if len(found.items) == 0 {
			if !sameList {
				break
			}
			found.items = append(found.items, e)
			continue
		}
		margin := found.items[0].indent
		nested := e.indent > margin+1
		wrapsItem := e.kind == plainEntry && e.first() == found.items[len(found.items)-1].last()+1
		if sameList && !nested && e.indent >= margin-1 {
			found.items = append(found.items, e)
		} else if !nested && !wrapsItem {
			break
		}
	}
	return found
}

// readings returns the texts by which a caller, who has seen the stream
// through load_stream or as a file, may mean this entry.
func (e entry) readings() []string {
	return keep([]string{e.text(), e.labelled(), e.task()}, func(text string) bool { return text != "" })
}

// missingFrom returns the items that none of the entries says.
func missingFrom(entries []entry, items []string) []string {
	present := map[string]bool{"": true}
	for _, e := range entries {
		for _, text := range e.readings() {
			present[text] = true
		}
	}
	return keep(items, func(item string) bool { return !present[asRead(item)] })
}
