package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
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

// anchors checks the arguments that say which thread is meant.
func (c *call) anchors(args schemas.RecoverArgs) (anchors recovery.Anchors, err error) {
	anchors = recovery.Anchors{SessionID: args.SessionID, Client: args.Client, Query: strings.TrimSpace(args.Query)}
	if err := checkSessionName(args.SessionID); err != nil {
		return anchors, err
	}
	if length := utf8.RuneCountInString(args.Query); length > 1000 {
		return anchors, fmt.Errorf("query: at most 1,000 characters, got %d", length)
	}
	if args.Transcript != "" {
		anchors.Transcript = c.Env.Absolute(args.Transcript)
		if info, err := os.Stat(anchors.Transcript); err != nil || !info.Mode().IsRegular() {
			return anchors, fmt.Errorf("transcript: %.300s is not a file", args.Transcript)
		}
	}
	anchors.Since, err = parseSince(args.Since, c.Env.Now())
	return anchors, err
}

var timeUnits = map[string]time.Duration{
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hour": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour, "w": 7 * 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, nil
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	span := strings.TrimSuffix(strings.ToLower(text), " ago")
	unit := strings.TrimLeft(span, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(span, unit), 10, 13)
	if length, known := timeUnits[strings.TrimSuffix(strings.TrimSpace(unit), "s")]; known && err == nil {
		return now.Add(-time.Duration(count) * length), nil
	}
	return time.Time{}, fmt.Errorf("since: %.60q is not a span (30m, 2h, 3d, 1w), today, yesterday, a date (2026-01-31) or an RFC 3339 time", text)
}
