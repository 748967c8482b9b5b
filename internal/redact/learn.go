package redact

import (
	"iter"
	"math/bits"
	"time"
)

const (
	minLearned = 8
	maxLearned = 1024
	// reach is how far from a value the rules look for what gives it away.
	reach = 256
)

// Learn notes the secrets in text that are distinctive enough to be known elsewhere.
func (s *Secrets) Learn(text string) {
	var window span
	for word := range oddWords(text) {
		if word.start-reach > window.end {
			s.learnIn(window.of(text))
			window.start = skipBack(text, word.start-reach, maxNamePart, isNameByte)
		}
		window.end = min(word.end+reach, len(text))
	}
	s.learnIn(window.of(text))
}

func (s *Secrets) learnIn(text string) {
	text, _ = stripColours(text)
	s.addAll(text, findSecrets(text))
}

func (s *Secrets) addAll(text string, secrets []span) {
	for _, secret := range secrets {
		if value := upTo(secret.of(text), maxLearned); isDistinctive(value) {
			s.add(value)
		}
	}
}

// LearnFile is Learn for the content of a file of secrets, in which a generated value needs no name.
func (s *Secrets) LearnFile(content string) {
	s.Learn(content)
	if values := valuesOf(content); isAlone(content, values) {
		last := values[len(values)-1]
		if only := last.of(content); isDistinctive(only) && !isSetting(only) {
			s.add(only)
		}
	}
	found := scanner{text: content}
	found.findInStore(span{0, len(content)})
	s.addAll(content, found.secrets)
}

// isDistinctive is the floor below which a value is also a word or a name: test, true, postgres, user_2.
func isDistinctive(value string) bool {
	if len(value) < minLearned || !all(value, isVisible) {
		return false
	}
	found := shapeOf(value, true)
	return found > typed || found == typed && has(value, isDigit) && !isCompound(value) && !isCode(value) && !startsWithDate(value)
}

func startsWithDate(value string) bool {
	_, err := time.Parse(time.DateOnly, upTo(value, len(time.DateOnly)))
	return err == nil
}

// oddWords yields the words that may be distinctive. It is several times faster
// than the rules, which then need to see only what lies around these words.
func oddWords(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := 0; start+minLearned <= len(text); {
			// Reading backwards from where a word could first end passes over most of the short ones.
			at := start + minLearned - 1
			for at >= start && inWord[text[at]] {
				at--
			}
			if at >= start {
				start = at + 1
				continue
			}
			end := start + minLearned
			for end < len(text) && inWord[text[end]] {
				end++
			}
			if isOddWord(text[start:end]) && !yield(span{start, end}) {
				return
			}
			start = end + 1
		}
	}
}

var inWord = func() (table [256]bool) {
	for char := range table {
		table[char] = isURLByte(byte(char))
	}
	return table
}()

// isOddWord is true for a word with a digit beside a letter or a sign of a
// password, with very many changes of case, or with a very long run of small letters.
func isOddWord(word string) bool {
	const maxChanges = 3 // in the last minLearned bytes of a name
	var changes uint8    // one bit for each of those bytes
	runStart := 0
	for i := 1; i < len(word); i++ {
		before, char := word[i-1], word[i]
		changes <<= 1
		switch {
		case isLower(before) && isLower(char):
			if i+1-runStart >= minHex {
				return true
			}
			continue
		case isDigit(before) != isDigit(char) && standsByDigit(before) && standsByDigit(char):
			return true
		case isLetter(before) && isLetter(char) && isUpper(before) != isUpper(char):
			changes |= 1
			if bits.OnesCount8(changes) > maxChanges {
				return true
			}
		}
		runStart = i
	}
	return false
}

func standsByDigit(char byte) bool {
	return isLetter(char) || isTypedByte(char) || char == '-' || char == '_'
}
