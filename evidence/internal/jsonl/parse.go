// Package jsonl is the fast path for transcripts. One pass over a line checks
// its structure and notes where each value lies; nothing is decoded until a
// reader asks for it.
package jsonl

import (
	"bytes"
	"errors"
)

const (
	maxDepth  = 1000
	maxValues = 1 << 20 // per document, which bounds the index at 20 MB
)

// ErrSyntax is returned for text that is not one JSON value within the limits.
var ErrSyntax = errors.New("not valid JSON")

// node locates one value. Its children follow it, up to but not including next.
type node struct {
	keyStart, keyEnd uint32 // inside the quotes
	start, end       uint32
	next             uint32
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
	first, text := len(d.nodes), d.text[:to]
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
	d.nodes = append(d.nodes, node{keyStart: uint32(keyStart), keyEnd: uint32(keyEnd), start: uint32(at)})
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
	d.nodes[self].end, d.nodes[self].next = uint32(end), uint32(len(d.nodes))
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
		keyStart, keyEnd := 0, 0
		if closer == '}' {
			if at >= len(text) || text[at] != '"' {
				return -1
			}
			keyStart = at + 1
			if at = skipString(text, keyStart); at < 0 {
				return -1
			}
			keyEnd = at - 1
			if at = skipSpace(text, at); at >= len(text) || text[at] != ':' {
				return -1
			}
			at = skipSpace(text, at+1)
		}
		if at = d.value(text, at, keyStart, keyEnd, depth); at < 0 {
			return -1
		}
		switch at = skipSpace(text, at); {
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
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\t' || text[at] == '\r' || text[at] == '\n') {
		at++
	}
	return at
}

// skipString returns the offset after the closing quote, or -1. It leaps from
// quote to quote, which is where the package gets its speed.
func skipString(text []byte, at int) int {
	for {
		found := bytes.IndexByte(text[at:], '"')
		if found < 0 {
			return -1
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
		if at++; at < len(text) && (text[at] == '+' || text[at] == '-') {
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
