package redact

import (
	"slices"
	"strings"
)

// passwordReaders take passwords, of any shape, from their input.
var passwordReaders = []string{"sudo -S", "passwd", "--password-stdin", "--with-token", "secret-tool store"}

// findEchoed judges what echo or printf sends to a program or a file, alone or as
// `(echo a; echo b) | program`, and what it puts behind a name, as in `Bearer $(echo a)`.
func (s *scanner) findEchoed(program span) {
	const maxArguments = 8
	if program.end < s.pipeTo {
		return
	}
	opened := skipBack(s.text, skipBack(s.text, program.start, maxNamePart, isBase64), 1, isBlank) // before any folder
	lead := span{skipBack(s.text, opened, maxNamePart, isInLine), opened}
	isInPlace := strings.HasSuffix(lead.of(s.text), "$(") || strings.HasSuffix(lead.of(s.text), "`")
	inGroup := !isInPlace && isOneOf(byteAt(s.text, opened-1), "({")
	var sent []value
	for at, read := program.end, 0; read < maxArguments; read++ {
		start := skip(upTo(s.text, at+maxNamePart), at, func(char byte) bool { return isBlank(char) || inGroup && isOneOf(char, ");}") })
		next := byteAt(s.text, start)
		if isInPlace && isOneOf(next, ")`|") {
			s.judgeSent(sent, lead)
		}
		if isOneOf(next, "|>") {
			s.judgeSent(sent, s.restOfCommand(start))
		}
		if strings.HasPrefix(s.text[start:], "\\\n") {
			at = start + len("\\\n")
		} else if sent, at = appendArgument(sent, s.text, start); at == start || next == '`' || isOneOf(s.text[at-1], ";&") && !inGroup {
			return
		}
	}
}

// appendArgument adds each line of the shell's word at the offset, and returns where that ends.
func appendArgument(sent []value, text string, at int) (_ []value, end int) {
	text = upTo(text, at+maxLearned)
	if strings.HasPrefix(text[at:], "$'") {
		at++
	}
	open, closing := quoteAt(text, at)
	start := at + len(open)
	length := strings.Index(text[start:], closing)
	if open == "" || length < 0 {
		end = skip(text, start, func(char byte) bool { return isURLByte(char) && !isOneOf(char, "|>)") })
		return append(sent, value{span: span{start, trimEnd(text, start, end)}, next: end}), end
	}
	text = text[:start+length]
	for at = start; at <= len(text); at++ {
		if size := lineBreakAt(text, at); size > 0 || at == len(text) {
			sent = append(sent, value{span: span{start, at}, quoted: true, next: at})
			start = at + size
			at = max(at, start-1)
		}
	}
	return sent, len(text) + len(closing)
}

// findPipedString judges a string that is a statement by itself, as in PowerShell, and is sent to a program.
func (s *scanner) findPipedString(closing span) {
	open := skipBack(s.text, closing.start, maxValue, isURLByte) - 1
	if open < s.pipeTo || s.text[open] != s.text[closing.start] || !isLetter(byteAt(s.text, closing.end+1)) {
		return
	}
	if before := skipBack(s.text, open, maxNamePart, isBlank); startsLine(s.text, before) || isOneOf(s.text[before-1], ";&({`\"") {
		sent, end := appendArgument(nil, s.text, open)
		s.judgeSent(sent, s.restOfCommand(end))
	}
}

// findHereDocument judges a here-string, or a here-document of a few lines with one word each. The command that gets it is on the operator's line.
func (s *scanner) findHereDocument(operator span) {
	const maxLines = 3
	if operator.start < s.pipeTo {
		return
	}
	line := span{skipBack(s.text, operator.start, maxCommand, isInLine), s.restOfLine(operator.start).end}
	s.pipeTo = line.end
	if strings.HasPrefix(s.text[operator.start:], "<<<") {
		sent, _ := appendArgument(nil, s.text, skip(s.text[:line.end], operator.start+len("<<<"), isBlank))
		s.judgeSent(sent, span{line.start, operator.start})
		return
	}
	var sent []value
	for at := line.end; len(sent) <= maxLines && endsLine(s.text, at); {
		word := readValue(s.text, skip(upTo(s.text, at+maxNamePart), at, isSpace))
		if strings.Contains(s.text[operator.start:line.end], word.of(s.text)) { // the delimiter
			s.judgeSent(sent, line)
			return
		}
		sent, at = append(sent, word), word.next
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

// judgeSent takes the name of values from the command that receives them.
func (s *scanner) judgeSent(sent []value, receiver span) {
	s.pipeTo = max(s.pipeTo, receiver.end)
	command := receiver.of(s.text)
	isReader := slices.ContainsFunc(passwordReaders, func(reader string) bool { return strings.Contains(command, reader) })
	isReader = isReader && !strings.Contains(command, "/etc/") && !strings.Contains(command, "grep ")
	store := strongestName(command)
	for _, word := range sent {
		switch content := word.of(s.text); {
		case isPrinterSyntax(content):
		case isReader:
			if isGivenPassword(content) && !strings.Contains(content, ":$") {
				s.withhold(word.span)
			}
		case !all(content, isVisible), isSetting(content): // a sentence or a setting is left to the other rules
		case store.strength > weak && isSecret(s.text, store, tieOfLone(content), word):
			s.withhold(word.whole(s.text))
		}
	}
}

// isPrinterSyntax recognises echo and printf, and their options and formats.
func isPrinterSyntax(word string) bool {
	isOption := len(word) <= len("-ne") && strings.HasPrefix(word, "-")
	return word == "echo" || word == "printf" || isOption || strings.HasSuffix(strings.TrimSuffix(word, `\n`), "%s")
}

// isSetting tells NAME=value from base64 with its padding.
func isSetting(word string) bool { return strings.Contains(strings.TrimRight(word, "="), "=") }
