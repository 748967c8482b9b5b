// Package wording is the only place that knows words of a human language. Its
// rules only ever label a text; whether a text is shown never depends on them.
package wording

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Words is a text in lower case, without punctuation.
type Words struct {
	// all has one space before and after each word, such as " no use feet ".
	all string
	// firstClause is the length of all up to the first punctuation.
	firstClause int
}

var phrases = sync.OnceValue(func() *[ruleCount][]string {
	var split [ruleCount][]string
	for rule, row := range table {
		split[rule] = strings.Split(row.phrases, "|")
	}
	return &split
})

// Read prepares a text for the rules.
func Read(text string) Words {
	var out strings.Builder
	out.Grow(len(text) + 2)
	out.WriteByte(' ')
	inWord := false
	firstClause := 0
	for _, char := range text + "." {
		switch {
		case 'a' <= char && char <= 'z': // most of any text
			out.WriteByte(byte(char))
			inWord = true
			continue
		case unicode.IsLetter(char) || unicode.IsDigit(char) || char == '_':
			out.WriteRune(unicode.ToLower(char))
			inWord = true
			continue
		case char == '\'' || char == '’':
			continue
		case inWord:
			out.WriteByte(' ')
			inWord = false
		}
		if firstClause <= 1 && char != ' ' && endsClause(char) {
			firstClause = out.Len()
		}
	}
	return Words{out.String(), firstClause}
}

func endsClause(char rune) bool { return strings.ContainsRune(",.!?:;—\n，。！？、", char) }

// Count returns the number of words.
func (w Words) Count() int { return max(strings.Count(w.all, " ")-1, 0) }

// Match reports whether any of the rules fits the text.
func (w Words) Match(rules ...Rule) bool {
	for _, rule := range rules {
		if len(w.all) > 1 && w.match(rule) {
			return true
		}
	}
	return false
}

func (w Words) match(rule Rule) bool {
	switch table[rule].position {
	case atStart:
		return longestOpening(w.all, rule) > 0 || longestOpening(strings.TrimPrefix(w.all, " please"), rule) > 0
	case asFirstClause:
		return Words{all: w.all[:w.firstClause]}.Only(rule)
	case asWhole:
		return w.Only(rule)
	default:
		return slices.ContainsFunc(phrases()[rule], w.holds)
	}
}

// Only reports whether the text is nothing but phrases of these rules, as "ok, commit this" is of GoAhead and Errand.
func (w Words) Only(rules ...Rule) bool {
	rest := w.all
	for len(rest) > 1 {
		length := longestOpening(rest, rules...)
		if length == 0 {
			return false
		}
		rest = rest[length:]
		if rest[0] != ' ' {
			rest = " " + rest
		}
	}
	return len(w.all) > 1
}

// longestOpening returns the length, with the space before it, of the longest phrase that text begins with.
func longestOpening(text string, rules ...Rule) int {
	longest := 0
	for _, rule := range rules {
		for _, phrase := range phrases()[rule] {
			rest, opens := strings.CutPrefix(text[1:], phrase)
			if opens && (rest[0] == ' ' || needsNoSpaces(phrase)) {
				longest = max(longest, len(phrase)+1)
			}
		}
	}
	return longest
}

func (w Words) holds(phrase string) bool {
	for from := 0; ; {
		at := strings.Index(w.all[from:], phrase)
		if at < 0 {
			return false
		}
		at += from
		from = at + len(phrase)
		if w.all[at-1] == ' ' && w.all[from] == ' ' || needsNoSpaces(phrase) {
			return true
		}
	}
}

// needsNoSpaces recognises a phrase in Chinese, Japanese or Korean, by the first byte of its encoding.
func needsNoSpaces(phrase string) bool { return phrase[0] >= 0xE3 }

// InOtherScript reports whether a good part of the text is in a script for which the rules know next to nothing.
func (w Words) InOtherScript() bool {
	letters := 0
	others := 0
	for _, char := range w.all {
		if unicode.IsLetter(char) {
			letters++
			if !unicode.Is(unicode.Latin, char) {
				others++
			}
		}
	}
	return others*8 > letters
}
