package redact

import (
	"slices"
	"strings"
)

// passwordReaders take a password, of any shape, from their input.
var passwordReaders = []string{"sudo -S", "chpasswd", "--password-stdin", "--with-token"}

// findPipedValue judges what echo or printf, whose arguments start at the
// offset, sends to a program or a file. That is where the value's name is.
func (s *scanner) findPipedValue(at int) {
	if at < s.pipeTo {
		return
	}
	sent, ok := lastArgument(s.text, at)
	if !ok {
		return
	}
	start := skip(s.text, sent.next, isBlank)
	receiver := s.text[start:skip(upTo(s.text, start+maxCommand), start, isInLine)]
	for _, end := range [...]string{"&&", "||", ";", `\n`} {
		receiver, _, _ = strings.Cut(receiver, end)
	}
	s.pipeTo = start + len(receiver)
	sent.end = sent.start + len(strings.TrimSuffix(s.text[sent.start:sent.end], `\n`))
	content := s.text[sent.start:sent.end]
	if slices.ContainsFunc(passwordReaders, func(reader string) bool { return strings.Contains(receiver, reader) }) {
		if isGivenPassword(content) && !strings.Contains(content, ":$") {
			s.withhold(sent.span)
		}
		return
	}
	// A sentence or a setting is left to the other rules.
	if !all(content, isVisible) || isSetting(content) {
		return
	}
	store := scanner{text: receiver, pipeTo: len(receiver)}
	store.findCues()
	if store.strongest.strength > weak && isSecret(s.text, store.strongest, tieOfLone(content), sent) {
		s.withhold(sent.whole(s.text))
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
