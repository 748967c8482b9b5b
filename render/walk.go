package render

import (
	"reflect"
	"strings"
)

// A field is a settable string or list somewhere in a result.
type field struct {
	value reflect.Value
	name  string // its dotted JSON path
	whole bool
}

// walk visits every list and every free-text string. Named string types are
// enums, and are left alone.
func walk(at field, visit func(field)) {
	switch at.value.Kind() {
	case reflect.Pointer:
		if !at.value.IsNil() {
			walk(field{at.value.Elem(), at.name, at.whole}, visit)
		}
	case reflect.Struct:
		for member, value := range at.value.Fields() {
			if member.IsExported() {
				key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
				name := strings.Trim(at.name+"."+key, ".")
				walk(field{value, name, at.whole || member.Tag.Get("fit") == "whole"}, visit)
			}
		}
	case reflect.Slice:
		visit(at)
		for i := range at.value.Len() {
			walk(field{at.value.Index(i), at.name, at.whole}, visit)
		}
	case reflect.String:
		if at.value.Type() == reflect.TypeFor[string]() {
			visit(at)
		}
	default:
	}
}
