package recovery

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/trajectory"
)

var instructionFiles = []string{
	"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules", "GEMINI.md",
	".github/copilot-instructions.md", ".cursorrules", ".cursor/rules", ".windsurfrules",
}

// instructions lists the governing files, the nearest first.
func (c *checkout) instructions(t *thread) []string {
	folders := c.Folders()
	if t != nil && !t.moved && t.placement == trajectory.Inside && !slices.Contains(folders, t.Dir) {
		folders = append([]string{t.Dir}, folders...)
	}
	var found []string
	for _, folder := range folders {
		for _, name := range instructionFiles {
			if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().Type()&^fs.ModeDir == 0 {
				found = append(found, c.Rel(filepath.Join(folder, name)))
			}
		}
	}
	return found
}
