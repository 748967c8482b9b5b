package render

import (
	"reflect"
	"strings"
	"unicode/utf8"

	"mcp-recover/schemas"
)

// pieceSize is fixed, so that a cursor means the same under any budget. One piece fits the smallest.
const pieceSize = 400

// Pager fills one page of fragments. A text is redacted whole and then split,
// so no secret can straddle two pages.
type Pager struct {
	page         *schemas.Fragments
	skip, passed int
	budget       int
	tokens, size int
}

// NewPager starts a page at cursor. The page's other fields must be set already.
func NewPager(page *schemas.Fragments, cursor, budget int) *Pager {
	const cursorRoom = 20
	frame := JSON(page)
	return &Pager{page: page, skip: cursor, budget: budget - cursorRoom, tokens: Tokens(frame), size: len(frame)}
}

// Add reports whether the page has room for more.
func (p *Pager) Add(fragment schemas.Fragment) bool {
	text, joins := Redact(fragment.Text), false
	for text != "" && p.page.NextCursor == 0 {
		end := pieceEnd(text)
		fragment.Text, text = text[:end], text[end:]
		if p.passed++; p.passed > p.skip {
			p.addPiece(fragment, joins)
			joins = true
		}
	}
	return p.page.NextCursor == 0
}

func (p *Pager) addPiece(piece schemas.Fragment, joins bool) {
	encoded := compact(piece)
	if joins {
		encoded = compact(piece.Text)
	}
	p.tokens, p.size = p.tokens+Tokens(encoded)+1, p.size+len(encoded)+1
	switch list := p.page.Fragments; {
	case len(list) > 0 && (p.tokens > p.budget || p.size > 4*p.budget):
		p.page.NextCursor = p.passed - 1
	case joins:
		list[len(list)-1].Text += piece.Text
	default:
		p.page.Fragments = append(p.page.Fragments, piece)
	}
}

func pieceEnd(text string) int {
	if len(text) <= pieceSize {
		return len(text)
	}
	for _, separator := range []byte{'\n', ' '} {
		if end := strings.LastIndexByte(text[:pieceSize], separator); end >= pieceSize/2 {
			return end + 1
		}
	}
	end := pieceSize
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// Field returns what a result holds at a dotted name, as `truncated` gives it:
// each item of a list as JSON, or the one value. ok is false if no result has such a field.
func Field(result schemas.Result, name string) (items []string, ok bool) {
	value := reflect.ValueOf(result)
	for key := range strings.SplitSeq(name, ".") {
		if value.Kind() == reflect.Slice {
			break // a part of each item was cut, so the items are wanted whole
		}
		if value, ok = member(value, key); !ok {
			return nil, false
		}
	}
	values := []reflect.Value{value}
	if value.Kind() == reflect.Slice {
		values = nil
		for _, item := range value.Seq2() {
			values = append(values, item)
		}
	}
	for _, item := range values {
		if item.Kind() == reflect.String {
			items = append(items, item.String())
		} else if !item.IsZero() {
			items = append(items, string(compact(item.Interface())))
		}
	}
	return items, true
}

func member(parent reflect.Value, key string) (reflect.Value, bool) {
	if parent.Kind() == reflect.Pointer {
		if parent.IsNil() {
			parent = reflect.New(parent.Type().Elem())
		}
		parent = parent.Elem()
	}
	if parent.Kind() != reflect.Struct {
		return parent, false
	}
	for _, field := range reflect.VisibleFields(parent.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == key && key != "" {
			return parent.FieldByIndex(field.Index), true
		}
	}
	return parent, false
}
