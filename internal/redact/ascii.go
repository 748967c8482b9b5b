package redact

import "strings"

func isLower(char byte) bool        { return 'a' <= char && char <= 'z' }
func isUpper(char byte) bool        { return 'A' <= char && char <= 'Z' }
func isDigit(char byte) bool        { return '0' <= char && char <= '9' }
func isLetter(char byte) bool       { return isLower(fold(char)) }
func isAlphanumeric(char byte) bool { return isLetter(char) || isDigit(char) }
func isBlank(char byte) bool        { return char == ' ' || char == '\t' }
func isVisible(char byte) bool      { return '!' <= char && char <= '~' }
func isQuote(char byte) bool        { return char == '"' || char == '\'' || char == '`' }
func isHexDigit(char byte) bool     { return isDigit(char) || 'a' <= fold(char) && fold(char) <= 'f' }
func isBase64(char byte) bool       { return isAlphanumeric(char) || char == '+' || char == '/' }
func isWordByte(char byte) bool     { return isAlphanumeric(char) || char == '_' || char == '-' }
func isNameByte(char byte) bool     { return isWordByte(char) || char == '.' }
func isInLine(char byte) bool       { return char != '\n' && char != '\r' }

// fold lowers a letter. Its result for any other byte is good only for hashing.
func fold(char byte) byte { return char | 0x20 }

func isOneOf(char byte, set string) bool { return strings.IndexByte(set, char) >= 0 }

// byteAt reads the start and the end of a text as line breaks.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return '\n'
	}
	return text[at]
}

// skip returns the end of the run of matching bytes that starts at the offset.
func skip(text string, at int, matches func(byte) bool) int {
	for at < len(text) && matches(text[at]) {
		at++
	}
	return at
}

// skipBack returns the start of the run of matching bytes that ends at the offset. It goes back at most limit bytes.
func skipBack(text string, at, limit int, matches func(byte) bool) int {
	for floor := max(at-limit, 0); at > floor && matches(text[at-1]); {
		at--
	}
	return at
}

// upTo cuts text off at the offset, if it is that long.
func upTo(text string, end int) string { return text[:min(end, len(text))] }

func all(text string, matches func(byte) bool) bool { return skip(text, 0, matches) == len(text) }

func count(text string, matches func(byte) bool) int {
	total := 0
	for i := range len(text) {
		if matches(text[i]) {
			total++
		}
	}
	return total
}

func has(text string, matches func(byte) bool) bool {
	return !all(text, func(char byte) bool { return !matches(char) })
}

// hasPrefixFold ignores the case of ASCII letters in text. The prefix is in lower case.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if char := text[i]; char != prefix[i] && (!isUpper(char) || fold(char) != prefix[i]) {
			return false
		}
	}
	return true
}

// endsEscape reports whether an escaped character, as in `a\nb` or `a%20b`, ends at the offset.
func endsEscape(text string, at int) bool {
	if byteAt(text, at-2) == '\\' {
		return isOneOf(text[at-1], "nrt")
	}
	return byteAt(text, at-3) == '%' && isOneOf(text[at-2], "23") && isHexDigit(text[at-1])
}

// lineBreakAt returns the length of the line break at the offset, real or escaped, or 0.
func lineBreakAt(text string, at int) int {
	for _, lineBreak := range [...]string{"\n", "\r\n", "\r", `\n`, `\r\n`} {
		if strings.HasPrefix(text[at:], lineBreak) {
			return len(lineBreak)
		}
	}
	return 0
}
