package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEncodings(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":        "café\nb",
		"BOM and CRLF": "\xef\xbb\xbfcafé\r\nb",
		"CR":           "café\rb",
		"UTF-16LE":     "\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00b\x00",
		"UTF-16BE":     "\xfe\xff\x00c\x00a\x00f\x00\xe9\x00\n\x00b",
	} {
		if got, err := Decode([]byte(data)); err != nil || withLF(got) != "café\nb" {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestWhatIsNotTextIsNamedByItsLine(t *testing.T) {
	for name, data := range map[string]string{
		"Windows-1252":               "a\ncaf\xe9",
		"a damaged byte after a BOM": "\xef\xbb\xbfa\n日本語\xff",
		"UTF-16 without a BOM":       "\n\x00b\x00",
	} {
		if _, err := Decode([]byte(data)); !errors.Is(err, ErrNotText) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestANULIsNamedAsSuch(t *testing.T) {
	if _, err := Decode([]byte("a\nb\x00")); !errors.Is(err, ErrNotText) || !strings.Contains(err.Error(), "line 2, which holds a NUL") {
		t.Error(err)
	}
}

func TestLineLimitIsForMarkdown(t *testing.T) {
	root := t.TempDir()
	for _, c := range []struct {
		name, text string
		want       error
	}{
		{"at.md", strings.Repeat("a\r\n", 100_000), nil},
		{"over.MD", strings.Repeat("\r", 100_001), ErrTooLong},
		{"over.json", strings.Repeat("\n", 100_001), nil},
	} {
		must(t, os.WriteFile(filepath.Join(root, c.name), []byte(c.text), 0o644))
		_, readErr := Read(root, c.name)
		if _, editErr := OpenEditable(root, c.name); !errors.Is(readErr, c.want) || !errors.Is(editErr, c.want) {
			t.Errorf("%s: %v, %v", c.name, readErr, editErr)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	root := t.TempDir()
	for size, want := range map[int]error{MaxSize: nil, MaxSize + 1: ErrTooLarge} {
		must(t, os.WriteFile(filepath.Join(root, "big"), []byte(strings.Repeat("a", size)), 0o644))
		if _, err := Read(root, "big"); !errors.Is(err, want) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestFindAcceptsOtherCaseAndSpaces(t *testing.T) {
	root := t.TempDir()
	must(t, Write(root, "Docs/ PLAN.MD", []byte("x")))
	path, ok := Find(root, "docs/plan.md")
	if file, err := Read(root, path); !ok || err != nil || file.Text != "x" {
		t.Errorf("%q: %v", path, err)
	}
}

func TestFailedWritesAreExplained(t *testing.T) {
	for cause, want := range map[error]string{syscall.ENOSPC: "disk is full", syscall.EROFS: "read-only", fs.ErrPermission: "read-only"} {
		err := change(t.TempDir(), "a", func(*os.Root, string) error { return &fs.PathError{Op: "sync", Err: cause} })
		if err == nil || !strings.Contains(Reason(err), want) {
			t.Errorf("%v: %v", cause, err)
		}
	}
}

func TestJSONErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{" ": "empty", "{\n\"a\": 1,\n}": "line 3", `{"a": "x"}`: "a holds an unexpected string", "[]": "not an object"} {
		var value struct {
			A int `json:"a"`
		}
		if err := DecodeJSON(text, &value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\x00\xd8"))
	f.Add([]byte("a\r\n\xe9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _ := Decode(data); !utf8.ValidString(text) || strings.Contains(withLF(text), "\r") {
			t.Errorf("%q", text)
		}
	})
}
