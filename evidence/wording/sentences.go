package wording

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// ProseLines yields the lines of a text that are outside fenced code, with their indentation.
func ProseLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		fenced := false
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "```") {
				fenced = !fenced
			} else if !fenced && !yield(line) {
				return
			}
		}
	}
}

// Sentences yields the prose of a text, leaving out fenced code.
func Sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range ProseLines(text) {
			for line = strings.TrimSpace(line); line != ""; {
				end := sentenceEnd(line)
				if !yield(line[:end]) {
					return
				}
				line = strings.TrimSpace(line[end:])
			}
		}
	}
}

func sentenceEnd(line string) int {
	inCode := false
	for at, char := range line {
		switch char {
		case '`':
			inCode = !inCode
		case '。', '？', '！':
			return at + utf8.RuneLen(char)
		case '.', '?', '!':
			isNumbering := char == '.' && at <= 2
			isAbbreviation := strings.HasSuffix(line[:at], "e.g") || strings.HasSuffix(line[:at], "i.e")
			if strings.HasPrefix(line[at+1:], " ") && !inCode && !isNumbering && !isAbbreviation {
				return at + 1
			}
		}
	}
	return len(line)
}

// LastSentence returns the sentence that ends a text, or "".
func LastSentence(text string) string {
	last := ""
	for sentence := range Sentences(text) {
		last = sentence
	}
	return last
}

// LastSentences returns the end of a text in whole sentences: at least one, and more while they fit limit bytes.
func LastSentences(text string, limit int) string {
	all := slices.Collect(Sentences(text))
	first := len(all)
	for size := 0; first > 0 && (first == len(all) || size+len(all[first-1]) <= limit); {
		first--
		size += len(all[first]) + 1
	}
	return strings.Join(all[first:], " ")
}

var clauseEnds = strings.NewReplacer(" and ", ",", " then ", ",", " so ", ",", " with no ", ",", ";", ",", "—", ",", "&&", ",", ". ", ",", ": ", ",")

// Clauses splits a sentence where another verb may begin.
func Clauses(sentence string) []string {
	return slices.DeleteFunc(strings.Split(clauseEnds.Replace(sentence), ","), func(clause string) bool { return strings.TrimSpace(clause) == "" })
}

// IsQuestion reports whether a text ends in a question mark.
func IsQuestion(text string) bool {
	text = strings.TrimRight(text, "*_) \n")
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")
}

// ClosingQuestion returns the end of a message from its last question on, which
// takes in any options listed after it. It is "" if no question is near the end.
func ClosingQuestion(text string) string {
	const reach, tooShortAlone, withContext = 6, 60, 300
	if !strings.ContainsAny(text, "?？") {
		return ""
	}
	all := slices.Collect(Sentences(text))
	passed := 0
	for i := len(all) - 1; i >= 0 && passed < reach; i-- {
		question := all[i]
		switch {
		case !IsQuestion(question) && !isListItem(question):
			passed++
		case !IsQuestion(question):
		case len(strings.Join(all[i:], " ")) < tooShortAlone:
			return LastSentences(text, withContext) // "Which one?" means nothing by itself
		default:
			return strings.Join(all[i:], " ")
		}
	}
	return ""
}

func isListItem(sentence string) bool {
	marker, _, _ := strings.Cut(sentence, " ")
	return marker == "-" || marker == "*" || len(marker) > 1 && strings.Trim(marker, "0123456789.)") == ""
}

// CodeSpans returns what stands between single backticks.
func CodeSpans(text string) []string {
	var spans []string
	parts := strings.Split(text, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		spans = append(spans, parts[i])
	}
	return spans
}
