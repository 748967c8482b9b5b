package redact

import (
	"slices"
	"strings"
)

// LearnAnswer notes the value with which a person answers a question that names a secret.
func (s *Secrets) LearnAnswer(question, answer string) {
	const lastWords, shortAnswer, longAnswer = 400, 6, 40 // in bytes, and in words
	values := firstValues(answer, longAnswer+1)
	mayBeSecret := func(word value) bool {
		content := word.of(answer)
		return len(content) >= anchorLength && (has(content, isTypedByte) || oddness(content) > 0)
	}
	if len(values) > longAnswer || !slices.ContainsFunc(values, mayBeSecret) {
		return
	}
	owner := strongestName(question)
	if owner.strength < strong && len(question) > lastWords {
		question = question[len(question)-lastWords:]
		owner = strongestName(question)
	}
	tie := near
	if len(values) <= shortAnswer {
		tie = adjacent
	}
	s.learnReply(owner, question, answer, values, tie)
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
	s.learnReply(strongestName(command), command, output, values, near)
}

func isGeneratedLine(text string, word value) bool {
	return startsLine(text, word.start) && endsLine(text, word.next) && shapeOf(word.of(text), true) > uuid && !isID(word.of(text))
}

// valuesOf returns the words of a short text, without their quotes and punctuation.
func valuesOf(text string) []value { return firstValues(text, maxLearned) }

func firstValues(text string, most int) []value {
	if len(text) > maxLearned {
		return nil
	}
	values := make([]value, 0, min(most, strings.Count(text, " ")+1))
	for at := skip(text, 0, isSpace); at < len(text) && len(values) < most; at = skip(text, skip(text, at, isVisible), isSpace) {
		if word := readValue(text, at); has(word.of(text), isAlphanumeric) {
			values = append(values, word)
		}
	}
	return values
}

// learnReply ties the values to the name in what was asked: closely if one stands alone, and else by tie.
func (s *Secrets) learnReply(owner name, asked, reply string, values []value, tie link) {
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
