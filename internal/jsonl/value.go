package jsonl

import (
	"bytes"
	"iter"
	"strconv"
)

// Value is a place in indexed JSON. Its zero value is absent, and every method
// gives a zero result for an absent value or one of another type.
type Value struct {
	doc *document
	at  uint32
}

// Raw returns the value's JSON text.
func (v Value) Raw() []byte {
	if v.doc == nil {
		return nil
	}
	n := &v.doc.nodes[v.at]
	return v.doc.text[n.start:n.end]
}

func (v Value) opener() byte {
	if v.doc == nil {
		return 0
	}
	return v.doc.text[v.doc.nodes[v.at].start]
}

// Exists reports whether the value is present and not null.
func (v Value) Exists() bool { return v.doc != nil && v.opener() != 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.opener() == '"' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.opener() == '{' }

// Get follows object keys, compared as written. Of duplicate keys the first wins.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		if !v.IsObject() {
			return Value{}
		}
		nodes := v.doc.nodes
		tag := tagOf(key)
		at := v.at + 1
		end := nodes[v.at].next
		for at < end && (nodes[at].keyTag != tag || string(v.doc.key(&nodes[at])) != key) {
			at = nodes[at].next
		}
		if at == end {
			return Value{}
		}
		v.at = at
	}
	return v
}

// Items yields an array's elements.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.opener() != '[' {
			return
		}
		for at := v.at + 1; at < v.doc.nodes[v.at].next && yield(Value{v.doc, at}); {
			at = v.doc.nodes[at].next
		}
	}
}

// Fields yields an object's keys and values in order.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		for at := v.at + 1; at < v.doc.nodes[v.at].next; at = v.doc.nodes[at].next {
			if !yield(unescape(v.doc.key(&v.doc.nodes[at])), Value{v.doc, at}) {
				return
			}
		}
	}
}

// Word returns a string's content as written, escapes and all. It suits type
// names: `switch string(v.Word())` does not allocate.
func (v Value) Word() []byte {
	if !v.IsString() {
		return nil
	}
	raw := v.Raw()
	return raw[1 : len(raw)-1]
}

// Is reports whether the value is this string, written without escapes.
func (v Value) Is(word string) bool { return v.IsString() && string(v.Word()) == word }

// Text decodes a string into a copy that is valid UTF-8.
func (v Value) Text() string { return unescape(v.Word()) }

// Ends decodes a string, or if it is longer than limit bytes its first and
// last lines, about limit bytes in all.
func (v Value) Ends(limit int) string {
	raw := v.Word()
	if len(raw) <= limit {
		return unescape(raw)
	}
	head := limit / 2
	for head > 0 && raw[head] != ' ' && !isNewline(raw, head) {
		head--
	}
	from := len(raw) - limit/2
	_, tail, _ := bytes.Cut(raw[from:], []byte(" "))
	for at := from; at < len(raw); at++ {
		if isNewline(raw, at) {
			tail = raw[at+2:]
			break
		}
	}
	return unescape(raw[:head]) + "\n…\n" + unescape(tail)
}

// isNewline tells the escape \n at raw[at] from a backslash and an n, as in C:\\new.
func isNewline(raw []byte, at int) bool {
	return bytes.HasPrefix(raw[at:], []byte(`\n`)) && !isEscaped(raw, at)
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.opener() == 't' }

// Float returns a number.
func (v Value) Float() float64 {
	if first := v.opener(); first != '-' && (first < '0' || first > '9') {
		return 0
	}
	number, _ := strconv.ParseFloat(string(v.Raw()), 64)
	return number
}

// Int returns a number without its fraction.
func (v Value) Int() int {
	if raw := v.Raw(); len(raw) < 10 && skipDigits(raw, 0) == len(raw) {
		number := 0
		for _, digit := range raw {
			number = number*10 + int(digit-'0')
		}
		return number
	}
	if number := v.Float(); -1<<53 <= number && number <= 1<<53 {
		return int(number)
	}
	return 0
}

// Embedded parses JSON that was stored inside a string.
func (v Value) Embedded() Value {
	inner, _ := Parse([]byte(v.Text()))
	return inner
}

// Peek finds the first string under key in the start of a document that is too
// long to read whole. It does not know how deep the key lies.
func Peek(start []byte, key string) string {
	for rest := start; ; {
		var found bool
		_, rest, found = bytes.Cut(rest, []byte(`"`+key+`"`))
		if !found {
			return ""
		}
		colon := skipSpace(rest, 0)
		if colon == len(rest) || rest[colon] != ':' {
			continue
		}
		quote := skipSpace(rest, colon+1)
		if quote == len(rest) || rest[quote] != '"' {
			continue
		}
		if end := skipString(rest, quote+1); end >= 0 {
			return unescape(rest[quote+1 : end-1])
		}
		return ""
	}
}
