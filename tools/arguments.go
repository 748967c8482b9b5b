package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// decodeArguments takes null for an absent argument, as models often send it.
func decodeArguments[A any](raw json.RawMessage) (A, error) {
	var args A
	if len(raw) == 0 {
		return args, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(normalise(raw)))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&args)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		return args, fmt.Errorf("argument %s: want %s, got %s", name, typeInWords(wrongType.Type), wrongType.Value)
	}
	if err != nil {
		return args, fmt.Errorf("%.200s; the arguments are %s", strings.TrimPrefix(err.Error(), "json: "), argumentNames(reflect.TypeFor[A]()))
	}
	return args, nil
}

// normalise drops the argument that Gemini CLI adds to every tool for its own
// use, and writes 2000.0, which JSON Schema counts as an integer, as 2000.
func normalise(raw json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return raw
	}
	delete(members, "wait_for_previous")
	for name, value := range members {
		if number, err := strconv.ParseFloat(string(value), 64); err == nil {
			members[name] = strconv.AppendFloat(nil, number, 'f', -1, 64)
		}
	}
	normal, _ := json.Marshal(members) // they have just been read as JSON
	return normal
}

// commonArguments picks the arguments of every tool out of a call's, which decodeArguments has accepted.
func commonArguments(raw json.RawMessage) schemas.Common {
	var common schemas.Common
	_ = json.Unmarshal(raw, &common)
	return common
}

func typeInWords(wanted reflect.Type) string {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	if enum, ok := reflect.Zero(wanted).Interface().(schemas.Enum); ok {
		return "one of " + strings.Join(enum.Values(), ", ")
	}
	switch wanted.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list, each item " + typeInWords(wanted.Elem())
	case reflect.Struct:
		return "an object with " + argumentNames(wanted)
	default:
		return "a string"
	}
}

func argumentNames(arguments reflect.Type) string {
	var names []string
	for _, member := range reflect.VisibleFields(arguments) {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// checkEnums refuses any value, at any depth of the arguments, that its enum does not list.
func checkEnums(value reflect.Value, name string) error {
	switch value.Kind() {
	case reflect.Struct:
		for member, field := range value.Fields() {
			key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			if err := checkEnums(field, key); err != nil {
				return err
			}
		}
	case reflect.Pointer:
		return checkEnums(value.Elem(), name)
	case reflect.Slice:
		for i := range value.Len() {
			if err := checkEnums(value.Index(i), name); err != nil {
				return err
			}
		}
	case reflect.String:
		enum, ok := value.Interface().(schemas.Enum)
		if ok && value.Len() > 0 && !slices.Contains(enum.Values(), value.String()) {
			return fmt.Errorf("%s: %.60q is not one of %s", name, value.String(), strings.Join(enum.Values(), ", "))
		}
	default:
	}
	return nil
}

// checkSessionID refuses an id that could name a path.
func checkSessionID(id string) error {
	if id != "" && !history.ValidID(id) {
		return fmt.Errorf("session_id: %.60q may hold only letters, digits, - and _, at most 128", id)
	}
	return nil
}

// checkSessionName also accepts a title, which is only ever compared.
func checkSessionName(name string) error {
	const maxTitle = 200
	isPath := strings.HasPrefix(name, "/") || strings.Contains(name, "../") || strings.Contains(name, `..\`)
	if isPath || utf8.RuneCountInString(name) > maxTitle || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("session_id: %.60q is neither an id nor a title of at most %d characters", name, maxTitle)
	}
	return nil
}
