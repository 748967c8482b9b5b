// Package verdict holds the type that trajectory.Check embeds. Its import path
// is part of that released type, so it stays here; judging is done elsewhere.
package verdict

import "mcp-recover/schemas"

// Verdict is a check's outcome, with the lines or the reason behind it.
type Verdict struct {
	Outcome schemas.Outcome
	Lines   []string
	Note    string
}
