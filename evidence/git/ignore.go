package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"mcp-recover/internal/files"
)

// Ignored returns those of the paths that git ignores. They need not exist. Inside a submodule
// or a nested repository its own rules apply, unless the whole of it is ignored.
func (r *Repo) Ignored(ctx context.Context, paths ...string) []string {
	ignored, _ := r.selectByOwner(paths, func(owner *Repo, own []string) ([]string, error) {
		if folder, _ := files.Under(r.root, owner.root); owner != r && len(r.ownIgnored(ctx, []string{folder})) > 0 {
			return own, nil
		}
		return owner.ownIgnored(ctx, own), nil
	})
	return ignored
}

// ownIgnored starts git only for the paths that a pattern covers, to pass over those that are committed all the same.
func (r *Repo) ownIgnored(ctx context.Context, paths []string) []string {
	rules := r.ignoreRules()
	covered := slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		info, err := os.Lstat(filepath.Join(r.root, filepath.FromSlash(file)))
		return !rules.cover(file, err == nil && info.IsDir())
	})
	committed, _ := r.objectsAt(ctx, "HEAD", covered)
	return slices.DeleteFunc(covered, func(file string) bool { return committed[file].id != "" })
}

// ignoreRules reads only the .gitignore files above the paths that it is asked about.
type ignoreRules struct {
	root     string
	anyCase  bool
	general  []ignoreRule
	byFolder map[string][]ignoreRule // each with those of the folders above, the weakest first
}

func (r *Repo) ignoreRules() *ignoreRules {
	rules := &ignoreRules{root: r.root, anyCase: optionOf(r.config, "core", "ignorecase") == "true", byFolder: map[string][]ignoreRule{}}
	for _, file := range append(r.userIgnoreFiles(), filepath.Join(r.commonDir, "info", "exclude")) {
		rules.general = append(rules.general, rules.read(file, 0)...)
	}
	return rules
}

// cover looks at the folders first: nothing in an ignored folder can be let in again.
func (s *ignoreRules) cover(file string, isDir bool) bool {
	folder := path.Dir(file)
	if folder != "." && s.cover(folder, true) {
		return true
	}
	names := strings.Split(s.fold(file), "/")
	for _, rule := range slices.Backward(s.in(folder)) {
		if result := rule.match(names[rule.depth:], isDir); result != gitignore.NoMatch {
			return result == gitignore.Exclude
		}
	}
	return false
}

func (s *ignoreRules) in(folder string) []ignoreRule {
	if rules, known := s.byFolder[folder]; known {
		return rules
	}
	above := s.general
	depth := 0
	if folder != "." {
		above = s.in(path.Dir(folder))
		depth = strings.Count(folder, "/") + 1
	}
	s.byFolder[folder] = slices.Concat(above, s.read(filepath.Join(s.root, filepath.FromSlash(folder), ".gitignore"), depth))
	return s.byFolder[folder]
}

func (s *ignoreRules) read(file string, depth int) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.SplitSeq(s.fold(readText(file)), "\n") {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			rules = append(rules, parseIgnoreRule(line, depth))
		}
	}
	return rules
}

func (s *ignoreRules) fold(text string) string {
	if s.anyCase {
		return strings.ToLower(text)
	}
	return text
}

// ignoreRule holds a pattern to the path itself. go-git also lets it match any
// folder above, so that "!docs/" would let in every ignored file under docs.
type ignoreRule struct {
	whole, lastName gitignore.Pattern
	depth           int // of the folder whose file holds the rule
	names           int // how many the path must have below that folder, or 0 for any number
}

func parseIgnoreRule(line string, depth int) ignoreRule {
	line = strings.ReplaceAll(line, "[!", "[^")
	if strings.HasSuffix(line, "/**") { // go-git would match the folder too
		line += "/*"
	}
	glob := strings.TrimPrefix(line, "!")
	folders := glob[:strings.LastIndex(strings.TrimRight(glob, "/ "), "/")+1]
	rule := ignoreRule{whole: gitignore.ParsePattern(line, nil), lastName: gitignore.ParsePattern(glob[len(folders):], nil), depth: depth}
	if folders != "" && !strings.Contains(folders, "**") {
		rule.names = strings.Count(strings.TrimPrefix(folders, "/"), "/") + 1
	}
	return rule
}

func (r ignoreRule) match(names []string, isDir bool) gitignore.MatchResult {
	if r.names != 0 && r.names != len(names) || r.lastName.Match(names[len(names)-1:], isDir) == gitignore.NoMatch {
		return gitignore.NoMatch
	}
	return r.whole.Match(names, isDir)
}
