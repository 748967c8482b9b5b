package terminal

import (
	"strings"

	"github.com/clipperhouse/displaywidth"

	"mcp-recover/internal/text"
	"mcp-recover/render"
)

// clean returns text as lines that hold only what a terminal prints.
func clean(text string) []string { return render.Lines(strings.ReplaceAll(text, "\t", "    ")) }

// widthOf is the number of columns that clean text takes.
func widthOf(text string) int { return displaywidth.String(text) }

func truncate(words string, width int) string {
	if width < 1 {
		return ""
	}
	return displaywidth.TruncateString(words, width, text.Ellipsis)
}

func padding(text string, width int) string { return strings.Repeat(" ", max(width-widthOf(text), 0)) }

// wrap cleans text and breaks its lines to fit a width: at a space where there is one, else between characters.
func wrap(text string, width int) []string {
	var wrapped []string
	for _, line := range clean(text) {
		for {
			head, rest := breakLine(line, width)
			wrapped = append(wrapped, head)
			if rest == "" {
				break
			}
			line = rest
		}
	}
	return wrapped
}

// breakLine takes at least one character, however narrow the width.
func breakLine(line string, width int) (head, rest string) {
	var end, used, lastBreak int
	indent := len(line) - len(strings.TrimLeft(line, " "))
	for characters := displaywidth.StringGraphemes(line); characters.Next(); {
		// A wide character is of a script that is written without spaces, and may begin a line.
		if end > indent && (characters.Value() == " " || characters.Width() > 1) {
			lastBreak = end
		}
		used += characters.Width()
		if used > width && end > 0 {
			if lastBreak > 0 {
				end = lastBreak
			}
			return strings.TrimRight(line[:end], " "), strings.TrimLeft(line[end:], " ")
		}
		end += len(characters.Value())
	}
	return line, ""
}
