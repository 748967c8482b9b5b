package redact

import "strings"

// maxCookies is as long as browsers let a cookie be.
const maxCookies = 4096

// findCookies withholds the values in a Cookie or Set-Cookie header.
// Short values are settings such as a language.
func (s *scanner) findCookies(header span) {
	const minCookie = 8
	at := header.end
	start := skip(upTo(s.text, at+6), at, func(char byte) bool { return isQuote(char) || isOneOf(char, `\:= `) })
	if start < s.cookiesTo || !strings.ContainsAny(s.text[at:start], `:="'`) {
		return
	}
	for limit := start + maxCookies; start < limit; {
		equals := skip(upTo(s.text, start+maxJudged), start, isNameByte)
		if equals == start || byteAt(s.text, equals) != '=' {
			return
		}
		end := skip(s.text, equals+1, func(char byte) bool { return isURLByte(char) && !isOneOf(char, `;,\`) })
		s.cookiesTo = end
		content := s.text[equals+1 : end]
		if len(content) >= minCookie && shapeOf(content, true) >= typed {
			s.withhold(span{equals + 1, end})
		}
		if byteAt(s.text, end) != ';' {
			return
		}
		start = skip(s.text, end+1, isBlank)
	}
}
