package jsonl

import "math/bits"

// Arena parses values that are kept together for a short while, such as the
// parts of one reply, and reuses their memory afterwards. Its zero value is ready.
type Arena struct {
	// A parser keeps all that it has grown to, so each is only given texts of about one size.
	bySize [largestReused/2 + 1]struct {
		parsers []*Parser
		used    int
	}
}

// largestReused is the number of bits in the length of the longest text whose memory is reused.
const largestReused = 21

// Parse reads one JSON value, which is valid until Reset.
func (a *Arena) Parse(text []byte) (Value, error) {
	size := bits.Len(uint(len(text)))
	if size > largestReused {
		return Parse(text)
	}
	class := &a.bySize[size/2]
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
