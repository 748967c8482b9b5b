package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"mcp-recover/internal/files"
)

// Ignored returns those of the paths that git ignores. They need not exist. Inside a submodule
// or a nested repository its own rules apply, unless the whole of it is ignored.
func (r *Repo) Ignored(ctx context.Context, paths ...string) ([]string, error) {
	return r.selectByOwner(paths, func(owner *Repo, own []string) ([]string, error) {
		if owner != r {
			if whole, _ := r.ownIgnored(ctx, []string{r.folderOf(owner)}); len(whole) > 0 {
				return own, nil
			}
		}
		return owner.ownIgnored(ctx, own)
	})
}

func (r *Repo) ownIgnored(ctx context.Context, paths []string) ([]string, error) {
	// The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
	stdin := "./" + strings.Join(paths, "\x00./") + "\x00"
	output, err := r.run(ctx, command{args: []string{"check-ignore", "-z", "--stdin"}, stdin: stdin})
	if errors.Is(err, errNoGit) {
		return withinLimit(ctx, r, func() ([]string, error) { return r.ignoredByGoGit(paths) })
	}
	ignored := splitNul(output)
	for i, file := range ignored {
		ignored[i] = strings.TrimPrefix(file, "./")
	}
	return ignored, err
}

func (r *Repo) ignoredByGoGit(paths []string) ([]string, error) {
	patterns, err := gitignore.ReadPatterns(osfs.New(r.root), nil)
	matcher := gitignore.NewMatcher(append(r.excludes(), patterns...))
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		info, err := os.Lstat(filepath.Join(r.root, filepath.FromSlash(file)))
		return !matcher.Match(strings.Split(file, "/"), err == nil && info.IsDir())
	}), err
}

// excludes reads .git/info/exclude, which go-git passes over.
func (r *Repo) excludes() []gitignore.Pattern {
	file, _ := files.Read(r.commonDir, "info/exclude")
	var patterns []gitignore.Pattern
	for line := range strings.Lines(file.Text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return patterns
}
