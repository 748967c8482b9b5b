package notes

import (
	"strings"
	"testing"

	"mcp-recover/internal/files"
)

func TestRead(t *testing.T) {
	root := t.TempDir()
	if err := files.Write(root, "a.md", []byte("# Tides\n## Phase 12\nlate\n## Phase 1: Fetch\n```\n# no\n```\n### Deep\nx\n## End\n")); err != nil {
		t.Fatal(err)
	}
	for selector, want := range map[Selector]string{
		{Heading: "phase 1"}:          "## Phase 1: Fetch\n```\n# no\n```\n### Deep\nx",
		{Heading: "## End"}:           "## End",
		{Lines: "2-3"}:                "## Phase 12\nlate",
		{Lines: "9-"}:                 "x\n## End",
		{Lines: "11"}:                 "lines: the file has only 10",
		{Lines: "3-2"}:                `lines: want a range such as 12-40, got "3-2"`,
		{Heading: "no"}:               `heading: "no" not found; the file has: Tides; Phase 12; Phase 1: Fetch; Deep; End`,
		{Heading: "End", Lines: "1-"}: "heading: give a heading or lines, not both",
	} {
		part, err := ReadPart(root, "a.md", selector)
		if err != nil {
			part.Text = err.Error()
		}
		if part.Text != want {
			t.Errorf("%+v: %q", selector, part.Text)
		}
	}
	if _, err := ReadPart(root, "../a.md", Selector{}); err == nil || !strings.Contains(err.Error(), "outside") {
		t.Error(err)
	}
}
