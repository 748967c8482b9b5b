package jsonl

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/valyala/fastjson"
)

// Value is a place in parsed JSON. Its zero value is absent, and every method
// gives a zero result for an absent value or one of another type. Strings are
// decoded in place, so a document belongs to one goroutine at a time.
type Value struct{ parsed *fastjson.Value }

// null is the one value that the parser returns for every null. Comparing with it decodes nothing.
var null = fastjson.MustParse("null")

// Exists reports whether the value is present and not null.
func (v Value) Exists() bool { return v.parsed != nil && v.parsed != null }

// IsNull reports whether the value is present, as null.
func (v Value) IsNull() bool { return v.parsed == null }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.parsed != nil && v.parsed.Type() == fastjson.TypeString }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.parsed.GetObject() != nil }

// Get follows object keys. Of duplicate keys the first wins.
func (v Value) Get(keys ...string) Value { return Value{v.parsed.Get(keys...)} }

// Len returns the number of an array's elements.
func (v Value) Len() int { return len(v.parsed.GetArray()) }

// Items yields an array's elements.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, item := range v.parsed.GetArray() {
			if !yield(Value{item}) {
				return
			}
		}
	}
}

// Fields yields an object's keys and values in order.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		more := true
		v.parsed.GetObject().Visit(func(key []byte, field *fastjson.Value) {
			more = more && yield(validText(key), Value{field})
		})
	}
}

// Word returns a string's decoded bytes, without a copy. It suits type names:
// `switch string(v.Word())` does not allocate.
func (v Value) Word() []byte { return v.parsed.GetStringBytes() }

// Is reports whether the value is this string.
func (v Value) Is(word string) bool { return v.IsString() && string(v.Word()) == word }

// Text returns a copy of a string that is valid UTF-8.
func (v Value) Text() string { return validText(v.Word()) }

func validText(decoded []byte) string {
	if utf8.Valid(decoded) {
		return string(decoded)
	}
	return strings.ToValidUTF8(string(decoded), "\uFFFD")
}

// Ends is Text, or for a string longer than limit bytes its first and last lines, about limit bytes in all.
func (v Value) Ends(limit int) string {
	whole := v.Word()
	if len(whole) <= limit {
		return validText(whole)
	}
	head := whole[:limit/2]
	for len(head) > 0 && !startsWord(whole[len(head)]) {
		head = head[:len(head)-1]
	}
	end := whole[len(whole)-limit/2:]
	_, tail, hasLine := bytes.Cut(end, []byte("\n"))
	if at := slices.IndexFunc(end, startsWord); !hasLine && at >= 0 {
		tail = bytes.TrimLeft(end[at:], " ")
	}
	return validText(head) + "\n…\n" + validText(tail)
}

// startsWord accepts white space, and the first byte of any other script's character, since some are written without spaces.
func startsWord(char byte) bool {
	return char == ' ' || char == '\n' || char >= utf8.RuneSelf && utf8.RuneStart(char)
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.parsed.GetBool() }

// Float returns a number.
func (v Value) Float() float64 { return v.parsed.GetFloat64() }

// Int returns a number without its fraction.
func (v Value) Int() int {
	if number := v.Float(); -1<<53 <= number && number <= 1<<53 {
		return int(number)
	}
	return 0
}

// Time returns an RFC 3339 string as a time.
func (v Value) Time() time.Time {
	var at time.Time
	if word := v.Word(); len(word) == 0 || at.UnmarshalText(word) != nil {
		return time.Time{}
	}
	return at
}

// Embedded parses JSON that was stored inside a string.
func (v Value) Embedded() Value {
	inner, _ := Parse(v.Word())
	return inner
}

// Raw writes the value as JSON again, which costs as much as parsing it. It is nil for an absent value.
func (v Value) Raw() []byte {
	if v.parsed == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	v.write(&out, func(text string) {
		_ = encoder.Encode(text) // a string always encodes
		out.Truncate(out.Len() - len("\n"))
	})
	return out.Bytes()
}

// write leaves no string to fastjson, which writes one that it has decoded with Go's escapes.
func (v Value) write(out *bytes.Buffer, writeString func(string)) {
	separator := ""
	next := func() {
		out.WriteString(separator)
		separator = ","
	}
	switch v.parsed.Type() {
	case fastjson.TypeString:
		writeString(v.Text())
	case fastjson.TypeArray:
		out.WriteByte('[')
		for item := range v.Items() {
			next()
			item.write(out, writeString)
		}
		out.WriteByte(']')
	case fastjson.TypeObject:
		out.WriteByte('{')
		for key, field := range v.Fields() {
			next()
			writeString(key)
			out.WriteByte(':')
			field.write(out, writeString)
		}
		out.WriteByte('}')
	default:
		out.Write(v.parsed.MarshalTo(out.AvailableBuffer()))
	}
}
