package redact

import "strings"

// A value is a stretch of text that may be a secret.
type value struct {
	span
	quoted bool
	next   int // the offset after it and its closing quote
}

// quotes pair the marks that can open and close a value. A longer mark comes before its prefix.
var quotes = []struct{ open, close string }{
	{`"""`, `"""`},
	{`"`, `"`},
	{`'`, `'`},
	{"`", "`"},
	{`\\\"`, `\\\"`},
	{`\"`, `\"`},
	{`\'`, `\'`},
	{"&quot;", "&quot;"},
	{"%22", "%22"},
	{"<![CDATA[", "]]>"},
	{"“", "”"},
	{"‘", "’"},
	{"「", "」"},
	{"『", "』"},
	{"【", "】"},
	{"«", "»"},
}

// quoteAt returns the quote that opens at the offset, or two empty strings.
func quoteAt(text string, at int) (open, closing string) {
	if at < len(text) && !isAlphanumeric(text[at]) {
		for _, quote := range quotes {
			if text[at] == quote.open[0] && strings.HasPrefix(text[at:], quote.open) {
				return quote.open, quote.close
			}
		}
	}
	return "", ""
}

// maxValue bounds what is read of a value before it is judged. The rest of a longer secret is read afterwards.
const maxValue = 256

// ellipsis shows where a text was cut, perhaps before a closing quote.
const ellipsis = "…"

// readValue reads the quoted or bare value at the offset.
func readValue(text string, at int) value {
	open, closing := quoteAt(text, at)
	start := at + len(open)
	if open != "" {
		end, closed := closingQuote(upTo(text, start+maxValue), start, closing)
		if closed {
			return value{span: span{start, end}, quoted: true, next: end + len(closing)}
		}
		if cut := strings.Index(text[start:end], ellipsis); cut > 0 {
			return value{span: span{start, start + cut}, quoted: true, next: start + cut}
		}
	}
	end := bareEnd(upTo(text, start+maxValue), start)
	return value{span: span{start, trimEnd(text, start, end)}, quoted: open != "", next: end}
}

// isLong reports whether a value may go on beyond what was read of it.
func (v value) isLong() bool { return v.next-v.start >= maxValue-maxNamePart }

// whole returns all of a value, however long it is.
func (v value) whole(text string) span {
	if !v.isLong() {
		return v.span
	}
	return span{v.start, max(v.end, trimEnd(text, v.start, bareEnd(text, v.start)))}
}

// closingQuote finds the end of a quoted value on its line.
func closingQuote(text string, at int, closing string) (end int, ok bool) {
	for ; at < len(text) && isInLine(text[at]); at++ {
		switch {
		case text[at] == closing[0] && strings.HasPrefix(text[at:], closing):
			return at, true
		case text[at] == '\\' && byteAt(text, at+1) == 'n':
			return at, false
		case text[at] == '\\' && isInLine(byteAt(text, at+1)):
			at++
		}
	}
	return at, false
}

// bareEnd finds the end of a value without quotes. Punctuation belongs to it, as
// in "a1&b;c", unless the next setting starts there, as in "a1&user=bob".
func bareEnd(text string, at int) int {
	for ; at < len(text) && isVisible(text[at]); at++ {
		char := text[at]
		next := byteAt(text, at+1)
		switch {
		case isAlphanumeric(char):
		case isQuote(char) && (!isAlphanumeric(next) || isOneOf(byteAt(text, at-1), "(=[:,{")):
			return at
		case char == '\\' && (!isBase64(next) || isOneOf(next, "nrtux")):
			return at
		case char == '<' && next == '/':
			return at
		case isOneOf(char, "&;,") && startsSetting(text, at+1):
			return at
		case char == '[' && strings.HasPrefix(text[at:], marker):
			return at
		}
	}
	return at
}

// startsSetting reports whether a readable name and an equals sign start at the offset.
func startsSetting(text string, at int) bool {
	end := skip(upTo(text, at+maxNamePart), at, isNameByte)
	setting := text[at:end]
	if byteAt(text, end) == ';' {
		return setting == "amp" || setting == "quot"
	}
	if setting == "" || byteAt(text, end) != '=' {
		return false
	}
	abbreviation := all(setting, isLower) || len(setting) > 2 && isUpper(setting[0]) && all(setting[1:], isLower)
	return abbreviation || oddness(setting) < 0
}

// trimEnd leaves out the punctuation of the sentence or the code around a bare value.
func trimEnd(text string, start, end int) int {
	for ; end > start; end-- {
		last := text[end-1]
		closer := strings.IndexByte(")]}>", last)
		unopened := closer >= 0 && !isOneOf("([{<"[closer], upTo(text[start:end], maxValue))
		if !unopened && !isOneOf(last, ".,;:*|") {
			break
		}
	}
	return end
}

// endsLine reports whether nothing but a comment follows the offset on its line.
func endsLine(text string, at int) bool {
	at = skip(upTo(text, at+maxGap), at, isBlank)
	return at == len(text) || lineBreakAt(text, at) > 0 || text[at] == '#'
}

// startsLine reports whether nothing but indentation and markup precede the offset on its line.
func startsLine(text string, at int) bool {
	at = skipBack(text, at, maxGap, func(char byte) bool { return isBlank(char) || isOneOf(char, "-+*><#") })
	return !isInLine(byteAt(text, at-1)) || endsEscape(text, at)
}
