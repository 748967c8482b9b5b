package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// content is what a command reads or prints, as far as the line tells it.
type content struct {
	text  string
	exact bool // these are the very bytes, also if there are none
}

func (c content) isKnown() bool { return c.exact || c.text != "" }

// hereDocument returns the body of a here-document, unless the shell would expand part of it.
func (w *walker) hereDocument(redirect *syntax.Redirect) content {
	if redirect.Hdoc == nil {
		return content{exact: true}
	}
	text := redirect.Hdoc.Lit()
	if redirect.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(text) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		text = stripped.String()
	}
	isQuoted := strings.ContainsAny(w.textOf(redirect.Word), `'"\`)
	isVerbatim := isQuoted || !strings.Contains(text, `\`)
	// The parser drops carriage returns, and the shell does not.
	return content{text, text != "" && isVerbatim && !strings.Contains(w.source, "\r")}
}

// prints returns a command's output where its words and input tell it.
func (c command) prints(input content) content {
	switch {
	case c.program == "cat" && (len(c.args) == 0 || slices.Equal(c.args, []string{"-"})):
		return input
	case slices.Contains(c.args, ""):
	case c.program == "echo" && (len(c.args) == 0 || !hasWord("-e -E -n -ne -en", c.args[0])):
		text := strings.Join(c.args, " ") + "\n"
		return content{text, c.verbatim && !strings.Contains(text, `\`)} // some shells' echo reads escapes
	case c.program == "printf" && len(c.args) > 0:
		if text, ok := formatted(c.args[0], c.args[1:]); ok {
			return content{text, c.verbatim}
		}
	}
	return content{}
}

// formatted is printf for a format that holds no more than %s, \n and \t.
func formatted(format string, args []string) (text string, ok bool) {
	const maxFormatted = 1 << 20
	format = strings.ReplaceAll(strings.ReplaceAll(format, `\n`, "\n"), `\t`, "\t")
	pieces := strings.Split(format, "%s")
	isPlain := !strings.ContainsAny(strings.Join(pieces, ""), `%\`) && !strings.HasPrefix(format, "-")
	if !isPlain || len(format)*len(args) > maxFormatted {
		return "", false
	}
	var printed strings.Builder
	for {
		printed.WriteString(pieces[0])
		for _, piece := range pieces[1:] {
			if len(args) > 0 {
				printed.WriteString(args[0])
				args = args[1:]
			}
			printed.WriteString(piece)
		}
		if len(args) == 0 || len(pieces) == 1 {
			return printed.String(), true
		}
	}
}

// mayExpand reports whether the shell could turn a word into other text than it shows.
func mayExpand(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit:
			return strings.ContainsAny(part.Value, "*?[{~")
		case *syntax.SglQuoted:
			return part.Dollar
		case *syntax.DblQuoted:
			return false
		}
		return true
	})
}
