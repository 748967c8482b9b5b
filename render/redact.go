package render

import "mcp-recover/internal/redact"

// Redact replaces secrets in text and makes it valid UTF-8. Placeholders,
// variable references, hashes and paths are left alone.
func Redact(text string) string { return redact.Text(text) }
