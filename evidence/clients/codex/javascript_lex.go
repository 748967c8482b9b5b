package codex

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

type tokenKind int

const (
	mark     tokenKind = iota // one punctuation character
	word                      // a name, a keyword or a number
	quoted                    // a string, decoded
	template                  // a template literal, as written
)

type token struct {
	kind tokenKind
	text string
}

// lex appends the tokens of source.
func lex(tokens []token, source string) []token {
	for at := 0; at < len(source); {
		rest := source[at:]
		switch char := rest[0]; {
		case char <= ' ':
			at++
		case strings.HasPrefix(rest, "//"):
			at += lengthThrough(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			at += 2 + lengthThrough(rest[2:], "*/")
		case char == '"' || char == '\'' || char == '`':
			body := stringBody(rest)
			if char == '`' {
				tokens = append(tokens, token{template, body})
			} else {
				tokens = append(tokens, token{quoted, unescape(body)})
			}
			at += len(body) + 2
		case isWordByte(char):
			end := 1
			for end < len(rest) && isWordByte(rest[end]) {
				end++
			}
			tokens = append(tokens, token{word, rest[:end]})
			at += end
		default:
			tokens = append(tokens, token{mark, rest[:1]})
			at++
		}
	}
	return tokens
}

func lengthThrough(text, closer string) int {
	if at := strings.Index(text, closer); at >= 0 {
		return at + len(closer)
	}
	return len(text)
}

// stringBody ends a plain string at the line's end too, so that a quote in a
// regular expression costs one line.
func stringBody(text string) string {
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == text[0], text[at] == '\n' && text[0] != '`':
			return text[1:at]
		}
	}
	return text[1:]
}

func isWordByte(char byte) bool {
	isDigit := '0' <= char && char <= '9'
	isLetter := 'a' <= char|0x20 && char|0x20 <= 'z' || char >= 0x80
	return isDigit || isLetter || char == '_' || char == '$'
}

var escapes = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", 'b': "\b", 'f': "\f", 'v': "\v", '0': "\x00", '\n': ""}

func unescape(body string) string {
	if !strings.Contains(body, `\`) {
		return body
	}
	var out strings.Builder
	for {
		plain, rest, escaped := strings.Cut(body, `\`)
		out.WriteString(plain)
		if !escaped || rest == "" {
			return strings.ToValidUTF8(out.String(), "\uFFFD")
		}
		if char, after, ok := codePoint(rest); ok {
			if low, afterLow, ok := codePoint(strings.TrimPrefix(after, `\`)); ok && utf16.IsSurrogate(char) {
				char = utf16.DecodeRune(char, low)
				after = afterLow
			}
			out.WriteRune(char)
			body = after
		} else if text, known := escapes[rest[0]]; known {
			out.WriteString(text)
			body = rest[1:]
		} else {
			out.WriteByte(rest[0])
			body = rest[1:]
		}
	}
}

// codePoint reads xHH, uHHHH or u{H…}.
func codePoint(text string) (char rune, rest string, ok bool) {
	var digits string
	switch {
	case strings.HasPrefix(text, "u{"):
		end := strings.IndexByte(text[:min(len(text), 10)], '}')
		digits, rest = text[2:max(end, 2)], text[end+1:]
	case strings.HasPrefix(text, "u") && len(text) >= 5:
		digits, rest = text[1:5], text[5:]
	case strings.HasPrefix(text, "x") && len(text) >= 3:
		digits, rest = text[1:3], text[3:]
	default:
		return 0, "", false
	}
	code, err := strconv.ParseUint(digits, 16, 21)
	return rune(code), rest, err == nil
}
