package stream

import (
	"strings"

	"mcp-recover/internal/text"
)

type lineKind uint8

const (
	blankLine lineKind = iota // or a comment
	plainLine
	bulletLine
	rowLine
	columnsLine // the titles of a table
	headingLine
	ruleLine
	fenceLine // opens or closes a fence
	labelLine // such as "decisions:", or a subheading
	restLine  // continues the bullet above it
)

// A line is one of a stream or an index. They are read by line, because a stream is
// half Markdown and half YAML: to Markdown, a label under a list would continue its last item.
type line struct {
	kind            lineKind
	fenced          bool   // as all of the first generation's are
	written, masked string // with and without its comments, at the same length
	content         string // without its marks and comments
	at, last        int    // its number from 0, and that of the last line that belongs to it
	indent          int
	level           int // of a heading
}

var (
	bulletMark = text.Regexp(`^(?:[-*+•–]|\d{1,3}[.)])(?:[\s\x{a0}]+|$)`)
	fenceMark  = text.Regexp("^(?:```+[^`]*$|~~~)")
	rule       = text.Regexp(`^[-=*_|: ]{3,}$`)
)

func scan(source string) []line {
	masked := text.MaskComments(source)
	lines := make([]line, 0, strings.Count(source, "\n")+1)
	fence := "" // the mark that opened the current one
	for written := range strings.SplitSeq(source, "\n") {
		at := len(lines)
		lines = append(lines, line{written: written, masked: masked[:len(written)], at: at, last: at, fenced: fence != ""})
		masked = masked[min(len(written)+1, len(masked)):]
		l := &lines[at]
		l.indent = len(strings.ReplaceAll(l.margin(), "\t", "    "))
		l.content = strings.TrimSpace(text.WithoutComments(l.masked))
		switch {
		case l.content == "", l.fenced && l.content[0] == '#':
		case !l.fenced && fenceMark().MatchString(l.content):
			l.kind = fenceLine
			fence = strings.TrimSuffix(l.content, strings.TrimLeft(l.content, l.content[:1]))
		case l.fenced && strings.HasPrefix(l.content, fence) && strings.Trim(l.content, fence[:1]) == "":
			l.kind = fenceLine
			fence = ""
		case rule().MatchString(l.content):
			l.kind = ruleLine
		case l.content[0] == '|':
			l.kind = rowLine
		case bulletMark().MatchString(l.content):
			l.kind = bulletLine
			l.content = l.content[len(bulletMark().FindString(l.content)):]
		default:
			l.kind = plainLine
		}
	}
	for at := 1; at < len(lines); at++ {
		// Further down a table, such a line is a row that was left empty.
		opensTable := at == 1 || !strings.HasPrefix(lines[at-2].content, "|")
		if l := lines[at]; opensTable && l.kind == ruleLine && l.hasCells() && strings.Contains(l.content, "-") && lines[at-1].hasCells() {
			lines[at-1].kind = columnsLine
		}
	}
	for _, block := range text.Outline(source) {
		if l := &lines[block.Line-1]; block.Kind == text.Heading && l.kind == plainLine && !l.fenced {
			if l.content[0] != '#' && l.at+1 < len(lines) && lines[l.at+1].kind == ruleLine {
				l.last++ // its underline
			}
			l.kind = headingLine
			l.content = block.Text
			l.level = block.Level
		}
	}
	return lines
}

func (l line) margin() string {
	return strings.TrimSuffix(l.written, strings.TrimLeft(l.written, " \t"))
}

func (l line) hasCells() bool { return strings.Contains(l.content, "|") }

func (l line) isEmpty() bool { return strings.TrimSpace(l.written) == "" }

func (l line) isBorder() bool {
	return l.kind == headingLine || l.kind == ruleLine || l.kind == fenceLine
}

// comments returns the line with nothing but its comments.
func (l line) comments() string {
	kept := []byte(l.written)
	for at := range kept {
		if l.masked[at] != ' ' {
			kept[at] = ' '
		}
	}
	return strings.TrimSpace(string(kept))
}

// withValue returns the line with value in place of the text between two
// offsets. The spaces around that text stay, and so do comments.
func (l line) withValue(start, end int, value string) string {
	old := l.masked[start:end]
	if strings.TrimSpace(old) == "" {
		return l.written[:start] + " " + value + l.written[start:]
	}
	end = start + len(strings.TrimRight(old, " \t"))
	start += len(old) - len(strings.TrimLeft(old, " \t"))
	inside := line{written: l.written[start:end], masked: l.masked[start:end]}
	return l.written[:start] + strings.TrimSpace(value+" "+inside.comments()) + l.written[end:]
}
