package render

import (
	"iter"
	"reflect"
	"slices"
	"strings"

	"mcp-recover/schemas"
)

// A field is a settable string or list somewhere in a result.
type field struct {
	reflect.Value
	name string // its dotted JSON path
	kind fieldKind
}

type fieldKind int

const (
	textField       fieldKind = iota
	identifierField           // a string under the tag fit:"whole"
	listField
)

// fieldsOf yields every string that is neither empty nor an enum, and every list before its items.
func fieldsOf(result schemas.Result) iter.Seq[field] {
	return func(yield func(field) bool) { walk(field{Value: reflect.ValueOf(result)}, yield) }
}

func walk(at field, yield func(field) bool) bool {
	goesOn := true
	switch at.Kind() {
	case reflect.Pointer:
		return walk(field{at.Elem(), at.name, at.kind}, yield)
	case reflect.String:
		return at.Type() != reflect.TypeFor[string]() || yield(at)
	case reflect.Slice:
		goesOn = yield(field{at.Value, at.name, listField})
		for i := 0; goesOn && i < at.Len(); i++ {
			goesOn = walk(field{at.Index(i), at.name, at.kind}, yield)
		}
	case reflect.Struct:
		for i := 0; goesOn && i < at.NumField(); i++ {
			goesOn = at.Field(i).IsZero() || walk(at.member(i), yield)
		}
	default:
	}
	return goesOn
}

func (f field) member(index int) field {
	declared := f.Type().Field(index)
	member := field{f.Field(index), strings.Trim(f.name+"."+keyOf(declared), "."), f.kind}
	if declared.Tag.Get("fit") == "whole" {
		member.kind = identifierField
	}
	return member
}

// quotesThread reports whether a field can hold what a thread chose to write. The other identifiers are the clients' and the machine's.
func (f field) quotesThread() bool {
	key := f.name[strings.LastIndexByte(f.name, '.')+1:]
	return f.kind == textField || f.kind == identifierField && slices.Contains([]string{"title", "branch", "path", "files", "other_changes", "edits_are_in"}, key)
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
	if value.Kind() != reflect.Slice {
		value = reflect.Append(reflect.Zero(reflect.SliceOf(value.Type())), value)
	}
	for _, item := range value.Seq2() {
		if item.Kind() == reflect.String {
			items = append(items, item.String())
		} else if !item.IsZero() {
			items = append(items, string(compactJSON(item.Interface())))
		}
	}
	return items, true
}

func member(parent reflect.Value, key string) (reflect.Value, bool) {
	if parent.Kind() == reflect.Pointer && parent.IsNil() {
		parent = reflect.New(parent.Type().Elem())
	}
	if parent = reflect.Indirect(parent); parent.Kind() == reflect.Struct && key != "" {
		for _, field := range reflect.VisibleFields(parent.Type()) {
			if keyOf(field) == key {
				return parent.FieldByIndex(field.Index), true
			}
		}
	}
	return parent, false
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}
