package render

import (
	"mcp-recover/internal/redact"
	"mcp-recover/schemas"
)

// Redact replaces secrets in text and makes it valid UTF-8. Placeholders,
// variable references, hashes and paths are left alone.
func Redact(text string) string { return redact.Text(text) }

// Withhold takes out of a finished result the values that are known for
// secrets, and keeps the result within its budget.
func Withhold(result schemas.Result, secrets *redact.Secrets, budget int) {
	changed := false
	walk(rootField(result), func(f field) bool {
		if !f.isList() && !f.whole {
			safe := secrets.Withhold(f.value.String())
			changed = changed || safe != f.value.String()
			f.value.SetString(safe)
		}
		return true
	})
	if changed { // the marker is longer than the shortest secrets
		Fit(result, budget)
	}
}
