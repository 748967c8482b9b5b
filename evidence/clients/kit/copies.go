package kit

import (
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// Copies returns the Copies of a Result that holds a whole file before its edit, after it, or both.
// A value that is no string is left out.
func Copies(path, before, after jsonl.Value) func() []history.Copy {
	if !before.IsString() && !after.IsString() {
		return nil
	}
	return func() []history.Copy {
		var copies []history.Copy
		if before.IsString() {
			copies = append(copies, history.Copy{Path: path.Text(), Before: true, Text: before.Text})
		}
		if after.IsString() {
			copies = append(copies, history.Copy{Path: path.Text(), Text: after.Text})
		}
		return copies
	}
}
