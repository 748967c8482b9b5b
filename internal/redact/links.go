package redact

import "strings"

// A link is how closely the text ties a value to a name.
type link int

const (
	near     link = iota // other words lie between
	adjacent             // token VALUE
	stated               // the password is VALUE
	assigned             // password = VALUE, where the value could be a variable
	literal              // password = "VALUE", PASSWORD=VALUE
	never
)

// accepts reports whether the value that the search has reached is the name's secret.
func (s *search) accepts(candidate value) bool {
	_, isScheme := s.schemeEnd(candidate)
	switch {
	case isScheme || s.owner.settingOnly && !s.inSetting():
		return false
	case !candidate.quoted && s.isAnotherSetting(candidate):
		return false
	case s.breaks > 0 && !s.fillsLine(candidate):
		return false
	case s.owner.incidental && s.words > 0:
		return false
	}
	return isSecret(s.text, s.owner, s.linkTo(candidate), candidate)
}

// inSetting reports whether the name is used as in code or configuration, rather than in a sentence.
func (s *search) inSetting() bool {
	if s.owner.strength == password && s.link == stated {
		return true // "the pw is"
	}
	return s.operator > 0 || s.closed || isOneOf(byteAt(s.text, s.owner.end), "(>")
}

// isAnotherSetting recognises "user=bob" after a name that was given no value.
func (s *search) isAnotherSetting(candidate value) bool {
	content := s.text[candidate.start:candidate.next]
	end := skip(content, 0, isNameByte)
	if byteAt(content, end) == ':' {
		return s.breaks > 0
	}
	if byteAt(content, end) != '=' || oddness(content[:end]) >= 0 {
		return false
	}
	leftEmpty := s.owner.upperCase && s.text[s.operator] == '=' && isBlank(s.text[s.at-1])
	opensString := end+1 == len(content) && isQuote(byteAt(s.text, candidate.next))
	return s.link < assigned || leftEmpty || opensString
}

// fillsLine reports whether a value has the rest of its line to itself.
func (s *search) fillsLine(candidate value) bool {
	end := skip(upTo(s.text, candidate.next+4), candidate.next, func(char byte) bool { return isOneOf(char, ",;)") })
	return endsLine(s.text, end) || candidate.isLong()
}

// linkTo adjusts the link by what stands around the value.
func (s *search) linkTo(candidate value) link {
	element := strings.HasPrefix(s.text[candidate.next:], "</")
	last := endsLine(s.text, candidate.next)
	direct := s.words == 0 && s.breaks == 0
	switch {
	case s.argument && !candidate.quoted:
		return near
	case s.link == assigned && (candidate.quoted || s.isPlainSetting(candidate)):
		return literal
	case element && s.link >= adjacent && byteAt(s.text, s.owner.start-1) == '<':
		return literal
	case s.link == near && s.isDressedValue(candidate):
		return adjacent
	case s.link != adjacent:
		return s.link
	case direct && candidate.quoted && s.takesArgument():
		return literal
	case direct && s.owner.flag, direct && last && s.owner.upperCase:
		return assigned
	case s.owner.strength > weak && (element || last || candidate.quoted):
		return stated
	}
	return adjacent
}

// isDressedValue recognises a hash that is what a strong name was set to, with a tag, a call or a bracket before it.
func (s *search) isDressedValue(candidate value) bool {
	if s.owner.strength < strong || s.words > 2 || s.breaks > 0 || !isHex(candidate.of(s.text)) {
		return false
	}
	if s.operator == 0 || candidate.quoted {
		return candidate.quoted && (s.closed || s.operator > 0 || s.owner.upperCase)
	}
	between := strings.Trim(s.text[s.operator+1:candidate.start], " ")
	return !all(between, isLetter) && !strings.ContainsAny(between, "(,")
}

// takesArgument recognises --password 'VALUE' and SQL's PASSWORD 'VALUE'.
func (s *search) takesArgument() bool {
	return s.owner.strength == password && (s.owner.flag || s.owner.upperCase && s.text[s.at] == '\'')
}

// isPlainSetting recognises NAME=value and a line of "name: value", where a bare word is no variable.
func (s *search) isPlainSetting(candidate value) bool {
	if s.text[s.operator] == '=' {
		tight := s.operator == s.owner.end && candidate.start == s.operator+1
		namedArgument := !s.owner.upperCase && isOneOf(byteAt(s.text, candidate.end), ",)")
		return tight && !namedArgument
	}
	declares := byteAt(s.text, s.operator+1) == '='
	if declares || !startsLine(s.text, s.owner.start) || !endsLine(s.text, candidate.end) {
		return false
	}
	// A bare word after `apiKey:` is more often a type than a key.
	return s.owner.strength == password || s.owner.upperCase || has(candidate.of(s.text), isDigit)
}
