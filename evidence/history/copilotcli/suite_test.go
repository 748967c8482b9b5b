package copilotcli_test

import (
	"testing"

	"mcp-recover/evidence/history/copilotcli"
	"mcp-recover/evidence/history/sourcetest"
)

func storyteller(t testing.TB) sourcetest.Client {
	return sourcetest.Client{
		New: copilotcli.New, Story: sourcetest.Load(t, "testdata/story.txtar"),
		ID: "1a1a1a1a-0000-4000-8000-000000000001", OtherID: "2b2b2b2b-0000-4000-8000-000000000002",
		Program: "copilot", Variable: "COPILOT_HOME", Folder: ".copilot",
	}
}

func TestSuite(t *testing.T) { sourcetest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { sourcetest.Fuzz(f, storyteller(f)) }
