package shell

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// scope is what a check runs, with everything left out that changes only how it runs.
type scope struct {
	runner    string
	meaning   operandMeaning
	tasks     []string // its subcommand, or a task runner's tasks
	targets   []string // none means the runner's default
	filters   []string
	stricter  []string
	settings  []string
	dir       string // where the runner works, relative to the check's Dir
	container string

	inquiry bool // it only asks, or pretends to run
	skips   bool
}

// roleOf looks a flag up by its name.
func (u *usage) roleOf(name string) (_ role, valued bool) {
	withValue := name + "="
	for r, list := range &u.flags {
		if valued := hasWord(list, withValue); valued || hasWord(list, name) {
			return role(r), valued
		}
	}
	return unlisted, false
}

// readFlags notes the flags among args, and returns the operands.
// What follows "--" is read by the usage that is given for it.
func (s *scope) readFlags(args []string, u, afterDashes *usage) (rest []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, attached := strings.Cut(arg, "=")
		r, valued := u.roleOf(name)
		if r == unlisted && strings.HasPrefix(name, "-") {
			r, valued = commonUsage.roleOf(name)
		}
		switch {
		case arg == "--":
			u = afterDashes
		case attached && (hasWord(commonUsage.flags[ignored], arg) || r == skips && value == "false"):
		case valued && !attached && i+1 < len(args) && (r != ignored || !strings.HasPrefix(args[i+1], "-")):
			i++
			s.note(r, name, args[i])
		case r != unlisted:
			s.note(r, name, value)
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"), isAssignment(arg):
			s.note(u.shortFlags(arg))
		case len(arg) > 3 || arg == "" || strings.Trim(arg, "0123456789") != "": // not the 4 of make -j 4
			rest = append(rest, arg)
		}
	}
	return rest
}

// shortFlags reads an unlisted argument as a short flag with its value (-j4) or a bundle (-xvs).
func (u *usage) shortFlags(arg string) (_ role, name, value string) {
	if len(arg) < 3 || arg[0] != '-' || arg[1] == '-' {
		return unlisted, arg, ""
	}
	if r, valued := u.roleOf(arg[:2]); valued {
		return r, arg[:2], arg[2:]
	}
	for _, letter := range strings.TrimRight(arg[1:], "0123456789") {
		switch r, _ := u.roleOf("-" + string(letter)); {
		case r == inquiries && len(arg) == len("-nk"):
			return inquiries, arg, ""
		case r != ignored && letter != 'v' && letter != 'q':
			return unlisted, arg, ""
		}
	}
	return ignored, arg, ""
}

func (s *scope) note(r role, name, value string) {
	switch r {
	case unlisted:
		s.settings = append(s.settings, name)
	case inquiries:
		s.inquiry = true
	case filters:
		s.filters = append(s.filters, name+"="+value)
	case stricter:
		s.stricter = append(s.stricter, name+"="+value)
	case settings:
		s.settings = append(s.settings, name+"="+value)
	case dirs:
		s.dir = value
	case targets:
		s.targets = append(s.targets, value)
	case skips:
		s.skips = true
		s.filters = append(s.filters, name)
	default:
	}
}

// addOperands notes what the operands select.
func (s *scope) addOperands(words []string, meaning operandMeaning) {
	s.meaning = meaning
	switch meaning {
	case testNames:
		s.filters = append(s.filters, words...)
	case ownMeaning:
		s.settings = append(s.settings, words...)
	default:
		s.targets = append(s.targets, words...)
	}
}

// displayVariables change how a run prints or where it caches, not what it runs.
const displayVariables = "CI TERM NO_COLOR FORCE_COLOR CLICOLOR COLUMNS PATH TMPDIR XDG_CACHE_HOME " +
	"GOCACHE GOMODCACHE GOTMPDIR GOLANGCI_LINT_CACHE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUTF8 UV_CACHE_DIR " +
	"RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR CARGO_TARGET_DIR NODE_NO_WARNINGS DOTNET_NOLOGO"

// addVariable notes NAME=value, if it may change what is run.
func (s *scope) addVariable(assignment string) {
	if name, value, _ := strings.Cut(assignment, "="); !hasWord(displayVariables, strings.ToUpper(name)) {
		s.settings = append(s.settings, name+"="+strings.Trim(value, `"'`))
	}
}

// key puts the scope's lists in order, and returns it as text.
func (s *scope) key() string {
	words := []string{s.runner}
	for _, list := range [...]*[]string{&s.tasks, &s.targets, &s.filters, &s.stricter, &s.settings} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
		words = append(words, *list...)
	}
	for _, place := range [...]string{s.dir, s.container} {
		if place != "" {
			words = append(words, "in", place)
		}
	}
	return strings.Join(words, " ")
}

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
	if s.runner == "gradle" && !slices.Contains(s.tasks, task) {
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
	dir := files.JoinPath(c.Dir, c.scope.dir)
	otherDir := files.JoinPath(other.Dir, other.scope.dir)
	if meaning != treePaths && meaning != goPackages && !files.SamePath(dir, otherDir) {
		return false // another folder is another project
	}
	return all(other.scope.targetsOrDefault(), func(narrow string) bool {
		return slices.ContainsFunc(c.scope.targetsOrDefault(), func(wide string) bool {
			return contains(files.JoinPath(dir, wide), files.JoinPath(otherDir, narrow), meaning)
		})
	})
}

func (s *scope) targetsOrDefault() []string {
	if len(s.targets) == 0 {
		return []string{"."}
	}
	return s.targets
}

// contains reports whether running the target wide runs the target narrow.
func contains(wide, narrow string, meaning operandMeaning) bool {
	root, recursive := strings.CutSuffix(wide, "/...")
	if meaning == goPackages && !recursive {
		return files.SamePath(wide, narrow)
	}
	if _, below := files.Under(cmp.Or(root, "/"), narrow); below {
		return true
	}
	// A file holds a.py::test_x, a_spec.rb:12 and test_x[1]; a module holds tests.test_a.Case.
	rest, ok := strings.CutPrefix(narrow, wide)
	return ok && strings.IndexAny(rest, ":[#.") == 0 && !strings.Contains(rest, "/")
}
