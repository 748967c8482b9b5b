package cline_test

import (
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/history/sourcetest"
	"mcp-recover/evidence/internal/readers/cline"
)

// open sets the clock ahead, so that a file which a test has just damaged is not waited for.
func open(home history.Home) history.Source {
	home.Env.Clock = func() time.Time { return time.Now().Add(time.Hour) }
	return cline.New(home)
}

func storyteller(t testing.TB, archive string) sourcetest.Client {
	return sourcetest.Client{New: open, Story: sourcetest.Load(t, "testdata/"+archive+".txtar"), ID: "1a1a1a1a", OtherID: "2b2b2b2b"}
}

func sdkStoryteller(t testing.TB) sourcetest.Client {
	client := storyteller(t, "story")
	client.Program = "cline"
	client.Variable = "CLINE_DIR"
	client.Folder = ".cline"
	client.Lacks = sourcetest.Todos
	return client
}

func classicStoryteller(t testing.TB) sourcetest.Client {
	client := storyteller(t, "story-classic")
	client.Program = "cline"
	client.Variable = "CLINE_DATA_DIR"
	client.Folder = ".cline/data"
	client.Lacks = sourcetest.Tokens
	client.Revises = true // a result comes with the next request
	client.Instead = map[string]string{
		"plan: Raise the threshold [in_progress], Test it [pending]": "plan: Raise the threshold [pending], Test it [pending]",
		"child edit: write frost.md (→# Frost)":                      "",
		"child succeeded": "",
	}
	return client
}

func rooStoryteller(t testing.TB) sourcetest.Client {
	client := storyteller(t, "story-roo")
	client.Lacks = sourcetest.Tokens | sourcetest.Resume
	return client
}

func TestSuiteOnTheSDKStore(t *testing.T) {
	t.Parallel()
	sourcetest.Run(t, sdkStoryteller(t))
}

func TestSuiteOnTheClassicStore(t *testing.T) {
	t.Parallel()
	sourcetest.Run(t, classicStoryteller(t))
}

func TestSuiteOnRooCode(t *testing.T) {
	t.Parallel()
	sourcetest.Run(t, rooStoryteller(t))
}

func FuzzSDKStore(f *testing.F) { sourcetest.Fuzz(f, sdkStoryteller(f)) }

func FuzzClassicStore(f *testing.F) { sourcetest.Fuzz(f, classicStoryteller(f)) }

func FuzzRooCode(f *testing.F) { sourcetest.Fuzz(f, rooStoryteller(f)) }
