package render

import (
	"math"
	"unicode/utf8"
)

// bytesPerToken is the most bytes that a token of the budget pays for.
const bytesPerToken = 4

// cost is how much of a budget some JSON takes.
func cost(encoded []byte) int {
	return max(Tokens(encoded), (len(encoded)+bytesPerToken-1)/bytesPerToken)
}

func fits(encoded []byte, budget int) bool {
	return len(encoded) <= capacity(budget) && Tokens(encoded) <= budget
}

// capacity is the most bytes that a budget allows.
func capacity(budget int) int {
	const largest = math.MaxInt32 / 16 // so that multiples of it do not overflow
	return bytesPerToken * min(max(budget, 0), largest)
}

type runClass int

const (
	letters runClass = iota
	digits
	punctuation
	blanks
	wide
)

// Tokens estimates a model's token count by runs of like characters. Dividing
// bytes by four would be up to 45% too low on JSON full of ids and paths.
func Tokens(text []byte) int {
	total := 0
	for start := 0; start < len(text); {
		class := classOf(text[start])
		end := start + 1
		for end < len(text) && (!utf8.RuneStart(text[end]) || classOf(text[end]) == class && !startsWord(text[end-1], text[end])) {
			end++
		}
		total += runTokens(class, text[start:end])
		start = end
	}
	return total
}

func runTokens(class runClass, run []byte) int {
	switch class {
	case letters:
		return (len(run) + 7) / 8
	case blanks:
		return min(len(run)-1, 1)
	case wide:
		return utf8.RuneCount(run)
	default:
		return (len(run) + 2) / 3
	}
}

// classOf takes a character's first byte. Those of two bytes are accented letters and other alphabets, which form words.
func classOf(char byte) runClass {
	const leadOfThreeBytes = 0xE0
	switch {
	case char >= leadOfThreeBytes:
		return wide
	case isLower(char) || isUpper(char) || char >= utf8.RuneSelf:
		return letters
	case '0' <= char && char <= '9':
		return digits
	case char <= ' ':
		return blanks
	}
	return punctuation
}

func startsWord(previous, next byte) bool { return isLower(previous) && isUpper(next) }
func isLower(char byte) bool              { return 'a' <= char && char <= 'z' }
func isUpper(char byte) bool              { return 'A' <= char && char <= 'Z' }
