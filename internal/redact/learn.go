package redact

import (
	"iter"
	"math/bits"
	"strings"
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
			s.learnIn(text[window.start:window.end])
			window.start = skipBack(text, word.start-reach, maxNamePart, isNameByte)
		}
		window.end = min(word.end+reach, len(text))
	}
	s.learnIn(text[window.start:window.end])
}

func (s *Secrets) learnIn(text string) {
	text, _ = stripColours(text)
	found := scanner{text: text}
	found.findCues()
	found.findURLCredentials()
	for _, secret := range found.secrets {
		if value := text[secret.start:secret.end]; isDistinctive(value) {
			s.add(value)
		}
	}
}

// LearnFile is Learn for the content of a file of secrets, in which a generated value needs no name.
func (s *Secrets) LearnFile(content string) {
	s.Learn(content)
	if values := valuesOf(content); isAlone(content, values) {
		last := values[len(values)-1]
		if only := content[last.start:last.end]; isDistinctive(only) && !isSetting(only) {
			s.add(only)
		}
	}
	for word := range oddWords(content) {
		for value := range strings.FieldsFuncSeq(content[word.start:word.end], partsAddress) {
			if isDistinctive(value) && shapeOf(value, true) > uuid && !isID(value) {
				s.add(value)
			}
		}
	}
}

// partsAddress is true for what stands between the parts of a URL or a setting.
func partsAddress(char rune) bool { return strings.ContainsRune("=:/@?&,;", char) }

// isDistinctive is the floor below which a value is also a word or a name: test, true, postgres, user_2.
func isDistinctive(value string) bool {
	if len(value) < minLearned || len(value) > maxLearned || !all(value, isVisible) {
		return false
	}
	found := shapeOf(value, true)
	return found > typed || found == typed && has(value, isDigit) && !isCompound(value) && !isCode(value)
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
			if end-start <= 4*maxLearned && isOddWord(text[start:end]) && !yield(span{start, end}) {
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
	const shortAnswer, longAnswer = 6, 40 // in words
	switch values := valuesOf(answer); {
	case len(values) <= shortAnswer:
		s.learnReply(question, answer, values, adjacent)
	case len(values) <= longAnswer:
		s.learnReply(question, answer, values, near)
	}
}

// LearnOutput notes the value that is all of a command's output, or nearly, if the command names a secret.
func (s *Secrets) LearnOutput(command, output string) {
	const shortOutput = 6 // in words
	output, _ = stripColours(upTo(output, 2*maxLearned))
	if values := valuesOf(output); len(values) <= shortOutput {
		s.learnReply(command, output, values, near)
	}
}

// valuesOf returns the words of a short text, without their quotes and punctuation.
func valuesOf(text string) (values []value) {
	if len(text) > maxLearned {
		return nil
	}
	for at := skip(text, 0, isSpace); at < len(text); at = skip(text, skip(text, at, isVisible), isSpace) {
		if word := readValue(text, at); has(text[word.start:word.end], isAlphanumeric) {
			values = append(values, word)
		}
	}
	return values
}

// learnReply ties the values to the name in what was asked: closely if there is only one, and else by tie.
func (s *Secrets) learnReply(asked, reply string, values []value, tie link) {
	if len(values) == 0 {
		return
	}
	owner := strongestName(asked)
	if owner.strength == harmless {
		return
	}
	for _, candidate := range values {
		content := reply[candidate.start:candidate.end]
		if isAlone(reply, values) {
			tie = tieOfLone(content)
		}
		if len(content) >= anchorLength && all(content, isVisible) && isSecret(reply, owner, tie, candidate) && answers(content, owner, asked) {
			s.add(content)
		}
	}
}

// isAlone reports whether a text has one value, with at most a line number before it.
func isAlone(text string, values []value) bool {
	return len(values) == 1 || len(values) == 2 && all(text[values[0].start:values[0].end], isDigit)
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

// strongestName returns the name in text that most surely announces a secret, or a harmless one.
func strongestName(text string) name {
	found := scanner{text: text}
	found.findCues()
	return found.strongest
}
