package render

import (
	"reflect"
	"strings"

	"mcp-recover/schemas"
)

// Field returns what a result holds at a dotted name, as `truncated` gives it:
// each item of a list as JSON, or the one value. ok is false if no result has such a field.
func Field(result schemas.Result, name string) (items []string, ok bool) {
	value := reflect.ValueOf(result)
	for key := range strings.SplitSeq(name, ".") {
		if value.Kind() == reflect.Slice {
			break // a part of each item was cut, so the items are wanted whole
		}
		value, ok = member(value, key)
		if !ok {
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
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == key && key != "" && key != "-" {
			return parent.FieldByIndex(field.Index), true
		}
	}
	return parent, false
}
