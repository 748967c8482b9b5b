package opencode_test

import (
	"testing"

	"mcp-recover/evidence/history/sourcetest"
	"mcp-recover/evidence/internal/readers/opencode"
)

func storyteller(t testing.TB, archive string) sourcetest.Client {
	return sourcetest.Client{
		New: opencode.New, Story: sourcetest.Load(t, "testdata/"+archive+".txtar"),
		ID: "ses_1a1a", OtherID: "ses_2b2b",
		Program: "opencode", Variable: "XDG_DATA_HOME", Folder: ".local/share",
	}
}

func TestSuite(t *testing.T) { sourcetest.Run(t, storyteller(t, "story")) }

func TestSuiteOnVersion2(t *testing.T) { sourcetest.Run(t, storyteller(t, "story-v2")) }

func TestSuiteOnTheOlderLayout(t *testing.T) { sourcetest.Run(t, storyteller(t, "story-storage")) }

// FuzzHistory uses the layout of JSON files, whose records are those of the database.
func FuzzHistory(f *testing.F) { sourcetest.Fuzz(f, storyteller(f, "story-storage")) }
