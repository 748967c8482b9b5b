package shell

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// Covers reports whether c runs everything that other does: the same runner,
// and the same targets or wider. Both Dir fields must be absolute and clean.
//
// A run without a filter covers one with it. Runs with different variables,
// tags, features or unknown flags do not cover each other.
func (c Check) Covers(other Check) bool {
	if c.Key == other.Key && c.Dir == other.Dir {
		return true
	}
	wide := c.scope
	narrow := other.scope
	if wide == nil || narrow == nil || wide.runner != narrow.runner {
		return false
	}
	sameContainer := wide.container == narrow.container || wide.container == "" || narrow.container == ""
	if !sameContainer || !slices.Equal(wide.settings, narrow.settings) {
		return false
	}
	if len(wide.filters) > 0 && !slices.Equal(wide.filters, narrow.filters) {
		return false
	}
	return all(narrow.stricter, func(flag string) bool { return slices.Contains(wide.stricter, flag) }) &&
		all(narrow.tasks, wide.runsTask) &&
		c.reaches(other)
}

func all(list []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(list, func(item string) bool { return !holds(item) })
}

func (s *scope) runsTask(task string) bool {
	if _, found := slices.BinarySearch(s.tasks, task); found {
		return true
	}
	if s.runner == "gradle" {
		task = task[strings.LastIndexByte(task, ':')+1:] // test is also :app:test
	}
	for _, row := range inclusions {
		if hasWord(row.runners, s.runner) && hasWord(row.includes, task) && hasAny(s.tasks, row.tasks) {
			return true
		}
	}
	return slices.Contains(s.tasks, task)
}

// reaches reports whether each of other's targets lies in one of c's.
func (c Check) reaches(other Check) bool {
	meaning := c.scope.meaning
	dir := within(c.Dir, c.scope.dir)
	otherDir := within(other.Dir, other.scope.dir)
	if meaning != treePaths && meaning != goPackages && !samePath(dir, otherDir) {
		return false // another folder is another project
	}
	return all(other.scope.targetsOrDefault(), func(narrow string) bool {
		return slices.ContainsFunc(c.scope.targetsOrDefault(), func(wide string) bool {
			return contains(within(dir, wide), within(otherDir, narrow), meaning)
		})
	})
}

var currentFolder = []string{"."}

func (s *scope) targetsOrDefault() []string {
	if len(s.targets) == 0 {
		return currentFolder
	}
	return s.targets
}

func samePath(a, b string) bool {
	rel, ok := files.Under(a, b)
	return ok && rel == "."
}

// contains reports whether running the target wide runs the target narrow.
func contains(wide, narrow string, meaning operandMeaning) bool {
	root, recursive := strings.CutSuffix(wide, "/...")
	if meaning == goPackages && !recursive {
		return samePath(wide, narrow)
	}
	if _, below := files.Under(cmp.Or(root, "/"), narrow); below {
		return true
	}
	// A file holds a.py::test_x, a_spec.rb:12 and test_x[1]; a module holds tests.test_a.Case.
	rest, ok := strings.CutPrefix(narrow, wide)
	return ok && strings.IndexAny(rest, ":[#.") == 0 && !strings.Contains(rest, "/")
}
