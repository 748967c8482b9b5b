package history

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"mcp-recover/internal/files"
)

func TestAScopeAdmitsEverySpellingOfItsRoots(t *testing.T) {
	scope := Scope{Roots: []string{"/code/mare\u0301e", `C:\Code\Tides`}}
	for dir, want := range map[string]bool{
		"/code/mar\u00e9e/api": true,
		"/code":                true,
		`c:\code\tides`:        true,
		"/mnt/c/Code/Tides":    true,
		"/code/maree":          false,
		`C:\Code\Tides2`:       false,
		"":                     false,
	} {
		if scope.AdmitsDir(dir) != want {
			t.Errorf("%q: want %t", dir, want)
		}
	}
}

func TestTheNextSearchAdmitsAFolderThatBecameALinkToTheRoot(t *testing.T) {
	root := files.Resolve(t.TempDir())
	old := filepath.Join(t.TempDir(), "old")
	if (Scope{Roots: []string{root}}).AdmitsDir(old) {
		t.Error("a folder that is gone was admitted")
	}
	if err := os.Symlink(root, old); err != nil {
		t.Skip("cannot make a symlink:", err)
	}
	if scope := (Scope{Roots: []string{root}}); !scope.AdmitsDir(old) || !scope.AdmitsDir(filepath.Join(old, "removed")) {
		t.Error("the link was not followed")
	}
}

func TestAClientOnWindowsIsFoundThoughItsFolderIsRecordedInLowerCase(t *testing.T) {
	node := Process{PID: 7, Name: "node.exe", Dir: `C:\Code\Tides\`, Args: []string{"node", `C:\npm\node_modules\@google\gemini-cli\dist\index.js`}}
	for dir, want := range map[string]bool{`c:\code\tides`: true, `c:\code\moon`: false} {
		if got := node.RunsIn(dir, "gemini"); got != want {
			t.Errorf("%s: got %+v", dir, got)
		}
	}
}

func BenchmarkAdmitsTwoThousandSessions(b *testing.B) {
	base := b.TempDir()
	var folders []string
	for i := range 50 {
		folders = append(folders, filepath.Join(base, fmt.Sprint("project", i)))
		if err := os.Mkdir(folders[i], 0o755); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		scope := Scope{Roots: []string{folders[0]}}.Remembering()
		for i := range 2000 {
			scope.AdmitsDir(folders[i%len(folders)])
		}
	}
}
