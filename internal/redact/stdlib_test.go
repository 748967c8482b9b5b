package redact

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var wholeLibrary = flag.Bool("whole-library", false, "measure on all of the standard library, and log each changed line")

// librarySources returns one in every so many Go files of the standard library and its commands.
func librarySources(t testing.TB, every int) []string {
	t.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Skip("the standard library was not found:", err)
	}
	var paths []string
	seen := 0
	err = filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), "src")+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, ".go") {
			if seen%every == 0 {
				paths = append(paths, path)
			}
			seen++
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Skip("the standard library's source was not found:", err)
	}
	return paths
}

func readSource(t testing.TB, path string) string {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ToValidUTF8(string(source), "\uFFFD")
}

// The library's tests hold real keys, certificates and passwords, so not every changed line is a false alarm.
func TestShareOfStandardLibraryUnchanged(t *testing.T) {
	every := 10
	if *wholeLibrary {
		every = 1
	}
	var code, tests lineCount
	for _, path := range librarySources(t, every) {
		counted := &code
		if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
			counted = &tests
		}
		source := readSource(t, path)
		before := strings.Split(source, "\n")
		after := strings.Split(Lines(source), "\n")
		if len(after) != len(before) {
			t.Fatalf("%s: %d lines became %d", path, len(before), len(after))
		}
		counted.total += len(before)
		for i, line := range before {
			if after[i] == line {
				counted.unchanged++
			} else if *wholeLibrary {
				t.Logf("%s:%d: %.160s => %.160s", path, i+1, strings.TrimSpace(line), strings.TrimSpace(after[i]))
			}
		}
	}
	code.check(t, "code", 99.99)
	tests.check(t, "tests", 99)
	lineCount{code.unchanged + tests.unchanged, code.total + tests.total}.check(t, "all", 99.8)
}

type lineCount struct{ unchanged, total int }

func (c lineCount) check(t *testing.T, part string, floor float64) {
	t.Helper()
	share := 100 * float64(c.unchanged) / float64(c.total)
	t.Logf("%s: %d of %d lines unchanged: %.4f%%", part, c.unchanged, c.total, share)
	if share < floor {
		t.Errorf("%s: under %.2f%%", part, floor)
	}
}
