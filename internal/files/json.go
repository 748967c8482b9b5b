package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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
