package vscode_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/vscode"
)

func storyteller(t testing.TB) clienttest.Client {
	return clienttest.Client{
		New: vscode.New, Story: clienttest.Load(t, "testdata/story.txtar"),
		ID: "1a1a1a1a", OtherID: "2b2b2b2b",
		Variable: "XDG_CONFIG_HOME", Folder: ".config",
		Lacks: clienttest.Resume, Revises: true,
	}
}

func TestSuite(t *testing.T) { clienttest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { clienttest.Fuzz(f, storyteller(f)) }
