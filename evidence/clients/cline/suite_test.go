package cline_test

import (
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cline"
	"mcp-recover/evidence/history"
)

// open sets the clock ahead, so that a file which a test has just damaged is not waited for.
func open(home history.Home) history.Source {
	home.Env.Clock = func() time.Time { return time.Now().Add(time.Hour) }
	return cline.New(home)
}

func storyteller(t testing.TB, archive string) clienttest.Client {
	return clienttest.Client{New: open, Story: clienttest.Load(t, "testdata/"+archive+".txtar"), ID: "1a1a1a1a", OtherID: "2b2b2b2b"}
}

func sdkStoryteller(t testing.TB) clienttest.Client {
	client := storyteller(t, "story")
	client.Program = "cline"
	client.Variable = "CLINE_DIR"
	client.Folder = ".cline"
	client.Lacks = clienttest.Todos
	return client
}

func classicStoryteller(t testing.TB) clienttest.Client {
	client := storyteller(t, "story-classic")
	client.Program = "cline"
	client.Variable = "CLINE_DATA_DIR"
	client.Folder = ".cline/data"
	client.Lacks = clienttest.Tokens | clienttest.Resume
	client.Revises = true // a result comes with the next request
	client.Instead = map[string]string{
		"plan: Raise the threshold [in_progress], Test it [pending]": "plan: Raise the threshold [pending], Test it [pending]",
		"child edit: write frost.md (→# Frost)":                      "",
		"child succeeded": "",
	}
	return client
}

func rooStoryteller(t testing.TB) clienttest.Client {
	client := storyteller(t, "story-roo")
	client.Lacks = clienttest.Tokens | clienttest.Resume
	return client
}

func TestSuiteOnTheSDKStore(t *testing.T) {
	t.Parallel()
	clienttest.Run(t, sdkStoryteller(t))
}

func TestSuiteOnTheClassicStore(t *testing.T) {
	t.Parallel()
	clienttest.Run(t, classicStoryteller(t))
}

func TestSuiteOnRooCode(t *testing.T) {
	t.Parallel()
	clienttest.Run(t, rooStoryteller(t))
}

func FuzzSDKStore(f *testing.F) { clienttest.Fuzz(f, sdkStoryteller(f)) }

func FuzzClassicStore(f *testing.F) { clienttest.Fuzz(f, classicStoryteller(f)) }

func FuzzRooCode(f *testing.F) { clienttest.Fuzz(f, rooStoryteller(f)) }
