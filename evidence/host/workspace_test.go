package host

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcp-recover/internal/files"
)

func TestTheRootIsTheNearestRepositoryButNeverTheHomeFolder(t *testing.T) {
	home := files.Resolve(t.TempDir())
	at := func(name string) string { return filepath.Join(home, name) }
	for _, name := range []string{".git", "notes", "almanac/.git", "almanac/api"} {
		if err := os.MkdirAll(at(name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := Locate(at("almanac/api"), home); !got.InGit || !slices.Equal(got.Folders(), []string{at("almanac/api"), at("almanac")}) {
		t.Errorf("in a repository: got %+v", got)
	}
	if got, _ := Locate(at("notes"), home); got.InGit || got.Root != at("notes") {
		t.Errorf("under dotfiles: got %+v", got)
	}
}
