package jsonl

import "math/bits"

// Arena parses values that are kept together for a short while, such as the
// parts of one reply, and reuses their memory afterwards. Its zero value is ready.
type Arena struct {
	// A parser keeps all that it has grown to, so each is only given texts of about one size.
	bySize [largestClass + 1]struct {
		parsers []*Parser
		used    int
	}
}

// Sizes go by powers of four. The largest class takes every text from 32 KB up.
const largestClass = 8

// Parse reads one JSON value, which is valid until Reset.
func (a *Arena) Parse(text []byte) (Value, error) {
	size := min(bits.Len(uint(len(text)))/2, largestClass)
	class := &a.bySize[size]
	mostParsers := 2 * chunkSize >> (2 * size) // as many of the class's shortest texts as fill a chunk
	if class.used == mostParsers {
		return Parse(text)
	}
	if class.used == len(class.parsers) {
		class.parsers = append(class.parsers, new(Parser))
	}
	class.used++
	return class.parsers[class.used-1].Parse(text)
}

// Reset ends the life of every value so far.
func (a *Arena) Reset() {
	for i := range a.bySize {
		a.bySize[i].used = 0
	}
}
