package jsonl

// Arena parses values that are kept together for a short while, such as the
// parts of one reply, and reuses their memory afterwards. Its zero value is ready.
type Arena struct {
	parsers []*Parser
	used    int
}

// Parse reads one JSON value, which is valid until Reset.
func (a *Arena) Parse(text []byte) (Value, error) {
	const mostParsers, longestText = 64, 64 << 10 // a parser keeps all that it has grown to
	if a.used == mostParsers || len(text) > longestText {
		return Parse(text)
	}
	if a.used == len(a.parsers) {
		a.parsers = append(a.parsers, new(Parser))
	}
	a.used++
	return a.parsers[a.used-1].Parse(text)
}

// Reset ends the life of every value so far.
func (a *Arena) Reset() { a.used = 0 }
