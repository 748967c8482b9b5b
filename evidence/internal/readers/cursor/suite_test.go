package cursor_test

import (
	"testing"

	"mcp-recover/evidence/history/sourcetest"
	"mcp-recover/evidence/internal/readers/cursor"
)

func storyteller(t testing.TB, store string) sourcetest.Client {
	return sourcetest.Client{
		New: cursor.New, Story: sourcetest.Load(t, "testdata/story-"+store+".txtar"),
		ID: "1a1a1a1a", OtherID: "2b2b2b2b",
	}
}

func TestSuiteOfTheEditor(t *testing.T) {
	c := storyteller(t, "editor")
	c.Variable = "XDG_CONFIG_HOME"
	c.Folder = ".config"
	c.Lacks = sourcetest.Resume
	c.Revises = true
	sourcetest.Run(t, c)
}

func TestSuiteOfTheCLI(t *testing.T) {
	c := storyteller(t, "cli")
	c.Program = "cursor-agent"
	c.Variable = "CURSOR_CONFIG_DIR"
	c.Folder = ".cursor"
	c.Lacks = sourcetest.Times
	sourcetest.Run(t, c)
}

func transcriptTeller(t testing.TB) sourcetest.Client {
	c := storyteller(t, "transcript")
	c.Program = "cursor-agent"
	c.Variable = "CURSOR_DATA_DIR"
	c.Folder = ".cursor"
	c.Lacks = sourcetest.Times | sourcetest.Results | sourcetest.Compactions | sourcetest.Tokens | sourcetest.Resume
	return c
}

func TestSuiteOfTranscripts(t *testing.T) { sourcetest.Run(t, transcriptTeller(t)) }

func FuzzHistory(f *testing.F) { sourcetest.Fuzz(f, transcriptTeller(f)) }
