// Package opencode reads OpenCode's history.
package opencode

import (
	"mcp-recover/evidence/history"
	reader "mcp-recover/evidence/internal/readers/opencode"
)

// New returns the source for one home folder.
func New(home history.Home) history.Source { return reader.New(home) }
