package stream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"mcp-recover/evidence/internal/outline"
	"mcp-recover/schemas"
)

// sectionOrder is the order of the newest generation.
var sectionOrder = []sectionName{
	projectSection, openSpecSection, tasksSection, nextSection, sessionSection, learningsSection,
	standingSection, hotSection, dropSection, deadEndsSection, artifactsSection, refsSection,
}

// compose writes a stream from args, and from previous wherever args is
// silent. It returns the text and the names of what was carried over.
func compose(args schemas.SaveStreamArgs, status string, previous document, at time.Time) (text string, kept []string) {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\nsaved: %s\nstream: %s\nstatus: %s\n",
		cmp.Or(outline.OneLine(previous.title), "Session Context: "+args.Stream), schemas.Timestamp(at), args.Stream, status)
	for _, field := range []struct{ key, given string }{{"predecessor", ""}, {"focus", args.Focus}, {"goal", args.Goal}} {
		if field.given == "" && previous.header[field.key] != "" {
			kept = append(kept, field.key)
		}
		if value := cmp.Or(field.given, previous.header[field.key]); value != "" {
			fmt.Fprintf(&out, "%s: %s\n", field.key, escape(value))
		}
	}
	out.WriteString("\n---\n")

	given := givenSections(args, previous)
	carry := func(wanted func(section) bool) {
		for _, old := range previous.sections {
			if wanted(old) && old.body != "" {
				fmt.Fprintf(&out, "\n## %s\n\n%s\n", old.name, closed(old.body))
				kept = append(kept, string(old.name))
			}
		}
	}
	for _, name := range sectionOrder {
		if body, ok := given[name]; !ok {
			carry(func(old section) bool { return old.name == name })
		} else if body != "" {
			fmt.Fprintf(&out, "\n## %s\n\n%s", name, body)
		}
	}
	carry(func(old section) bool { return !old.known })
	return out.String(), kept
}

func givenSections(args schemas.SaveStreamArgs, previous document) map[sectionName]string {
	given := map[sectionName]string{}
	for name, items := range map[sectionName][]string{
		nextSection: args.NextTasks, learningsSection: args.Learnings, standingSection: args.Standing, hotSection: args.HotFiles,
		dropSection: args.Ignore, deadEndsSection: args.DeadEnds, refsSection: args.Refs,
	} {
		if items != nil {
			given[name] = bullets("", items)
		}
	}
	groups := []sessionGroup{{"progression", args.Progression}, {"decisions", args.Decisions}, {"thinking", args.Thinking}, {"unexpected", args.Unexpected}}
	if slices.ContainsFunc(groups, func(g sessionGroup) bool { return g.items != nil }) {
		given[sessionSection] = sessionBody(groups, previous.entries(sessionSection))
	}
	return given
}

type sessionGroup struct {
	label string
	items []string
}

// sessionBody replaces the groups that were given and keeps every other earlier entry.
func sessionBody(groups []sessionGroup, earlier []entry) string {
	replaced := slices.Clone(groups)
	var ungrouped []string
	for _, e := range earlier {
		at := slices.IndexFunc(groups, func(g sessionGroup) bool { return g.label == e.group })
		if at < 0 {
			ungrouped = append(ungrouped, e.labelled())
		} else if replaced[at].items == nil {
			groups[at].items = append(groups[at].items, e.text())
		}
	}
	var body strings.Builder
	body.WriteString(bullets("", ungrouped))
	for _, group := range groups {
		body.WriteString(group.label + ":\n" + bullets("  ", group.items))
	}
	return body.String()
}

func bullets(indent string, items []string) string {
	var out strings.Builder
	for _, item := range items {
		if line := escape(item); line != "" {
			out.WriteString(indent + "- " + line + "\n")
		}
	}
	return out.String()
}

// escape keeps text on one line where it opens no heading, fence, list or comment.
func escape(text string) string {
	text = strings.ReplaceAll(outline.OneLine(strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}
		return char
	}, text)), "<!--", `<\!--`)
	if opensBlock(text) {
		return `\` + text
	}
	return text
}

func unescape(text string) string {
	if rest, ok := strings.CutPrefix(text, `\`); ok && opensBlock(rest) {
		text = rest
	}
	return strings.ReplaceAll(text, `<\!--`, "<!--")
}

func opensBlock(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "#<>") || isFence(text) || bulletMark().MatchString(text) || ruleLine().MatchString(text)
}

// closed ends a fence or comment that a carried section left open, which would swallow the sections after it.
func closed(body string) string {
	const probe = "end"
	for _, ending := range []string{"", "\n```", "\n~~~", "\n-->", "\n``````````"} {
		blocks := outline.Parse(body + ending + "\n\n## " + probe)
		if last := len(blocks) - 1; last >= 0 && blocks[last].Kind == outline.Heading && blocks[last].Text == probe {
			return body + ending
		}
	}
	return "    " + strings.ReplaceAll(body, "\n", "\n    ")
}
