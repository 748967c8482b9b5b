package jsonl

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var escapes = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '/': '/', '\\': '\\'}

// unescape decodes a string's content. Lone surrogates and bad bytes become
// U+FFFD, and a bad escape stays as written.
func unescape(raw []byte) string {
	if len(raw) <= 64 && isPlain(raw) {
		return string(raw) // an id or a name
	}
	var out strings.Builder
	out.Grow(len(raw))
	for {
		at := bytes.IndexByte(raw, '\\')
		if at < 0 || at == len(raw)-1 {
			break
		}
		out.Write(raw[:at])
		raw = raw[at:]
		if char := escapes[raw[1]]; char != 0 {
			out.WriteByte(char)
			raw = raw[2:]
		} else if char, size := unicodeEscape(raw); size > 0 {
			out.WriteRune(char)
			raw = raw[size:]
		} else {
			out.WriteByte('\\')
			raw = raw[1:]
		}
	}
	out.Write(raw)
	if text := out.String(); utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(out.String(), "\uFFFD")
}

func isPlain(raw []byte) bool {
	for _, char := range raw {
		if char == '\\' || char >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func unicodeEscape(raw []byte) (char rune, size int) {
	first, ok := codeUnit(raw)
	if !ok {
		return 0, 0
	}
	if second, ok := codeUnit(raw[6:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return first, 6
}

func codeUnit(raw []byte) (rune, bool) {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	return rune(unit), err == nil
}
