package redact

import (
	"slices"
	"strings"
)

const (
	privateKeyLabel = "PRIVATE KEY"
	// maxKeyGap allows for headers, indentation and line numbers between the lines of a key.
	maxKeyGap = 200
	// minRun is the shortest run of base64 that says anything without a name or a fence.
	minRun = 32
)

// keyLineWidths are those of PEM, OpenSSH and MIME.
var keyLineWidths = []int{64, 70, 76}

// findPrivateKey withholds the lines after a BEGIN fence or before an END fence.
// Either fence may have been cut away, and code that only mentions one is left alone.
func (s *scanner) findPrivateKey(label span) {
	start := skipBack(s.text, label.start, maxNamePart, func(char byte) bool { return isUpper(char) || isDigit(char) || char == ' ' })
	if byteAt(s.text, start-1) != '-' {
		return
	}
	switch fence := strings.TrimSpace(s.text[start:label.start]); {
	case strings.HasPrefix(fence, "BEGIN"):
		s.findKeyBody(label.end)
	case strings.HasPrefix(fence, "END"):
		s.findKeyEnd(skipBack(s.text, start, maxNamePart, func(char byte) bool { return char == '-' }))
	}
}

func (s *scanner) findKeyBody(at int) {
	last := span{at, at}
	for at < min(last.end+maxKeyGap, len(s.text)) && !isFence(s.text[at:]) {
		line := base64At(s.text, at)
		if isKeyText(line.of(s.text)) {
			s.withhold(line)
			last = line
		}
		at = max(line.end, at+1)
	}
	if last.start < last.end {
		s.findLastKeyLine(last.end)
	}
}

func isFence(text string) bool {
	if text[0] != '-' {
		return false
	}
	label := strings.TrimLeft(text[1:], " ")
	return strings.HasPrefix(label, "END") || strings.HasPrefix(label, "BEGIN")
}

// findKeyEnd withholds the line before the fence at the offset, however short, and any key lines before that.
func (s *scanner) findKeyEnd(fence int) {
	const maxBefore = 512 // lines of the usual widths are found without a fence
	text := s.text[:fence]
	at := max(fence-maxBefore, 0)
	// What lies before another fence or a marker has been judged.
	at += max(strings.LastIndex(text[at:], "--"), strings.LastIndex(text[at:], marker), 0)
	for at < fence {
		line := base64At(text, at)
		content := line.of(text)
		isAlone := startsLine(text, line.start) && endsLine(text, line.end) && len(content)%4 == 0 && oddness(content) >= -1
		isLast := fence-line.end <= maxNamePart && has(content, isLetter) && (isKeyEnding(content) || isAlone)
		if (isLast || isKeyText(content)) && !isMask(content) {
			s.withhold(line)
		}
		at = max(line.end, at+1)
	}
}

// findLastKeyLine withholds the short line that may follow the key line that ends at the offset.
// Quotes, a line number or a file's name may lie between, but no words that stand free.
func (s *scanner) findLastKeyLine(at int) {
	text := upTo(s.text, at+maxKeyGap)
	for limit := min(at+maxNamePart, len(text)); at < limit && !isFence(text[at:]); {
		line := base64At(text, at)
		content := line.of(text)
		if isKeyEnding(content) && len(content) < maxJudged {
			s.withhold(line)
			return
		}
		if has(content, isLetter) && !isOneOf(byteAt(text, line.end), "./:_-") {
			return
		}
		at = max(line.end, at+1)
	}
}

func isKeyEnding(content string) bool {
	if len(content)%4 == 1 {
		content = strings.TrimPrefix(content, "+") // an added line of a diff
	}
	if len(content) == 0 || len(content)%4 != 0 {
		return false
	}
	return strings.HasSuffix(content, "=") || len(content) >= 8 && looksRandom(content) && !isHex(content)
}

// isKeyText allows for the long runs of A that encode zeros.
func isKeyText(content string) bool {
	content = upTo(content, maxJudged)
	run := longestRun(content)
	holdsHash := len(run) >= minHex && isHex(run)
	return len(content) >= minHex && has(content, isUpper) && !holdsHash && oddness(content) > 0
}

// base64At returns the base64 that starts at the offset, with its padding. It is empty if none does.
func base64At(text string, at int) span {
	if at < len(text) && text[at] == 'n' && endsEscape(text, at+1) {
		at++
	}
	end := skip(text, at, isBase64)
	if end > at {
		end = skip(upTo(text, end+2), end, func(char byte) bool { return char == '=' })
	}
	return span{at, end}
}

// findLongRuns judges each long run of base64. It needs to look at only one byte in minRun.
func (s *scanner) findLongRuns() {
	for at := minRun - 1; at < len(s.text); at += minRun {
		if !isBase64(s.text[at]) {
			continue
		}
		run := base64At(s.text, skipBack(s.text, at, minRun, isBase64))
		if run.end-run.start >= minRun {
			s.findKeyLine(run)
			s.findUnlistedToken(span{run.start, skip(s.text, run.start, isAlphanumeric)})
		}
		at = max(at, run.end-1)
	}
}

// findKeyLine catches a line of a private key whose fences were cut away.
func (s *scanner) findKeyLine(run span) {
	if s.text[run.start] == '+' && slices.Contains(keyLineWidths, run.end-run.start-1) {
		run.start++ // an added line of a diff
	}
	content := run.of(s.text)
	inAddress := byteAt(s.text, run.start-1) == '.' && isLetter(byteAt(s.text, run.start-2))
	if slices.Contains(keyLineWidths, len(content)) && !inAddress && isKeyText(content) && has(content, isLower) {
		s.withhold(run)
		s.findLastKeyLine(run.end)
	}
}
