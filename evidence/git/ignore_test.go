//go:build unix

package git

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
)

func TestRandomPatternsIgnoreWhatGitIgnores(t *testing.T) {
	patterns := strings.Fields(`* */ *.key .env* .env.sample a a/ /a b/ a/b a/b/ a/* a/** **/b **/b/ a/**/x.key /x.key b/x.key */x.key [!a] [a-b] ?.md`)
	var paths []string
	w := fixture.New(t)
	for _, folder := range []string{"", "a/", "b/", "a/b/", "b/a/", "a/b/a/"} {
		for _, name := range []string{"x.key", "y.md", ".env", ".env.sample"} {
			paths = append(paths, folder+name)
			w.Write(folder+name, "")
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var written []string
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			var lines strings.Builder
			for range random.IntN(5) {
				lines.WriteString([]string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + "\n")
			}
			w.Write(file, lines.String())
			written = append(written, lines.String())
		}
		cmd := exec.Command("git", append([]string{"check-ignore"}, paths...)...)
		cmd.Dir = w.Project
		cmd.Env = w.Env().Vars
		want, _ := cmd.Output() // it fails if nothing is ignored
		if got := open(w).Ignored(t.Context(), paths...); !slices.Equal(got, strings.Fields(string(want))) {
			t.Fatalf("with %q\ngot  %q\nwant %q", written, got, strings.Fields(string(want)))
		}
	}
}

func TestIgnorePatternsAreFoundWhereUsersKeepThem(t *testing.T) {
	for name, written := range map[string]map[string]string{
		"the default file":  {"../.config/git/ignore": "*.key\n"},
		"a named file":      {"../.gitconfig": "[core]\nexcludesFile = ~/patterns\n", "../patterns": "*.key\n"},
		"an included one":   {"../.gitconfig": "[include]\npath = more\n", "../more": "[core]\nexcludesfile = ~/patterns\n", "../patterns": "*.key\n"},
		"saved on Windows":  {".gitignore": "\ufeff*.key\r\n"},
		"in any case":       {".gitignore": "*.KEY\n", ".git/config": "[core]\nignorecase = true\n"},
		"beside a commit's": {".gitignore": "*.key\n*.md\n"},
	} {
		w := fixture.New(t)
		for file, content := range written {
			w.Write(file, content)
		}
		if got := open(w).Ignored(t.Context(), "README.md", "config/master.key"); !slices.Equal(got, []string{"config/master.key"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func FuzzIgnoreRule(f *testing.F) {
	f.Add("!a/**/ ", "a/b")
	f.Fuzz(func(t *testing.T, line, file string) {
		rule := parseIgnoreRule(line, 0)
		names := strings.Split(file, "/")
		if got := rule.match(names, false); got != 0 && got != rule.whole.Match(names, false) {
			t.Errorf("%q matches %q, though its pattern does not", line, file)
		}
	})
}
