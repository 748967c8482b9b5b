package claudecode_test

import (
	"testing"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/clients/clienttest"
)

func storyteller(t testing.TB) clienttest.Client {
	return clienttest.Client{
		New: claudecode.New, Story: clienttest.Load(t, "testdata/story.txtar"),
		ID: "1a1a1a1a-0000-4000-8000-000000000001", OtherID: "2b2b2b2b-0000-4000-8000-000000000002",
		Program: "claude", Variable: "CLAUDE_CONFIG_DIR", Folder: ".claude",
	}
}

func TestSuite(t *testing.T) { clienttest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { clienttest.Fuzz(f, storyteller(f)) }
