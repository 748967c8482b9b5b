package kit_test

import (
	"path/filepath"
	"slices"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kit"
)

func TestGlob(t *testing.T) {
	dir := clienttest.Files{"a/1.log": "", "a/b/2.log": "", "a/b/3.txt": "", "c/1.log": "", "4.log": ""}.Home(t).Dir
	for pattern, want := range map[string][]string{
		"*/1.log":      {"a/1.log", "c/1.log"},
		"a/**/*.log":   {"a/1.log", "a/b/2.log"},
		"absent/*.log": nil,
	} {
		var got []string
		for _, path := range kit.Glob(dir, pattern) {
			got = append(got, filepath.ToSlash(path[len(dir)+1:]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", pattern, got, want)
		}
	}
}
