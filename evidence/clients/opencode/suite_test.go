package opencode_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/opencode"
)

func storyteller(t testing.TB, archive string) clienttest.Client {
	return clienttest.Client{
		New: opencode.New, Story: clienttest.Load(t, "testdata/"+archive+".txtar"),
		ID: "ses_1a1a", OtherID: "ses_2b2b",
		Program: "opencode", Variable: "XDG_DATA_HOME", Folder: ".local/share",
	}
}

func TestSuite(t *testing.T) { clienttest.Run(t, storyteller(t, "story")) }

func TestSuiteOnVersion2(t *testing.T) { clienttest.Run(t, storyteller(t, "story-v2")) }

func TestSuiteOnTheOlderLayout(t *testing.T) { clienttest.Run(t, storyteller(t, "story-storage")) }

// FuzzHistory uses the layout of JSON files, whose records are those of the database.
func FuzzHistory(f *testing.F) { clienttest.Fuzz(f, storyteller(f, "story-storage")) }
