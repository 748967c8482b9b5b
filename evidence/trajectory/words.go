package trajectory

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"mcp-recover/evidence/excerpt"
)

// phrases is a list of lower-case words or phrases, separated by |.
type phrases string

// wording is text reduced to lower-case words between single spaces, with a space at each end.
type wording string

func wordingOf(text string) wording {
	var out strings.Builder
	out.Grow(len(text) + 2)
	out.WriteByte(' ')
	spaced := true
	for _, char := range text {
		switch {
		case unicode.IsLetter(char) || unicode.IsDigit(char) || char == '_':
			out.WriteRune(unicode.ToLower(char))
			spaced = false
		case char == '\'' || char == '’':
		case !spaced:
			out.WriteByte(' ')
			spaced = true
		}
	}
	if !spaced {
		out.WriteByte(' ')
	}
	return wording(out.String())
}

func (w wording) count() int { return strings.Count(string(w), " ") - 1 }

// opens reports whether the text begins with one of the phrases.
func (w wording) opens(list phrases) bool {
	for phrase := range strings.SplitSeq(string(list), "|") {
		if rest, ok := strings.CutPrefix(string(w[1:]), phrase); ok && (rest[0] == ' ' || isUnspaced(phrase)) {
			return true
		}
	}
	return false
}

// has reports whether one of the phrases stands anywhere in the text, as whole words.
func (w wording) has(list phrases) bool {
	for phrase := range strings.SplitSeq(string(list), "|") {
		for from := 0; ; {
			at := strings.Index(string(w[from:]), phrase)
			if at < 0 {
				break
			}
			at += from
			if from = at + len(phrase); w[at-1] == ' ' && w[from] == ' ' || isUnspaced(phrase) {
				return true
			}
		}
	}
	return false
}

// isUnspaced recognises a phrase in Chinese, Japanese or Korean, where words need no spaces.
func isUnspaced(phrase string) bool { return phrase[0] >= 0xE3 }

// sentences yields the prose of a text, leaving out fenced code.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		fenced := false
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "```") {
				fenced = !fenced
				continue
			}
			for !fenced && line != "" {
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
	for at, char := range line {
		switch char {
		case '。', '？', '！':
			return at + len("。")
		case '.', '?', '!':
			numbering := char == '.' && at <= 2
			if at+1 < len(line) && line[at+1] == ' ' && !numbering && !strings.HasSuffix(line[:at], "e.g") && !strings.HasSuffix(line[:at], "i.e") {
				return at + 1
			}
		}
	}
	return len(line)
}

// lastSentences returns the end of a message in whole sentences, within limit bytes.
func lastSentences(text string, limit int) string {
	all := slices.Collect(sentences(text))
	first, size := len(all), 0
	for first > 0 && (first == len(all) || size+len(all[first-1]) <= limit) {
		first--
		size += len(all[first]) + 1
	}
	return excerpt.Clip(strings.Join(all[first:], " "), limit)
}

func isQuestion(sentence string) bool {
	sentence = strings.TrimRight(sentence, "*_) ")
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
}

// closingQuestion returns the end of a message from its last question on, which takes in any options listed after it.
func closingQuestion(text string) string {
	const reach = 8
	if !strings.ContainsAny(text, "?？") {
		return ""
	}
	all := slices.Collect(sentences(text))
	for i := len(all) - 1; i >= max(len(all)-reach, 0); i-- {
		if !isQuestion(all[i]) {
			continue
		}
		if len(strings.Join(all[i:], " ")) < 60 {
			return lastSentences(text, 400) // "Which one?" means nothing alone
		}
		return excerpt.Clip(strings.Join(all[i:], " "), 400)
	}
	return ""
}
