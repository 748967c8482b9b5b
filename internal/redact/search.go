package redact

import (
	"strings"
	"unicode/utf8"
)

// The search for a name's value gives up after this many bytes, words, values read,
// characters of a script without spaces, and line breaks.
const (
	maxGap    = 160
	maxWords  = 8
	maxReads  = 12
	maxRunes  = 14
	maxBreaks = 3
)

// A search walks from a name to its value, across whatever syntax lies between.
// What it passes on the way strengthens or weakens the link between the two.
type search struct {
	text  string
	owner name
	at    int
	link  link
	over  bool

	reads    int  // values read and rejected
	words    int  // passed since the name or its last operator
	runes    int  // likewise, in scripts that have no spaces
	breaks   int  // line breaks passed
	operator int  // the offset of the last operator, or 0
	aside    bool // the words so far say whose secret it is: "the password for staging"
	strayed  bool // the text has moved on, so no "is" restores the link: "the password bug is"
	closed   bool // the name stood in quotes, as an argument does
	argument bool // the link comes from a call, where only a quoted value is no variable
}

// valueAfter returns a name's secret at or after the offset, or an empty span.
func valueAfter(text string, owner name, at int) span {
	s := search{text: text, owner: owner, at: at, link: adjacent}
	s.passClosers()
	for limit := min(at+maxGap, len(text)); s.at < limit && s.reads < maxReads && !s.over; {
		if s.passSyntax() {
			continue
		}
		candidate := readValue(text, s.at)
		s.reads++
		if s.accepts(candidate) {
			return candidate.whole(text)
		}
		s.passRejected(candidate)
	}
	return span{}
}

// passClosers passes what closes the name or the word just read, as in env["KEY"].
func (s *search) passClosers() {
	for limit := min(s.at+maxNamePart, len(s.text)); s.at < limit; {
		open, closing := quoteAt(s.text, s.at)
		switch {
		case strings.HasPrefix(s.text[s.at:], "'s "):
			s.at += len("'s")
		case open != "" && open == closing:
			s.at += len(closing)
			s.closed = true
		case isOneOf(s.text[s.at], "]*_") || s.text[s.at] == '?' && byteAt(s.text, s.at+1) == ':':
			s.at++
		default:
			return
		}
	}
}

// passSyntax passes one piece of text that cannot start a value, and reports whether there was one.
func (s *search) passSyntax() bool {
	if isAlphanumeric(s.text[s.at]) {
		return false
	}
	if isBlank(s.text[s.at]) {
		s.at++
		return true
	}
	if found, ok := markAt(s.text, s.at); ok {
		s.passMark(found)
		return true
	}
	if size := lineBreakAt(s.text, s.at); size > 0 {
		s.passLineBreak(size)
		return true
	}
	if open, _ := quoteAt(s.text, s.at); open != "" {
		return false
	}
	if s.text[s.at] >= utf8.RuneSelf {
		s.passRune()
		return true
	}
	return s.passPunctuation()
}

func (s *search) passMark(found mark) {
	switch {
	case found.role == ignored:
	case found.role == scopes:
		s.over = s.at == s.owner.end
	case found.role == ends:
		s.over = true
	case found.role == separates:
		s.link = near
	case found.role == states:
		s.state()
	case s.words == 0 && s.runes == 0:
		s.assign()
	case !strings.HasSuffix(found.text, "="):
		s.operator = s.at
		s.state()
	default:
		s.passSetting(s.at + len(found.text))
		return
	}
	s.at += len(found.text)
}

// passSetting passes another name's value, which starts at the offset: type="hidden" may stand before value="...".
func (s *search) passSetting(at int) {
	s.at = readValue(s.text, skip(upTo(s.text, at+maxNamePart), at, isBlank)).next
	s.link = near
	s.strayed = true
	s.operator = 0
}

func (s *search) assign() {
	s.link = assigned
	s.operator = s.at
	s.words = 0
	s.argument = false
}

func (s *search) state() {
	if !s.strayed {
		s.link = max(s.link, stated)
	}
}

func (s *search) passLineBreak(size int) {
	s.at += size
	s.breaks++
	s.strayed = true
	s.over = s.breaks > maxBreaks
	isHeading := s.link == adjacent && s.words == 0 && startsLine(s.text, s.owner.start)
	switch {
	case s.link >= stated:
		s.link = stated
	case !isHeading:
		s.link = near
	}
}

func (s *search) passRune() {
	char, size := utf8.DecodeRuneInString(s.text[s.at:])
	s.at += size
	if strings.ContainsRune("”’」』】»）", char) {
		return
	}
	s.runes++
	s.link = near
	s.aside = s.aside || s.runes == 1 && char == '（'
	s.strayed = s.strayed || !s.aside
	s.over = s.runes > maxRunes
}

// passPunctuation passes brackets, tags and the like. Other punctuation may start a password.
func (s *search) passPunctuation() bool {
	switch s.text[s.at] {
	case '<':
		return s.passTag()
	case '(', '[', '{':
		return s.passOpener()
	case '|':
		s.passBar()
	case ',':
		s.passComma()
	case ')', ']':
		s.link = min(s.link, adjacent)
	case '>':
	default:
		return false
	}
	s.at++
	return true
}

