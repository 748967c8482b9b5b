package redact

import "strings"

// commonFollowers lists, for each letter, those that often follow it in English and in code.
var commonFollowers = ['z' + 1]string{
	'a': "bcdfgiklmnprstuvwxy",
	'b': "aeilorsuy",
	'c': "acehiklorstuy",
	'd': "abdegilorsuy",
	'e': "abcdefgilmnpqrstvwxy",
	'f': "aefilortuy",
	'g': "aeghilnorsu",
	'h': "aeiortu",
	'i': "abcdefglmnoprstvxz",
	'j': "aeosu",
	'k': "aeins",
	'l': "adeilostuy",
	'm': "abdeilmopsuy",
	'n': "acdefgiklnopstuvy",
	'o': "abcdfgiklmnoprstuvwx",
	'p': "adehiloprstuy",
	'q': "lu",
	'r': "acdefgiklmnoprstuvy",
	's': "acehiklmopstuwy",
	't': "acehilmoprstuwxy",
	'u': "abcdefgilmnprst",
	'v': "aeio",
	'w': "aehinors",
	'x': "ceipt",
	'y': "eilmnopst",
	'z': "aeio",
}

// oddness scores each pair of neighbouring characters by how unlike a word it is.
// Names and paths come out below zero, and generated values well above it.
func oddness(text string) int {
	total := 0
	mixedCase := has(text, isLower)
	for i := 1; i < len(text); i++ {
		score := pairOddness(text[i-1], text[i])
		if mixedCase && isUpper(text[i]) {
			score = max(score, 0) // among small letters, capitals seldom spell a word
		}
		total += score
	}
	return total
}

func pairOddness(first, second byte) int {
	switch {
	case !isAlphanumeric(second) && isOneOf(second, "!#$%&*+;?@^~"):
		return 1
	case !isAlphanumeric(first) || !isAlphanumeric(second):
		return 0
	case isDigit(first) && isDigit(second):
		return 0
	case isDigit(first) || isDigit(second):
		return 1
	case isLower(first) && isUpper(second):
		return 1
	case isOneOf(fold(second), commonFollowers[fold(first)]):
		return -1
	}
	return 2
}

// looksRandom reports whether text reads more like noise than like words.
func looksRandom(text string) bool { return oddness(text)*8 > len(text) }

// looksGenerated is looksRandom for a value that little else speaks against.
func looksGenerated(text string) bool {
	const shortest = 10
	mixedCase := has(text, isLower) && has(text, isUpper)
	return len(text) >= shortest && mixedCase && oddness(text)*4 > len(text)
}

func isHex(text string) bool {
	text = strings.TrimPrefix(text, "0x")
	return all(text, isHexDigit) && has(text, isDigit) && has(text, isLetter)
}

func isUUID(text string) bool {
	hasDashes := len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-'
	return hasDashes && count(text, isHexDigit) == 32
}

// longestRun returns the longest stretch of letters and digits in text.
func longestRun(text string) string {
	longest := ""
	for start := 0; start < len(text); start++ {
		end := skip(text, start, isAlphanumeric)
		if end-start > len(longest) {
			longest = text[start:end]
		}
		start = end
	}
	return longest
}
