package shell

import (
	"slices"
	"strings"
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

// flagRole is the field of a usage that lists a flag.
type flagRole int

const (
	unlistedFlag flagRole = iota
	inquiryFlag
	ignoredFlag
	filterFlag
	stricterFlag
	settingFlag
	dirFlag
	targetFlag
	skipFlag
)

// roleOf looks a flag up by its name.
func (u *usage) roleOf(name string) (role flagRole, valued bool) {
	lists := [...]string{
		inquiryFlag:  u.inquiries,
		ignoredFlag:  u.ignored,
		filterFlag:   u.filters,
		stricterFlag: u.stricter,
		settingFlag:  u.settings,
		dirFlag:      u.dirs,
		targetFlag:   u.targets,
		skipFlag:     u.skips,
	}
	withValue := name + "="
	for role, list := range lists {
		if valued := hasWord(list, withValue); valued || hasWord(list, name) {
			return flagRole(role), valued
		}
	}
	return unlistedFlag, false
}

// flag is one flag with its value.
type flag struct {
	role        flagRole
	name, value string
}

// cutFlag reads the flag that args begins with, and returns the arguments after it.
func (u *usage) cutFlag(args []string) (flag, []string) {
	name, value, attached := strings.Cut(args[0], "=")
	if attached && (hasWord(commonUsage.ignored, args[0]) || value == "false" && hasWord(u.skips, name)) {
		return flag{role: ignoredFlag}, args[1:]
	}
	role, valued := u.roleOf(name)
	if role == unlistedFlag && strings.HasPrefix(name, "-") {
		role, valued = commonUsage.roleOf(name)
	}
	hasNext := len(args) > 1 && (role != ignoredFlag || !strings.HasPrefix(args[1], "-"))
	switch {
	case role == unlistedFlag:
		return u.shortFlags(args[0]), args[1:]
	case valued && !attached && hasNext:
		return flag{role, name, args[1]}, args[2:]
	}
	return flag{role, name, value}, args[1:]
}

// shortFlags reads an unlisted argument as a short flag with its value (-j4) or a bundle (-xvs).
func (u *usage) shortFlags(arg string) flag {
	if len(arg) < 3 || arg[0] != '-' || arg[1] == '-' {
		return flag{name: arg}
	}
	if role, valued := u.roleOf(arg[:2]); valued {
		return flag{role, arg[:2], arg[2:]}
	}
	for _, letter := range strings.TrimRight(arg[1:], "0123456789") {
		switch role, _ := u.roleOf("-" + string(letter)); {
		case role == inquiryFlag && len(arg) == len("-nk"):
			return flag{role: inquiryFlag}
		case role != ignoredFlag && letter != 'v' && letter != 'q':
			return flag{name: arg}
		}
	}
	return flag{role: ignoredFlag}
}

// readFlags notes the flags among args, and returns the operands.
// What follows "--" is read by the usage that is given for it.
func (s *scope) readFlags(args []string, u, afterDashes *usage) (operands []string) {
	for len(args) > 0 {
		arg := args[0]
		if arg == "--" {
			u = afterDashes
			args = args[1:]
			continue
		}
		var f flag
		f, args = u.cutFlag(args)
		switch {
		case f.role != unlistedFlag:
			s.note(f)
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"), isAssignment(arg):
			s.settings = append(s.settings, arg)
		case len(arg) > 3 || arg == "" || strings.Trim(arg, "0123456789") != "": // not the 4 of make -j 4
			operands = append(operands, arg)
		}
	}
	return operands
}

func (s *scope) note(f flag) {
	switch f.role {
	case inquiryFlag:
		s.inquiry = true
	case filterFlag:
		s.filters = append(s.filters, f.name+"="+f.value)
	case stricterFlag:
		s.stricter = append(s.stricter, f.name+"="+f.value)
	case settingFlag:
		s.settings = append(s.settings, f.name+"="+f.value)
	case dirFlag:
		s.dir = f.value
	case targetFlag:
		s.targets = append(s.targets, f.value)
	case skipFlag:
		s.skips = true
		s.filters = append(s.filters, f.name)
	default:
	}
}

// addOperands notes what the operands select.
func (s *scope) addOperands(operands []string, meaning operandMeaning) {
	s.meaning = meaning
	switch meaning {
	case testNames:
		s.filters = append(s.filters, operands...)
	case ownMeaning:
		s.settings = append(s.settings, operands...)
	default:
		s.targets = append(s.targets, operands...)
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
	var key strings.Builder
	key.Grow(64)
	key.WriteString(s.runner)
	for _, list := range [...]*[]string{&s.tasks, &s.targets, &s.filters, &s.stricter, &s.settings} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
		for _, word := range *list {
			key.WriteByte(' ')
			key.WriteString(word)
		}
	}
	for _, place := range [...]string{s.dir, s.container} {
		if place != "" {
			key.WriteString(" in ")
			key.WriteString(place)
		}
	}
	return key.String()
}
