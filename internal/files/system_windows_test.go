package files

import (
	"errors"
	"os"
	"testing"
	"time"
)

func TestAWriteWaitsForAReader(t *testing.T) {
	tree, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	write := func(text string) error { return replace(tree, "plan.md", []byte(text), ReplaceOptions{NewMode: 0o644}) }
	want := func(text string) {
		t.Helper()
		got, err := tree.ReadFile("plan.md")
		entries, _ := os.ReadDir(tree.Name())
		if string(got) != text || len(entries) != 1 {
			t.Errorf("%q in %v, %v; want only %q", got, entries, err, text)
		}
	}
	if err := write("old"); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(tree.Name() + `\plan.md`)
	if err != nil {
		t.Fatal(err)
	}
	if err := write("new"); !errors.Is(err, errInUse) {
		t.Errorf("while the reader stays: %v", err)
	}
	want("old")
	time.AfterFunc(20*time.Millisecond, func() { _ = reader.Close() })
	if err := write("new"); err != nil {
		t.Errorf("once the reader leaves: %v", err)
	}
	want("new")
}
