package redact

import "strings"

// maxUserInfo bounds the part of a URL before its host.
const maxUserInfo = 1024

// findURLCredentials looks before each at sign for "scheme://user:password", "scheme://token" or "user:password".
func (s *scanner) findURLCredentials() {
	for from := 0; from < len(s.text); {
		next := strings.IndexByte(s.text[from:], '@')
		if next < 0 {
			return
		}
		first := from + next
		start := skipBack(s.text, first, min(maxUserInfo, next), isURLByte)
		hostMark := lastHostMark(s.text, first)
		s.findUserInfo(start, hostMark)
		from = hostMark + 1
	}
}

func isURLByte(char byte) bool { return isVisible(char) && !isQuote(char) }

// lastHostMark finds the at sign before the host, since a user name or a password may hold one too.
func lastHostMark(text string, at int) int {
	for {
		next := skip(upTo(text, at+maxJudged), at+1, func(char byte) bool { return isURLByte(char) && char != '@' })
		between := text[at+1 : next]
		hostEnd := strings.IndexAny(between, "/?,;")
		pastHost := hostEnd >= 0 && !looksRandom(between) || strings.Contains(between, "://")
		if byteAt(text, next) != '@' || pastHost {
			return at
		}
		at = next
	}
}

func (s *scanner) findUserInfo(start, hostMark int) {
	host := s.text[hostMark+1:]
	scheme := strings.LastIndex(s.text[start:hostMark], "://")
	if scheme >= 0 {
		start += scheme + len("://")
	}
	user, secret, hasPassword := strings.Cut(s.text[start:hostMark], ":")
	switch {
	case strings.HasPrefix(host, "sha256:") || !isVisible(byteAt(host, 0)):
	case scheme < 0:
		if !hasPassword { // Oracle's user/password@host
			user, secret, hasPassword = strings.Cut(user, "/")
			hasPassword = hasPassword && all(secret, isAlphanumeric) && looksGenerated(secret)
		}
		// What stands before the user's name, as in "DSN:app:password", is no part of the password.
		if inner, rest, ok := strings.Cut(secret, ":"); ok && all(inner, isLower) {
			secret = rest
		}
		if hasPassword && isBarePassword(user, secret, host) {
			s.withhold(span{hostMark - len(secret), hostMark})
		}
	case isUserName(user):
		if isTokenAsUser(user) {
			s.withhold(span{start, start + len(user)})
		}
		if hasPassword && isURLPassword(user, secret) {
			s.withhold(span{hostMark - len(secret), hostMark})
		}
	}
}

// findOAuthCode judges the value of the parameter "code", which can be traded for a token.
func (s *scanner) findOAuthCode(parameter span) {
	code := readValue(s.text, parameter.end)
	if shapeOf(code.of(s.text), true) >= uuid {
		s.withhold(code.whole(s.text))
	}
}

// isUserName is false for a host with its path, as in "example.com/a@b", and for an IPv6 address.
func isUserName(user string) bool {
	if strings.HasPrefix(user, "[") {
		return user == marker
	}
	return !strings.ContainsAny(user, "/?#") || all(strings.TrimRight(user, "="), isBase64) && looksGenerated(user)
}

// isTokenAsUser recognises a token in the place of a user's name.
func isTokenAsUser(user string) bool { return len(user) >= minHex && shapeOf(user, true) >= uuid }

// isURLPassword is false for a placeholder, and for the paths in "host:8080/a@b" and "git@host:org/repo@v1".
func isURLPassword(user, secret string) bool {
	portEnd := skip(secret, 0, isDigit)
	afterPort := portEnd > 0 && isOneOf(byteAt(secret, portEnd), "/?#")
	afterHost := strings.Contains(user, "@") && strings.Contains(secret, "/")
	if afterPort || afterHost {
		return looksGenerated(secret) && !isLocation(secret)
	}
	return isGivenPassword(secret)
}

// isGivenPassword judges a value in a place where only a password can stand.
func isGivenPassword(secret string) bool {
	secret = upTo(secret, maxJudged)
	if len(secret) < 3 || isMask(secret) || isReference(secret) {
		return false
	}
	standsIn := repeatsName(secret, name{word: "pass", strength: password}) || placeholderWords.hasWordOf(secret)
	return !standsIn || has(secret, isTypedByte) || looksGenerated(secret)
}

// isBarePassword judges "user:password@host" without a scheme, which an address or a package's version resembles.
func isBarePassword(user, secret, host string) bool {
	if user == "" || strings.HasSuffix(user, "mailto") {
		return false
	}
	if strings.HasPrefix(host, "tcp(") || strings.HasPrefix(host, "unix(") {
		return isGivenPassword(secret)
	}
	if strings.Contains(secret, ":") {
		return false
	}
	found := shapeOf(secret, false)
	hostEnd := skip(upTo(host, maxJudged), 0, isNameByte)
	hasPort := byteAt(host, hostEnd) == ':' && isDigit(byteAt(host, hostEnd+1))
	return hostEnd > 0 && (found >= hexadecimal || hasPort && found >= typed)
}
