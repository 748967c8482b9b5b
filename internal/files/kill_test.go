package files_test

import (
	"path/filepath"
	"testing"

	"mcp-recover/internal/files"
	"mcp-recover/internal/fixture"
)

func TestKillLeavesTheOldFileOrTheNew(t *testing.T) {
	fixture.KillWriter(t, func(path string, data []byte) error { return files.Write(filepath.Dir(path), path, data) })
}