// passBar tells a table's border and YAML's block mark from a shell's pipe.
func (s *search) passBar() {
	cell := skipBack(s.text, s.owner.start, maxGap, func(char byte) bool { return isInLine(char) && char != '|' })
	inTable := byteAt(s.text, cell-1) == '|' && startsLine(s.text, cell-1)
	if inTable || s.link == assigned {
		s.state()
	} else {
		s.link = near
	}
}

func (s *search) passComma() {
	nextField := s.at == s.owner.end && isAlphanumeric(byteAt(s.text, s.at+1))
	switch {
	case s.words == 0 && s.closed && s.link == adjacent:
		s.link = stated // define("PASSWORD", "...")
		s.argument = true
	case !nextField:
		s.link = near
	}
}

func (s *search) passOpener() bool {
	rest := s.text[s.at:bareEnd(upTo(s.text, s.at+maxJudged), s.at)]
	opensString := isOneOf(byteAt(s.text, s.at+1), "\"'`\\")
	encloses := isOneOf(byteAt(rest, len(rest)-1), ")]}")
	opensPassword := s.link >= adjacent && s.at > s.owner.end && !encloses && looksGenerated(rest)
	switch {
	case strings.HasPrefix(s.text[s.at:], marker[:4]):
		s.over = true
	case opensString && s.at == s.owner.end:
		s.link = stated // setPassword("...")
	case opensString || !isInLine(byteAt(s.text, s.at+1)):
		s.link = min(s.link, stated)
	case opensPassword:
		return false
	default:
		s.link = near
		s.aside = s.aside || s.words == 0
	}
	s.at++
	return true
}

// passTag passes markup such as </b> or <td>. A tag that no text follows is a placeholder.
func (s *search) passTag() bool {
	inside := strings.IndexAny(upTo(s.text[s.at+1:], maxNamePart), "<>\n")
	tag := s.text[s.at : s.at+inside+2]
	if inside < 1 || !strings.HasSuffix(tag, ">") || looksGenerated(tag) {
		return false
	}
	s.at += len(tag)
	switch {
	case tag[1] == '/':
	case isVisible(byteAt(s.text, s.at)):
		s.link = max(s.link, adjacent)
		s.breaks = 0
	default:
		s.link = near
	}
	return true
}

// passRejected passes the first word of what was no secret.
func (s *search) passRejected(candidate value) {
	if end, ok := s.schemeEnd(candidate); ok {
		s.at = end
		return
	}
	start := skip(upTo(s.text, candidate.start+2), candidate.start, func(char byte) bool { return isOneOf(char, "-&$") })
	end := skip(upTo(s.text, start+maxNamePart), start, isNameByte)
	word := s.text[start:end]
	if word == "" || isOneOf(word[0], ".-") {
		s.passUnknown(start)
		return
	}
	endsSentence := strings.HasSuffix(word, ".")
	inBlob := candidate.end-candidate.start >= maxJudged && !valueWords.has(word) && !wrappers.has(word)
	if endsSentence || inBlob || idWords.has(word) {
		s.over = true
		return
	}
	s.at = end
	s.passClosers()
	s.passWord(span{start, end})
}

// passUnknown passes punctuation of a syntax that has no rule here. It gives up at a path, a member or the end of a statement.
func (s *search) passUnknown(at int) {
	char := byteAt(s.text, at)
	isMember := char == '.' && byteAt(s.text, at+1) != '.' && s.text[at-1] != ')'
	s.over = !isVisible(char) || isQuote(char) || isOneOf(char, `/;\%^`) || isMember
	s.at = skip(upTo(s.text, at+maxGap), at, func(next byte) bool { return next == char })
	s.link = min(s.link, adjacent)
}

func (s *search) passWord(place span) {
	word := place.of(s.text)
	isFenceLanguage := strings.HasSuffix(s.text[:place.start], "```")
	isSentence := s.owner.settingOnly && !s.inSetting() && s.words > 0
	isWrapper := s.link == assigned && wrappers.has(word) && isOneOf(byteAt(s.text, s.at), "( ")
	switch {
	case valueWords.has(word) && s.link != assigned:
		*s = search{text: s.text, owner: s.owner, at: s.at, link: stated, operator: place.start}
		return
	case isFenceLanguage || isWrapper:
		return
	case s.breaks > 0 || isSentence:
		s.over = true
	case statingWords.has(word):
		s.link = min(s.link, stated)
		s.state()
	case fillerWords.has(word):
		s.link = min(s.link, stated)
		s.aside = s.aside || word == "to"
	default:
		s.link = near
		s.aside = s.aside || prepositions.has(word)
		s.strayed = s.strayed || !s.aside
	}
	s.words++
	s.over = s.over || s.words > maxWords
}

// schemeEnd finds the end of "Bearer" and the like, where it opens a value.
func (s *search) schemeEnd(candidate value) (end int, ok bool) {
	end = skip(upTo(s.text, candidate.start+maxNamePart), candidate.start, isWordByte)
	return end, s.link >= stated && byteAt(s.text, end) == ' ' && schemes.has(s.text[candidate.start:end])
}
