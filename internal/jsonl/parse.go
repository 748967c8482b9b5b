// Package jsonl is the fast path for transcripts. One pass over a line checks
// its structure and notes where each value lies; nothing is decoded until a
// reader asks for it.
package jsonl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
)

const (
	maxDepth  = 1000
	maxValues = 1 << 20 // per document, which bounds the index at 20 MB
)

// ErrSyntax is returned for text that is not one JSON value within the limits.
var ErrSyntax = errors.New("not valid JSON")

// node locates one value. Its children follow it, up to but not including next.
type node struct {
	keyStart   uint32 // inside the quotes
	keyTag     uint32
	start, end uint32
	next       uint32
}

const maxKey = 1<<16 - 1

// tagOf packs a key's length and its end bytes, so that a search seldom has to look at the text.
func tagOf[T string | []byte](key T) uint32 {
	if len(key) == 0 {
		return 0
	}
	return uint32(min(len(key), maxKey)) | uint32(key[0])<<16 | uint32(key[len(key)-1])<<24
}

func (d *document) key(n *node) []byte {
	if length := n.keyTag & maxKey; length < maxKey {
		return d.text[n.keyStart : n.keyStart+length]
	}
	return d.text[n.keyStart : skipString(d.text, int(n.keyStart))-1]
}

// document is text together with the index of its values.
type document struct {
	text  []byte
	nodes []node
	limit int
}

// Parse indexes one JSON value, which goes on referring to text. Inside
// strings it accepts what encoding/json would not: control characters and bad escapes.
func Parse(text []byte) (Value, error) {
	doc := &document{text: text}
	if len(text) >= 1<<32 || !doc.index(0, len(text)) {
		return Value{}, ErrSyntax
	}
	return Value{doc: doc}, nil
}

// index appends the nodes of the value in text[from:to], or none if it is malformed.
func (d *document) index(from, to int) bool {
	first := len(d.nodes)
	text := d.text[:to]
	d.limit = first + maxValues
	if end := d.value(text, skipSpace(text, from), 0, 0, 0); end < 0 || skipSpace(text, end) != to {
		d.nodes = d.nodes[:first]
		return false
	}
	return true
}

// value returns the offset after the value at text[at], or -1.
func (d *document) value(text []byte, at, keyStart, keyEnd, depth int) int {
	self := len(d.nodes)
	if at >= len(text) || self >= d.limit {
		return -1
	}
	d.nodes = append(d.nodes, node{keyStart: uint32(keyStart), keyTag: tagOf(text[keyStart:keyEnd]), start: uint32(at)})
	var end int
	switch text[at] {
	case '"':
		end = skipString(text, at+1)
	case '{':
		end = d.members(text, at+1, '}', depth+1)
	case '[':
		end = d.members(text, at+1, ']', depth+1)
	default:
		end = skipScalar(text, at)
	}
	d.nodes[self].end = uint32(end)
	d.nodes[self].next = uint32(len(d.nodes))
	return end
}

func (d *document) members(text []byte, at int, closer byte, depth int) int {
	at = skipSpace(text, at)
	if depth > maxDepth {
		return -1
	}
	if at < len(text) && text[at] == closer {
		return at + 1
	}
	for {
		var keyStart, keyEnd int
		if closer == '}' {
			if at >= len(text) || text[at] != '"' {
				return -1
			}
			keyStart = at + 1
			at = skipString(text, keyStart)
			if at < 0 {
				return -1
			}
			keyEnd = at - 1
			at = skipSpace(text, at)
			if at >= len(text) || text[at] != ':' {
				return -1
			}
			at = skipSpace(text, at+1)
		}
		at = d.value(text, at, keyStart, keyEnd, depth)
		if at < 0 {
			return -1
		}
		at = skipSpace(text, at)
		switch {
		case at >= len(text):
			return -1
		case text[at] == closer:
			return at + 1
		case text[at] != ',':
			return -1
		}
		at = skipSpace(text, at+1)
	}
}

func skipSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' && isSpace(text[at]) {
		at++
	}
	return at
}

func isSpace(char byte) bool { return char == ' ' || char == '\t' || char == '\r' || char == '\n' }

// skipString returns the offset after the closing quote, or -1. It leaps from
// quote to quote, which is where the package gets its speed.
func skipString(text []byte, at int) int {
	for {
		found := nearQuote(text[at:])
		if found < 0 {
			found = bytes.IndexByte(text[at:], '"')
			if found < 0 {
				return -1
			}
		}
		at += found
		slashes := 0
		for text[at-1-slashes] == '\\' {
			slashes++
		}
		at++
		if slashes%2 == 0 {
			return at
		}
	}
}

// nearQuote looks at 16 bytes as two words. Most strings end within them, where a call would cost more than the search.
func nearQuote(text []byte) int {
	const ones, quotes = 0x0101010101010101, 0x2222222222222222
	if len(text) < 16 {
		return -1
	}
	for at := 0; at < 16; at += 8 {
		word := binary.LittleEndian.Uint64(text[at:]) ^ quotes
		if zeros := (word - ones) &^ word & (ones << 7); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	return -1
}

func skipScalar(text []byte, at int) int {
	word := ""
	switch text[at] {
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
		word = "null"
	default:
		return skipNumber(text, at)
	}
	if end := at + len(word); end <= len(text) && string(text[at:end]) == word {
		return end
	}
	return -1
}

func skipNumber(text []byte, at int) int {
	if text[at] == '-' {
		at++
	}
	if at < len(text) && text[at] == '0' {
		at++
	} else {
		at = skipDigits(text, at)
	}
	if at >= 0 && at < len(text) && text[at] == '.' {
		at = skipDigits(text, at+1)
	}
	if at >= 0 && at < len(text) && text[at]|0x20 == 'e' {
		at++
		if at < len(text) && (text[at] == '+' || text[at] == '-') {
			at++
		}
		at = skipDigits(text, at)
	}
	return at
}

// skipDigits returns -1 unless there is at least one.
func skipDigits(text []byte, from int) int {
	at := from
	for at < len(text) && '0' <= text[at] && text[at] <= '9' {
		at++
	}
	if at == from {
		return -1
	}
	return at
}
