package redact

import (
	"slices"
	"strings"
)

// passwordReaders take a password, of any shape, from their input.
var passwordReaders = []string{"sudo -S", "chpasswd", "--password-stdin", "--with-token", "secret-tool store"}

// findEchoed judges what echo or printf sends to a program or a file.
func (s *scanner) findEchoed(program span) {
	if program.end < s.pipeTo {
		return
	}
	if sent, ok := lastArgument(s.text, program.end); ok {
		s.judgeSent(sent, s.restOfCommand(sent.next))
	}
}

// findPipedString judges a string that is a statement by itself, as in PowerShell, and is sent to a program.
func (s *scanner) findPipedString(closing span) {
	open := skipBack(s.text, closing.start, maxValue, isURLByte) - 1
	if open < s.pipeTo || s.text[open] != s.text[closing.start] || !isLetter(byteAt(s.text, closing.end+1)) {
		return
	}
	if before := skipBack(s.text, open, maxNamePart, isBlank); startsLine(s.text, before) || isOneOf(s.text[before-1], ";&({`\"") {
		s.judgeSent(readValue(s.text, open), s.restOfCommand(closing.start+1))
	}
}

// findHereDocument judges a here-string, or a here-document of one word. The command that gets it is on the operator's line.
func (s *scanner) findHereDocument(operator span) {
	if operator.start < s.pipeTo {
		return
	}
	line := span{skipBack(s.text, operator.start, maxCommand, isInLine), s.restOfLine(operator.start).end}
	s.pipeTo = line.end
	if strings.HasPrefix(s.text[operator.start:], "<<<") {
		s.judgeSent(readValue(s.text, skip(s.text[:line.end], operator.start+len("<<<"), isBlank)), span{line.start, operator.start})
		return
	}
	sent := readValue(s.text, skip(upTo(s.text, line.end+maxNamePart), line.end, isSpace))
	delimiter := strings.Fields(upTo(s.text[sent.next:], maxNamePart))
	if len(delimiter) > 0 && endsLine(s.text, sent.next) && strings.Contains(s.text[operator.start:line.end], delimiter[0]) {
		s.judgeSent(sent, line)
	}
}

func (s *scanner) restOfLine(at int) span {
	return span{at, skip(upTo(s.text, at+maxCommand), at, isInLine)}
}

func (s *scanner) restOfCommand(at int) span {
	rest := s.restOfLine(at).of(s.text)
	for _, end := range [...]string{"&&", "||", ";", `\n`} {
		rest, _, _ = strings.Cut(rest, end)
	}
	return span{at, at + len(rest)}
}

// judgeSent takes a value's name from the command that receives it.
func (s *scanner) judgeSent(sent value, receiver span) {
	s.pipeTo = max(s.pipeTo, receiver.end)
	sent.end = sent.start + len(strings.TrimSuffix(sent.of(s.text), `\n`))
	content := sent.of(s.text)
	switch {
	case slices.ContainsFunc(passwordReaders, func(reader string) bool { return strings.Contains(receiver.of(s.text), reader) }):
		if isGivenPassword(content) && !strings.Contains(content, ":$") {
			s.withhold(sent.span)
		}
	case all(content, isVisible) && !isSetting(content): // a sentence or a setting is left to the other rules
		if store := strongestName(receiver.of(s.text)); store.strength > weak && isSecret(s.text, store, tieOfLone(content), sent) {
			s.withhold(sent.whole(s.text))
		}
	}
}

// lastArgument reads past options and a format to the argument that a pipe or a redirection follows.
func lastArgument(text string, at int) (argument value, ok bool) {
	const maxArguments = 3
	for range maxArguments {
		argument = readValue(text, at)
		if pipe := strings.IndexByte(text[argument.start:argument.next], '|'); pipe >= 0 && !argument.quoted {
			argument.end = argument.start + pipe
			argument.next = argument.end
		}
		if open, closing := quoteAt(text, argument.start-1); open != "" && strings.HasPrefix(text[argument.next:], `\n`+closing) {
			argument.next += len(`\n` + closing)
		}
		at = skip(upTo(text, argument.next+maxNamePart), argument.next, isBlank)
		if isOneOf(byteAt(text, at), "|>") {
			return argument, byteAt(text, at+1) != '|'
		}
	}
	return value{}, false
}

// isSetting tells NAME=value from base64 with its padding.
func isSetting(word string) bool { return strings.Contains(strings.TrimRight(word, "="), "=") }
