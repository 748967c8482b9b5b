package vscode_test

import (
	"testing"

	"mcp-recover/evidence/history/sourcetest"
	"mcp-recover/evidence/internal/readers/vscode"
)

func storyteller(t testing.TB) sourcetest.Client {
	return sourcetest.Client{
		New: vscode.New, Story: sourcetest.Load(t, "testdata/story.txtar"),
		ID: "1a1a1a1a", OtherID: "2b2b2b2b",
		Variable: "XDG_CONFIG_HOME", Folder: ".config",
		Lacks: sourcetest.Resume, Revises: true,
	}
}

func TestSuite(t *testing.T) { sourcetest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { sourcetest.Fuzz(f, storyteller(f)) }
