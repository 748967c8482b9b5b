package redact

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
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
	found := scanner{text: text}
	found.findCues(loadCues())
	found.findURLCredentials()
	s.addFound(&found)
}

func (s *Secrets) addFound(found *scanner) {
	for _, secret := range found.secrets {
		if value := upTo(secret.of(found.text), maxLearned); isDistinctive(value) {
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
	s.addFound(&found)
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

// LearnAnswer notes the value with which a person answers a question that names a secret.
func (s *Secrets) LearnAnswer(question, answer string) {
	const lastWords, shortAnswer, longAnswer = 400, 6, 40 // in bytes, and in words
	values := valuesOf(answer)
	mayBeSecret := func(word value) bool {
		content := word.of(answer)
		return len(content) >= anchorLength && (has(content, isTypedByte) || oddness(content) > 0)
	}
	if len(values) > longAnswer || !slices.ContainsFunc(values, mayBeSecret) {
		return
	}
	if strongestName(question).strength < strong {
		question = question[max(len(question)-lastWords, 0):]
	}
	tie := near
	if len(values) <= shortAnswer {
		tie = adjacent
	}
	s.learnReply(question, answer, values, tie)
}

// LearnOutput notes the value that is all of a command's output, or nearly, or has a line of a short output to itself, if the command names a secret.
func (s *Secrets) LearnOutput(command, output string) {
	const shortOutput = 6 // in words
	output, _ = stripColours(upTo(output, 2*maxLearned))
	values := valuesOf(output)
	if len(values) > shortOutput {
		values = slices.DeleteFunc(values, func(word value) bool { return !isGeneratedLine(output, word) })
		if len(values) > 1 { // a list of something
			return
		}
	}
	s.learnReply(command, output, values, near)
}

func isGeneratedLine(text string, word value) bool {
	return startsLine(text, word.start) && endsLine(text, word.next) && shapeOf(word.of(text), true) > uuid && !isID(word.of(text))
}

// valuesOf returns the words of a short text, without their quotes and punctuation.
func valuesOf(text string) (values []value) {
	if len(text) > maxLearned {
		return nil
	}
	for at := skip(text, 0, isSpace); at < len(text); at = skip(text, skip(text, at, isVisible), isSpace) {
		if word := readValue(text, at); has(word.of(text), isAlphanumeric) {
			values = append(values, word)
		}
	}
	return values
}

// learnReply ties the values to the name in what was asked: closely if one stands alone, and else by tie.
func (s *Secrets) learnReply(asked, reply string, values []value, tie link) {
	owner := strongestName(asked)
	if owner.strength == harmless {
		return
	}
	for _, candidate := range values {
		itsTie := tie
		if user, rest, isPair := strings.Cut(candidate.of(reply), ":"); isPair && all(user, isLower) && !strings.HasPrefix(rest, "/") {
			candidate.start += len(user) + 1
		}
		content := candidate.of(reply)
		if isAlone(reply, values) || isGeneratedLine(reply, candidate) {
			itsTie = tieOfLone(content)
		}
		if len(content) >= anchorLength && all(content, isVisible) && isSecret(reply, owner, itsTie, candidate) && answers(content, owner, asked) {
			s.add(content)
		}
	}
}

// isAlone reports whether a text has one value, with at most a line number before it.
func isAlone(text string, values []value) bool {
	return len(values) == 1 || len(values) == 2 && all(values[0].of(text), isDigit)
}

// tieOfLone is how closely a value that stands by itself is tied to a name elsewhere.
func tieOfLone(content string) link {
	if isDistinctive(content) {
		return assigned
	}
	return stated
}

// isSpace also takes in other scripts, in which a value can stand without spaces around it.
func isSpace(char byte) bool { return !isVisible(char) }

// answers tells a secret from the other things that a reply of one word can be: "Success!", or the hash or id that was asked for.
func answers(content string, owner name, asked string) bool {
	switch shapeOf(content, true) {
	case typed:
		return has(strings.TrimRight(content, "!?"), isTypedByte)
	case uuid, hashLike:
		asksForID := idWords.hasWordOf(asked) || wordList{"git"}.hasWordOf(asked)
		return owner.strength > weak && !asksForID || owner.strength > medium && owner.upperCase
	default:
		return true
	}
}

// NamesSecret reports whether text, such as a command, holds the name of a secret.
func NamesSecret(text string) bool { return strongestName(text).strength > harmless }
