package redact

// A value comes before its name in "use VALUE as the password" and "VALUE is my API key".
var (
	joiningWords = wordList{"as", "is", "for"}
	determiners  = wordList{"the", "my", "our", "your", "a", "an", "its"}
)

// valueBefore returns the secret that a sentence gives before its name, or an empty span.
func valueBefore(text string, owner name) span {
	const maxWordsBetween = 4
	if owner.strength < medium || owner.settingOnly {
		return span{}
	}
	at := owner.start
	determined := true
	for range maxWordsBetween {
		if byteAt(text, at-1) != ' ' {
			break
		}
		start := skipBack(text, at-1, maxNamePart, isLetter)
		word := text[start : at-1]
		if joiningWords.has(word) && determined && byteAt(text, start-1) == ' ' {
			return secretEndingAt(text, start-1, owner)
		}
		determined = determiners.has(word)
		at = start
	}
	return span{}
}

func secretEndingAt(text string, end int, owner name) span {
	candidate := readValue(upTo(text, end), skipBack(text, end, maxJudged, isVisible))
	if !isSecret(text, owner, near, candidate) {
		return span{}
	}
	return candidate.span
}
