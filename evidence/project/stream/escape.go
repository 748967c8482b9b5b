package stream

import (
	"slices"
	"strings"
	"unicode"

	"mcp-recover/internal/outline"
)

// escape keeps text on one line where it opens no heading, fence, list or comment.
func escape(text string) string {
	text = strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}
		return char
	}, text)
	text = strings.ReplaceAll(outline.OneLine(text), "<!--", `<\!--`)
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

// opensBlock looks past leading backslashes, so that a text's own survive unescape.
func opensBlock(text string) bool {
	text = strings.TrimLeft(text, `\`)
	if strings.IndexAny(text, "#<>") == 0 {
		return true
	}
	// With its bullet, even "::" is long enough to be a rule.
	return fenceMark(text) != "" || bulletMark().MatchString(text) || ruleLine().MatchString("- "+text)
}

// standIns are what writers put where there is no value.
var standIns = []string{"n/a", "none", "(none)", "null", "[]", "{}", "|", ">", ">-", "|-", "-"}

// scalar reads a value as written: on one line, without the quotes around it, and "" for a stand-in.
func scalar(value string) string {
	value = outline.OneLine(value)
	for _, quote := range []string{`"`, "'", "`"} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			value = strings.TrimSpace(value[1 : len(value)-1])
		}
	}
	if slices.Contains(standIns, strings.ToLower(value)) {
		return ""
	}
	return unescape(value)
}

// asRead returns what a text will read as once it is saved.
func asRead(text string) string { return scalar(escape(text)) }
