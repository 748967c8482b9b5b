package text

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// maxNesting bounds the marks that open a line: goldmark's time grows with their square.
const maxNesting = 200

var (
	tightBox     = Regexp(`^(\s*[-*+])(?:\[([ xX~/>!?-])\]| ?\[\](?:\s|$))`)
	tightHeading = Regexp(`^(#{2,6})([^\s#])`)
)

// repair mends what people type in a line and CommonMark refuses: "-[ ]",
// "- []", "##Title", and a no-break space after a mark.
func repair(line string) string {
	body := strings.TrimSuffix(line, "\n")
	line = withoutNoise(body) + line[len(body):]
	marks := strings.TrimSuffix(line, strings.TrimLeft(line, " \t\u00a0\u3000>#-*+.)0123456789[]xX~/!?"))
	if strings.ContainsAny(marks, "\u00a0\u3000") {
		line = strings.NewReplacer("\u00a0", " ", "\u3000", " ").Replace(marks) + line[len(marks):]
	}
	switch {
	case len(marks) > maxNesting && strings.ContainsAny(strings.TrimSpace(marks), " \t>\u00a0\u3000"):
		return `\` + line
	case strings.HasPrefix(line, "##"):
		return tightHeading().ReplaceAllString(line, "$1 $2")
	case strings.Contains(marks, "["):
		if match := tightBox().FindStringSubmatch(strings.TrimSuffix(line, "\n")); match != nil {
			return match[1] + " [" + cmp.Or(match[2], " ") + "] " + strings.TrimLeft(line[len(match[0]):], " ")
		}
	}
	return line
}

// withoutNoise removes what pasting from a terminal or an export leaves behind.
func withoutNoise(text string) string {
	if strings.Contains(text, "\x1b[") {
		text = ansi.Strip(text)
	}
	return strings.ReplaceAll(text, "\x00", "")
}

// WithoutComments blanks HTML comments and colour codes, and keeps every line
// break. An opening mark inside a code span, or one never closed, is text.
func WithoutComments(text string) string { return fillComments(withoutNoise(text), "") }

// MaskComments overwrites HTML comments with spaces, line breaks aside, so
// that an offset into the result is also one into text.
func MaskComments(text string) string { return fillComments(text, " ") }

// fillComments puts filler in place of each byte of a comment that is no line break.
func fillComments(text, filler string) string {
	var out strings.Builder
	for inCode := false; ; {
		before, rest, opened := strings.Cut(text, "<!--")
		body, after, closed := strings.Cut(rest, "-->")
		if !opened || !closed {
			return out.String() + text
		}
		comment := text[len(before) : len(text)-len(after)]
		lineStart := strings.LastIndexByte(before, '\n') + 1
		if inCode = (inCode && lineStart == 0) != (strings.Count(before[lineStart:], "`")%2 == 1); inCode {
			inCode = strings.Count(body, "`")%2 == 0
		} else {
			lines := strings.Split(comment, "\n")
			for i, line := range lines {
				lines[i] = strings.Repeat(filler, len(line))
			}
			comment = strings.Join(lines, "\n")
		}
		out.WriteString(before + comment)
		text = after
	}
}

// Plain puts text on one line without its bold and code marks.
func Plain(text string) string {
	return OneLine(strings.ReplaceAll(strings.ReplaceAll(text, "**", ""), "`", ""))
}

// OneLine folds every run of white space into one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Key reduces a heading or label to its lower-case words, so that "✅ **Hot_Files:**" is "hot files".
func Key(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char)
	}), " ")
}
