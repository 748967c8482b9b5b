package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// DecodeJSON reads text into value. Its errors name the line or the key at
// fault, and never quote the content.
func DecodeJSON(text string, value any) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the file is empty")
	}
	err := json.Unmarshal([]byte(text), value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not valid JSON at line %d (%w)", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(wrongType.Value, " ")
		if wrongType.Field == "" {
			return fmt.Errorf("it holds a JSON %s, not an object", kind)
		}
		return fmt.Errorf("%s holds an unexpected %s", wrongType.Field, kind)
	}
	return err
}

// maxBrackets keeps a text that encoding/json has not checked from exhausting hujson's stack.
const maxBrackets = 100_000

// ParseJSONC reads JSON that may have comments and trailing commas, as settings files do. It keeps every byte.
func ParseJSONC(content []byte) (hujson.Value, error) {
	if bytes.Count(content, []byte("["))+bytes.Count(content, []byte("{")) > maxBrackets && !json.Valid(content) {
		return hujson.Value{}, errors.New("too large to be read with comments")
	}
	// hujson wants a line break after a comment on the last line.
	value, err := hujson.Parse(slices.Concat(content, []byte("\n")))
	value.AfterExtra = bytes.TrimSuffix(value.AfterExtra, []byte("\n"))
	return value, err
}
