package kimicode_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kimicode"
)

const id = "1a1a1a1a-0000-4000-8000-000000000001"

func storyteller(t testing.TB) clienttest.Client {
	return clienttest.Client{
		New: kimicode.New, Story: clienttest.Load(t, "testdata/story.txtar"),
		ID: id, OtherID: "2b2b2b2b-0000-4000-8000-000000000002",
		Program: "kimi-code", Variable: "KIMI_CODE_HOME", Folder: ".kimi-code",
	}
}

func TestSuite(t *testing.T) { clienttest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { clienttest.Fuzz(f, storyteller(f)) }
