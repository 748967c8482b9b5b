package outline

import (
	"iter"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"mcp-recover/internal/text"
)

// maxNesting bounds the marks that open a line: goldmark's time grows with their square.
const maxNesting = 200

var (
	tightBox     = text.Regexp(`^(\s*[-*+])(?:\[([ xX~/>!?-])\]| ?\[\](?:\s|$))`)
	tightHeading = text.Regexp(`^(#{2,6})([^\s#])`)
)

// repair mends what people type and CommonMark refuses, line for line: "-[ ]",
// "- []", "##Title", and a no-break space after a mark.
func repair(source string) string {
	var out strings.Builder
	for line := range strings.Lines(withoutNoise(source)) {
		marks := len(line) - len(strings.TrimLeft(line, " \t\u00a0\u3000>#-*+.)0123456789[]xX~/!?"))
		if strings.ContainsAny(line[:marks], "\u00a0\u3000") {
			line = strings.NewReplacer("\u00a0", " ", "\u3000", " ").Replace(line[:marks]) + line[marks:]
		}
		if marks > maxNesting && strings.ContainsAny(strings.TrimSpace(line[:min(len(line), marks)]), " \t>") {
			line = `\` + line
		}
		if strings.HasPrefix(line, "##") {
			line = tightHeading().ReplaceAllString(line, "$1 $2")
		} else if opening := line[:min(len(line), marks+1)]; strings.Contains(opening, "[") {
			if match := tightBox().FindStringSubmatch(strings.TrimSuffix(line, "\n")); match != nil {
				line = match[1] + " [" + (match[2] + " ")[:1] + "] " + strings.TrimLeft(line[len(match[0]):], " ")
			}
		}
		out.WriteString(line)
	}
	return out.String()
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
func WithoutComments(text string) string {
	text = withoutNoise(text)
	if !strings.Contains(text, "<!--") {
		return text
	}
	var out strings.Builder
	done := 0
	for start, end := range comments(text) {
		out.WriteString(text[done:start])
		out.WriteString(strings.Repeat("\n", strings.Count(text[start:end], "\n")))
		done = end
	}
	return out.String() + text[done:]
}

// MaskComments overwrites HTML comments with spaces, line breaks aside, so
// that an offset into the result is also one into text.
func MaskComments(text string) string {
	masked := []byte(text)
	for start, end := range comments(text) {
		for at := start; at < end; at++ {
			if masked[at] != '\n' {
				masked[at] = ' '
			}
		}
	}
	return string(masked)
}

// comments yields the offsets at which each comment starts and ends.
func comments(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		inCode := false
		for done := 0; ; {
			before, rest, opened := strings.Cut(text[done:], "<!--")
			body, after, closed := strings.Cut(rest, "-->")
			if !opened || !closed {
				return
			}
			start := done + len(before)
			done = len(text) - len(after)
			lineStart := strings.LastIndexByte(before, '\n') + 1
			inCode = (inCode && lineStart == 0) != (strings.Count(before[lineStart:], "`")%2 == 1)
			if inCode {
				inCode = strings.Count(body, "`")%2 == 0
			} else if !yield(start, done) {
				return
			}
		}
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
