package files

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEditsKeepEveryOtherByte(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"no final line end": {"a\nb", "a\nx\ny"},
		"BOM and CRLF":      {"\xef\xbb\xbfa\r\nb\r\n", "\xef\xbb\xbfa\r\nx\r\ny\r\n"},
		"mixed line ends":   {"a\nb\r\nc\rd", "a\nx\r\ny\r\nc\rd"},
		"UTF-16LE":          {"\xff\xfe\x0a\x4e\n\x00b\x00", "\xff\xfe\x0a\x4e\n\x00x\x00\n\x00y\x00"},
		"UTF-16BE":          {"\xfe\xff\x00a\x00\n\x00b", "\xfe\xff\x00a\x00\n\x00x\x00\n\x00y"},
	} {
		file, err := NewEditable([]byte(c.before))
		must(t, err)
		file.Replace(1, "x", "y")
		if got := string(file.Bytes()); got != c.after {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestWhatIsNotTextIsNotEdited(t *testing.T) {
	for name, data := range map[string]string{"Shift-JIS": "\x92\xaa\n", "UTF-32": "\xff\xfe\x00\x00a\x00\x00\x00", "cut UTF-16": "\xff\xfea\x00b"} {
		if _, err := NewEditable([]byte(data)); !errors.Is(err, ErrNotText) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestMoveReplacesNothing(t *testing.T) {
	root := t.TempDir()
	must(t, Write(root, "a", []byte("a")))
	must(t, Write(root, "b", []byte("b")))
	if err := Move(root, "a", "b"); !errors.Is(err, fs.ErrExist) {
		t.Error(err)
	}
	must(t, Move(root, "a", "new/c"))
	if file, _ := Read(root, "new/c"); file.Text != "a" {
		t.Errorf("%q", file.Text)
	}
}

func TestLocksExcludeEachOtherAndLeaveNothing(t *testing.T) {
	root := t.TempDir()
	for name, lock := range map[string]func() (func(), error){
		"folder": func() (func(), error) { return Lock(root) },
		"file":   func() (func(), error) { return lockFile(t.Context(), filepath.Join(root, lockName)) },
	} {
		var holders atomic.Int32
		var group sync.WaitGroup
		for range 40 {
			group.Go(func() {
				unlock, err := lock()
				if err != nil {
					t.Error(err)
					return
				}
				defer unlock()
				defer holders.Add(-1)
				if holders.Add(1) > 1 {
					t.Errorf("%s: two holders", name)
				}
				_, _ = os.ReadDir(root) // lets the others run
			})
		}
		group.Wait()
		if entries, _ := os.ReadDir(root); len(entries) > 0 {
			t.Errorf("%s: left %v", name, entries)
		}
	}
}

func FuzzEditable(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00\x00\xd8"))
	f.Add([]byte("\xef\xbb\xbfa\r\r\n\xe9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := NewEditable(data)
		if err != nil {
			return
		}
		if text, _ := Decode(data); !bytes.Equal(file.Bytes(), data) || file.Apply() != withLF(text) {
			t.Errorf("%q reads as %q", file.Bytes(), file.Apply())
		}
	})
}
