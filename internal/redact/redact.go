// Package redact withholds secrets from text. It knows them by the name beside
// them, by their place in a URL or a command, by their own form, or from
// another text. It leaves placeholders, references, code, hashes, ids and paths alone.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// marker stands where a secret was.
const marker = "[redacted]"

// Text replaces the secrets in text and makes it valid UTF-8. Redacting the
// result again changes nothing.
func Text(text string) string { return redact(text, joinLines, nil) }

// Lines is Text for a whole document. It keeps every line break, so that lines can
// be selected afterwards, and withholds a secret wherever the document repeats it.
func Lines(text string) string {
	var known Secrets
	known.Learn(text)
	return redact(text, keepLines, &known)
}

// A layout says what becomes of secrets on consecutive lines, such as a private key's.
type layout int

const (
	joinLines layout = iota // one marker for all
	keepLines               // one marker on each line
)

// maxPasses keeps the time linear. A pass that withholds something is followed by
// another, because the shorter text can bring a name within reach of a value.
const maxPasses = 8

func redact(text string, lines layout, known *Secrets) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	for range maxPasses {
		plain, colours := stripColours(text)
		secrets := append(findSecrets(plain), known.find(plain)...)
		if len(secrets) == 0 {
			break
		}
		text = replace(text, colours.restore(secrets), lines)
	}
	return text
}

// A span is the bytes from start up to end. A secret's span holds no line break.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }
func (s span) holds(at int) bool     { return s.start <= at && at < s.end }

func replace(text string, secrets []span, lines layout) string {
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for i, secret := range secrets {
		between := text[done:max(done, secret.start)]
		continues := between == "" || lines == joinLines && isLineBreak(between)
		if i == 0 || !continues {
			out.WriteString(between)
			out.WriteString(marker)
		}
		done = max(done, secret.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

func isLineBreak(text string) bool {
	return text == "\n" || text == "\r\n" || text == `\n` || text == `\r\n`
}
