package cursor_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cursor"
)

func storyteller(t testing.TB, store string) clienttest.Client {
	return clienttest.Client{
		New: cursor.New, Story: clienttest.Load(t, "testdata/story-"+store+".txtar"),
		ID: "1a1a1a1a", OtherID: "2b2b2b2b",
	}
}

func TestSuiteOfTheEditor(t *testing.T) {
	c := storyteller(t, "editor")
	c.Variable = "XDG_CONFIG_HOME"
	c.Folder = ".config"
	c.Lacks = clienttest.Resume
	c.Revises = true
	clienttest.Run(t, c)
}

func TestSuiteOfTheCLI(t *testing.T) {
	c := storyteller(t, "cli")
	c.Program = "cursor-agent"
	c.Variable = "CURSOR_CONFIG_DIR"
	c.Folder = ".cursor"
	c.Lacks = clienttest.Times
	clienttest.Run(t, c)
}

func transcriptTeller(t testing.TB) clienttest.Client {
	c := storyteller(t, "transcript")
	c.Program = "cursor-agent"
	c.Variable = "CURSOR_DATA_DIR"
	c.Folder = ".cursor"
	c.Lacks = clienttest.Times | clienttest.Results | clienttest.Compactions | clienttest.Tokens | clienttest.Resume
	return c
}

func TestSuiteOfTranscripts(t *testing.T) { clienttest.Run(t, transcriptTeller(t)) }

func FuzzHistory(f *testing.F) { clienttest.Fuzz(f, transcriptTeller(f)) }
