package render

import (
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

func TestEveryRemarkHasWords(t *testing.T) {
	for kind := range host.OtherCounters + 1 {
		if words := wordRemark(host.Remark{Kind: kind}); words == "" || strings.ContainsAny(words, "{}") {
			t.Errorf("kind %d: %q", kind, words)
		}
	}
}

func TestRemarksAreSortedAndMadeOnce(t *testing.T) {
	var remarks host.Remarks
	for range 2 {
		remarks.Skip("{count}.md", &fs.PathError{Op: "open", Path: "/far/away", Err: fs.ErrNotExist})
		remarks.Add(host.Remark{Kind: host.StreamStale, Count: 20})
		remarks.Add(host.Remark{Kind: host.EmptyFile, Path: "RECOVER.md"})
		remarks.Add(host.Remark{Kind: host.StreamEmpty})
	}
	var got schemas.Notes
	AddRemarks(&got, remarks)
	want := schemas.Notes{
		Skipped:  []string{"{count}.md: not found", "RECOVER.md: the file is empty"},
		Warnings: []string{"saved 20 days ago; confirm that it still applies", "the file is empty"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}
