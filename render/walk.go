package render

import (
	"reflect"
	"strings"
	"sync"

	"mcp-recover/schemas"
)

// A field is a settable string or list somewhere in a result.
type field struct {
	value reflect.Value
	*place
}

// A place describes a field, and is shared by all results of a type.
type place struct {
	index   int    // in its struct
	key     string // in JSON
	name    string // its dotted JSON path
	whole   bool   // an identifier, which is shortened last
	members func() []*place
}

// roots holds the place of each type of result, so that tags are read once rather than in every round.
var roots sync.Map

func rootField[T any](result T) field {
	value := reflect.ValueOf(result)
	root, ok := roots.Load(value.Type())
	if !ok {
		root, _ = roots.LoadOrStore(value.Type(), withMembers(&place{}, value.Type()))
	}
	return field{value, root.(*place)}
}

// withMembers lets a place describe, when first asked, the fields of the struct that it holds.
func withMembers(parent *place, holds reflect.Type) *place {
	for holds.Kind() == reflect.Pointer || holds.Kind() == reflect.Slice {
		holds = holds.Elem()
	}
	parent.members = sync.OnceValue(func() (members []*place) {
		for member := range holds.Fields() {
			key := keyOf(member)
			members = append(members, withMembers(&place{
				index: member.Index[0],
				key:   key,
				name:  strings.Trim(parent.name+"."+key, "."),
				whole: parent.whole || member.Tag.Get("fit") == "whole",
			}, member.Type))
		}
		return members
	})
	return parent
}

// walk visits every free-text string, and every list before its items, until visit
// returns false. Named string types are enums, and are left alone.
func walk(at field, visit func(field) bool) bool {
	switch at.value.Kind() {
	case reflect.Pointer:
		return at.value.IsNil() || walk(field{at.value.Elem(), at.place}, visit)
	case reflect.Struct:
		for _, member := range at.members() {
			if !walk(field{at.value.Field(member.index), member}, visit) {
				return false
			}
		}
	case reflect.Slice:
		if !visit(at) {
			return false
		}
		for i := range at.value.Len() {
			if !walk(field{at.value.Index(i), at.place}, visit) {
				return false
			}
		}
	case reflect.String:
		return at.value.Type() != reflect.TypeFor[string]() || visit(at)
	default:
	}
	return true
}

func (f field) isList() bool { return f.value.Kind() == reflect.Slice }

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
			items = append(items, string(compact(item.Interface())))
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
