package redact

import (
	"path"
	"slices"
	"strings"
)

// A shape is what a value looks like, whatever its name.
type shape int

const (
	notSecret   shape = iota // a placeholder, a reference, code or a path
	plainWords               // letmein
	number                   // 482913
	typed                    // hunter2, Tide!table
	uuid                     // also the form of session ids
	hashLike                 // hexadecimal, and as long as a commit's hash
	hexadecimal              // of any other length from 16
	shortRandom              // generated
	longRandom               // generated, and of 20 characters or more
	shapeCount
)

const (
	minValue      = 4
	minTyped      = 6
	minHex        = 16
	minLongRandom = 20
	// maxJudged is as much of a value as is needed to know its shape.
	maxJudged = 128
)

// shapeOf judges a value. Between quotes it cannot be code.
func shapeOf(value string, quoted bool) shape {
	value = upTo(value, maxJudged)
	switch {
	case len(value) < minValue || isMask(value) || isLocation(value):
		return notSecret
	case isUUID(value):
		return uuid
	case isHex(value) && (len(value) == 40 || len(value) == 64):
		return hashLike
	case isHex(value) && len(strings.TrimPrefix(value, "0x")) >= minHex:
		return hexadecimal
	case isConstant(value) || isReference(value) || !quoted && isCode(value):
		return notSecret
	case !all(value, isVisible):
		return shapeOfPhrase(value)
	case !has(value, isLetter):
		return shapeOfNumber(value)
	case isRandom(value) && len(value) >= minLongRandom:
		return longRandom
	case isRandom(value):
		return shortRandom
	case ordinaryValues.has(strings.TrimRight(value, "?!")) || placeholderWords.hasWordOf(value) || isTechnical(value):
		return notSecret
	case len(value) >= minTyped && has(strings.Trim(value, "*&?"), isTypedByte):
		return typed
	}
	return plainWords
}

// isTypedByte is true for what people add to a word to make it a password.
func isTypedByte(char byte) bool {
	return !isLetter(char) && (isDigit(char) || isOneOf(char, "!@#$%^&*+?~"))
}

// isRandom asks more of a short value, which an abbreviation can resemble.
func isRandom(value string) bool {
	if looksGenerated(value) {
		return len(longestRun(value)) >= 6 || !all(value, isNameByte) || oddness(value)*2 > len(value)
	}
	run := longestRun(value)
	if len(run) >= minLongRandom && has(run, isDigit) && !has(run, isUpper) {
		return oddness(run) > -len(run)/4 // names as long as this have capitals or separators
	}
	return len(run) >= minHex && (looksRandom(run) || isHex(run))
}

func shapeOfPhrase(value string) shape {
	latin := count(value, isVisible)*3 >= len(value)*2
	if !latin || sentenceWords.hasWordOf(value) || placeholderWords.hasWordOf(value) || strings.Contains(value, "%") {
		return notSecret
	}
	if !strings.Contains(value, " ") && has(value, isTypedByte) {
		return typed
	}
	return plainWords
}

func shapeOfNumber(value string) shape {
	switch {
	case !all(value, isDigit):
		return notSecret
	case len(value) < minTyped:
		return plainWords
	}
	return number
}

// isMask recognises what stands in for a secret that someone left out.
func isMask(value string) bool {
	for _, mask := range [...]string{"xxxx", "XXXX", "***", "...", "•••"} {
		if strings.Contains(value, mask) {
			return !looksGenerated(longestRun(value)) || len(longestRun(value)) < minHex
		}
	}
	return strings.Contains(value, marker) || strings.HasPrefix(marker, value)
}

var interpolations = []string{"${", "$(", "{{", "#{"}

// isReference recognises $NAME, ${NAME}, $(command), {{name}}, <NAME>, %NAME% and %s.
func isReference(value string) bool {
	first := value[0]
	last := value[len(value)-1]
	closesInterpolation := isOneOf(first, "${") && isOneOf(last, ")}") || strings.Count(value, "${") > 1
	switch {
	case slices.ContainsFunc(interpolations, func(open string) bool { return strings.Contains(value, open) }):
		return strings.Contains(value, " ") || closesInterpolation || !looksGenerated(value)
	case first == '!' && all(value[1:], isLetter): // a tag of YAML
		return !looksGenerated(value)
	case isOneOf(first, "$%") || isOneOf(first, "<{[") && isOneOf(last, ">}]"):
		return !looksGenerated(value)
	}
	return strings.Contains(value, "{") && last == '}' && !looksGenerated(value)
}

// isLocation recognises a URL, a path or a redirection. Base64 has slashes too, but no words between them.
func isLocation(value string) bool {
	if strings.Contains(value, "://") || strings.HasPrefix(value, "2>") {
		return true
	}
	for _, start := range [...]string{"./", "../", "~/", `.\`} {
		if strings.HasPrefix(value, start) {
			return true
		}
	}
	extension := strings.TrimPrefix(path.Ext(value), ".")
	isFile := len(extension) >= 2 && len(extension) <= 5 && all(extension, isLower)
	if !strings.ContainsAny(value, `/\`) {
		return isFile && all(value, isNameByte) && !looksGenerated(value)
	}
	if !all(value, func(char byte) bool { return isNameByte(char) || isOneOf(char, `/\:@`) }) {
		return value[0] == '/' && !looksRandom(value)
	}
	folders := value[:strings.LastIndexAny(value, `/\`)]
	namedFolders := !has(folders, isUpper) && oddness(folders) < -1
	return isFile || namedFolders || !looksRandom(value)
}

// isCode recognises a call, an index or a chain of members.
func isCode(value string) bool {
	value = strings.TrimLeft(value, "*&!@")
	head := value[:skip(value, 0, func(char byte) bool { return isNameByte(char) || isOneOf(char, ":?") })]
	rest := value[len(head):]
	switch {
	case head == "" || isDigit(head[0]):
		return false
	case rest == "":
		return (strings.Contains(head, ".") || strings.Contains(head, "::")) && !looksGenerated(longestRun(head)) && !isRandom(head)
	case !isOneOf(rest[0], "([{<>"):
		return false
	}
	readable := len(head) >= 3 && oddness(head) < -1
	return readable || strings.HasSuffix(rest, "()") || !looksGenerated(value)
}

// isTechnical recognises the name of an algorithm, an encoding or a type: SHA-256, argon2id, *uint16.
func isTechnical(value string) bool {
	value = strings.TrimLeft(value, "*&")
	letters := skip(value, 0, isLetter)
	rest := strings.TrimPrefix(value[letters:], "-")
	ending := strings.TrimLeft(rest, "0123456789")
	plainEnding := len(ending) <= 2 || !isAlphanumeric(ending[0]) || !has(ending, isDigit) && !looksRandom(ending)
	return ending != rest && plainEnding && technicalWords.has(value[:letters])
}

// isConstant recognises a number, a colour or a character in hexadecimal: 0x80090308, #d4edda.
func isConstant(value string) bool {
	for _, prefix := range [...]string{"0x", "-0x", "#", `\U`, `\u`} {
		if digits, ok := strings.CutPrefix(value, prefix); ok {
			return all(digits, isHexDigit)
		}
	}
	return false
}

// isID recognises the random ids of requests, messages and sessions, such as toolu_01AbC.
func isID(value string) bool {
	letters := skip(value, 0, isLetter)
	return isOneOf(byteAt(value, skip(value, letters, isDigit)), "_-") && idPrefixes.has(value[:letters])
}
