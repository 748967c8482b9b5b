package codex

import (
	"strings"

	"mcp-recover/evidence/history"
)

// message sends the agent's text, and the plan in it as a Proposal.
func (s *stream) message(text string) {
	s.review.wereSaid = s.review.wereSaid || s.review.findings != ""
	s.review.findings = ""
	s.Spoke = true
	text, plan := cutSpan(withoutCitations(text), "<proposed_plan>", "</proposed_plan>")
	s.Say(strings.TrimSpace(withoutDirectives(text)))
	s.propose(plan)
}

// withoutCitations leaves out the references to the client's memory, and to web pages.
func withoutCitations(text string) string {
	text, _ = cutSpan(text, "<oai-mem-citation>", "</oai-mem-citation>")
	text, _ = cutSpan(text, "\ue200", "\ue201")
	return text
}

// propose sends a plan once: it is recorded as an item and in the message.
func (s *stream) propose(plan string) {
	plan = strings.TrimSpace(plan)
	if plan != "" && (plan != s.proposed || !s.turn.proposed) {
		s.proposed = plan
		s.turn.proposed = true
		s.Send(history.Event{Kind: history.Proposal, Text: plan})
	}
}

// cutSpan takes out every span from opening to closing, and returns the content of the last.
// An opening right after a backtick is only being talked about.
func cutSpan(text, opening, closing string) (rest, content string) {
	if !strings.Contains(text, opening) {
		return text, ""
	}
	var kept strings.Builder
	for {
		before, after, opens := strings.Cut(text, opening)
		kept.WriteString(before)
		switch {
		case !opens:
			return kept.String(), content
		case strings.HasSuffix(before, "`"):
			kept.WriteString(opening)
			text = after
		default:
			content, text, _ = strings.Cut(after, closing)
		}
	}
}

// withoutDirectives leaves out the lines that instruct the desktop app, such
// as ::git-push{…}. A review comment is such a line too, and is put into words.
func withoutDirectives(text string) string {
	if !strings.HasPrefix(text, "::") && !strings.Contains(text, "\n::") {
		return text
	}
	var kept strings.Builder
	inCode := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
		}
		switch name, attributes := parseDirective(line); {
		case inCode || name == "":
			kept.WriteString(line)
		case name == "code-comment":
			value := func(name string) string { return attribute(attributes, name) }
			kept.WriteString(wordFinding(value("title"), value("file"), value("start"), value("body")) + "\n")
		}
	}
	return kept.String()
}

// parseDirective reads ::name{attributes}. name is "" for any other line.
func parseDirective(line string) (name, attributes string) {
	directive, opens := strings.CutPrefix(line, "::")
	directive, closes := strings.CutSuffix(strings.TrimSpace(directive), "}")
	name, attributes, _ = strings.Cut(directive, "{")
	if !opens || !closes || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-_") != "" {
		return "", ""
	}
	return name, attributes
}

// attribute returns a value from a list such as `title="A \"leak\"" start=12`.
func attribute(attributes, name string) string {
	for rest := attributes; rest != ""; {
		var key, value string
		key, rest, _ = strings.Cut(rest, "=")
		value, rest = cutValue(rest)
		if strings.TrimSpace(key) == name {
			return value
		}
	}
	return ""
}

func cutValue(text string) (value, rest string) {
	quoted, isQuoted := strings.CutPrefix(text, `"`)
	if !isQuoted {
		value, rest, _ = strings.Cut(text, " ")
		return value, rest
	}
	end := 0
	for end < len(quoted) && quoted[end] != '"' {
		if quoted[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(quoted))
	return strings.ReplaceAll(quoted[:end], `\"`, `"`), strings.TrimPrefix(quoted[end:], `"`)
}
