package codex_test

import (
	"testing"

	"mcp-recover/evidence/history/codex"
	"mcp-recover/evidence/history/sourcetest"
)

func storyteller(t testing.TB) sourcetest.Client {
	return sourcetest.Client{
		New: codex.New, Story: sourcetest.Load(t, "testdata/story.txtar"),
		ID: "1a1a1a1a-0000-4000-8000-000000000001", OtherID: "2b2b2b2b-0000-4000-8000-000000000002",
		Program: "codex", Variable: "CODEX_HOME", Folder: ".codex",
		Detaches: true,
	}
}

func TestSuite(t *testing.T) { sourcetest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { sourcetest.Fuzz(f, storyteller(f)) }
