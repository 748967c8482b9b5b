package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// literal returns a word as its program gets it, or "" if part of it is not known.
func (s *state) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	text, _ := s.join(word.Parts, false)
	return text
}

func (s *state) literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = s.literal(word)
	}
	return texts
}

func (s *state) join(parts []syntax.WordPart, quoted bool) (text string, known bool) {
	if len(parts) == 1 {
		return s.part(parts[0], quoted)
	}
	var joined strings.Builder
	for _, part := range parts {
		text, known := s.part(part, quoted)
		if !known {
			return "", false
		}
		joined.WriteString(text)
	}
	return joined.String(), true
}

func (s *state) part(part syntax.WordPart, quoted bool) (text string, known bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		if s.dialect.usesBackslash() {
			return part.Value, true
		}
		return unescape(part.Value, quoted), true
	case *syntax.SglQuoted:
		return part.Value, true
	case *syntax.DblQuoted:
		return s.join(part.Parts, true)
	case *syntax.ParamExp:
		if part.Param != nil && (part.Short || s.textOf(part) == "${"+part.Param.Value+"}") {
			value := s.valueOf(part.Param.Value)
			splits := !quoted && s.dialect != PowerShell && strings.ContainsAny(value, " \t\n")
			return value, value != "" && !splits
		}
	}
	return "", false
}

// unescape takes out the backslashes that a POSIX shell would.
func unescape(text string, quoted bool) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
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
func (c *command) prints() content {
	switch {
	case c.program == "cat" && (len(c.args) == 0 || slices.Equal(c.args, []string{"-"})):
		return c.input
	case c.program == "echo":
		text := echoed(c.args)
		return content{text, text != "" && c.verbatim && !strings.Contains(text, `\`)} // some shells' echo reads escapes
	case c.program == "printf" && len(c.args) > 0 && !slices.Contains(c.args, ""):
		text, known := formatted(c.args[0], c.args[1:])
		return content{text, known && c.verbatim}
	}
	return content{}
}

// echoed returns what echo prints, or "" if that is not known.
func echoed(args []string) string {
	if slices.Contains(args, "") || len(args) > 0 && hasWord("-e -E -n -ne -en", args[0]) {
		return ""
	}
	return strings.Join(args, " ") + "\n"
}

// formatted is printf for a format that holds no more than %s, \n and \t.
func formatted(format string, args []string) (text string, known bool) {
	const maxFormatted = 1 << 20
	format = strings.ReplaceAll(strings.ReplaceAll(format, `\n`, "\n"), `\t`, "\t")
	pieces := strings.Split(format, "%s")
	isPlain := !strings.ContainsAny(strings.Join(pieces, ""), `%\`) && !strings.HasPrefix(format, "-")
	if !isPlain || len(format)*len(args) > maxFormatted {
		return "", false
	}
	var printed strings.Builder
	for more := true; more; more = len(args) > 0 && len(pieces) > 1 {
		for i, piece := range pieces {
			if i > 0 && len(args) > 0 {
				printed.WriteString(args[0])
				args = args[1:]
			}
			printed.WriteString(piece)
		}
	}
	return printed.String(), true
}
