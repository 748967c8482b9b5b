package qwencode_test

import (
	"testing"

	"mcp-recover/evidence/history/sourcetest"
	"mcp-recover/evidence/internal/readers/logtest"
	"mcp-recover/evidence/internal/readers/qwencode"
)

func storyteller(t testing.TB) sourcetest.Client {
	return sourcetest.Client{
		New: qwencode.New, Story: sourcetest.Load(t, "testdata/story.txtar"),
		ID: "1a1a1a1a-0000-4000-8000-000000000001", OtherID: "2b2b2b2b-0000-4000-8000-000000000002",
		Program: "qwen", Variable: "QWEN_HOME", Folder: ".qwen",
	}
}

func TestSuite(t *testing.T) { sourcetest.Run(t, storyteller(t)) }

func FuzzHistory(f *testing.F) { sourcetest.Fuzz(f, storyteller(f)) }

func BenchmarkRead(b *testing.B) { logtest.BenchmarkRead(b, storyteller(b), bulk) }

func BenchmarkFind(b *testing.B) { logtest.BenchmarkFind(b, storyteller(b)) }
