package shell

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// launch is what a command's wrappers add to it.
type launch struct {
	wrapped   bool
	variables []string // NAME=value
	settings  []string // flags that change what is run, such as --extra gpu
	dir       string   // the folder that a wrapper moves to
	container string
	rewrites  bool // a wrapper prints its own account of the output
	timeout   time.Duration
}

func (l *launch) addVariable(assignment string) {
	l.variables = append(slices.Clip(l.variables), assignment)
}

// operandRole is what a wrapper takes between its flags and the program.
type operandRole int

const (
	noOperand operandRole = iota
	timeLimit
	containerName
	folderName
)

// wrapper is a program that runs the rest of its words.
type wrapper struct {
	programs    string
	subcommands string // in this order
	valued      string // its flags that take a value
	operand     operandRole
}

const (
	containerFlags = "-e --env --env-file -u --user -w --workdir -v --volume -p --name --network --entrypoint --platform --mount -f --file --profile"
	packageFlags   = "-p --package --filter -F -C --dir --prefix -w --workspace --cwd"
	uvFlags        = "--from --with --python -p --group --extra --project --directory --package --env-file"

	wrapperDirFlags     = "-C --dir --prefix --cwd --directory --workdir"
	wrapperSettingFlags = "--filter -F -w --workspace --python --extra --all-extras --group --project --package --env-file -r --recursive"
)

var wrappers = []wrapper{
	{"env", "", "-u -C", noOperand},
	{"time", "", "-f -o", noOperand},
	{"nice ionice", "", "-n -c", noOperand},
	{"nohup exec command stdbuf caffeinate unbuffer winpty cross-env", "", "", noOperand},
	{"sudo doas", "", "-u -g", noOperand},
	{"wsl", "", "-d -u --cd", noOperand},
	{"xvfb-run", "", "-s", noOperand},
	{"xargs", "", "-n -I -P -L -d", noOperand},
	{"timeout gtimeout", "", "-k -s --signal --kill-after", timeLimit},
	{"rtk", "proxy", "", noOperand},
	{"rtk", "", "", noOperand},
	{"dotenv", "", "-e", noOperand},
	{"npx bunx pnpx c8 nyc corepack", "", "-p --package", noOperand},
	{"npm pnpm yarn", "exec", packageFlags, noOperand},
	{"pnpm yarn", "dlx", packageFlags, noOperand},
	{"bun", "x", "", noOperand},
	{"bundle composer rbenv pyenv asdf", "exec", "", noOperand},
	{"sail spring appraisal lando symfony herd", "", "", noOperand},
	{"ddev", "exec", "-s -d", noOperand},
	{"ddev", "", "", noOperand},
	{"uvx", "", uvFlags, noOperand},
	{"uv", "run", uvFlags, noOperand},
	{"poetry pipenv pdm rye pipx", "run", "-C --directory", noOperand},
	{"pixi", "run", "-e", noOperand},
	{"conda mamba micromamba", "run", "-n -p", noOperand},
	{"coverage", "run", "--source --rcfile", noOperand},
	{"go", "tool", "", noOperand},
	{"mise", "exec", "", noOperand},
	{"mise", "x", "", noOperand},
	{"direnv", "exec", "", folderName},
	{"nix", "develop", "", noOperand},
	{"docker podman docker-compose", "exec", containerFlags, containerName},
	{"docker podman docker-compose", "run", containerFlags, containerName},
	{"docker podman", "compose exec", containerFlags, containerName},
	{"docker podman", "compose run", containerFlags, containerName},
}

var wrappersOf = byProgram(wrappers, func(row *wrapper) string { return row.programs })

// maxWrappers is how many are taken off one command.
const maxWrappers = 12

// unwrap makes c the program that a list of words runs in the end, and notes in l what its wrappers add.
// It returns that program's words, under its plain name, and may overwrite words to do so.
func (c *command) unwrap(words []string, dialect Dialect, l *launch) []string {
	for range maxWrappers {
		c.path, c.args = words[0], words[1:]
		c.program = programName(c.path)
		if dialect.usesBackslash() {
			c.program = programName(strings.ToLower(c.path))
		}
		inner := c.wrappedWords(l)
		if len(inner) == 0 {
			words[0] = c.program
			return words
		}
		words = inner
		if c.program == "xargs" {
			words = append(words, "") // what it reads
		}
		l.wrapped = true
	}
	*c = command{}
	return nil
}

// wrappedWords returns the command that c runs, or nil if it is no wrapper.
func (c *command) wrappedWords(l *launch) []string {
	switch c.program {
	case "python":
		if at := slices.Index(c.args, "-m"); at >= 0 && firstOperand(c.args[:at], "-W -X") == "" {
			return c.args[at+1:]
		}
	case "php", "node":
		script, rest, _ := cutOperand(c.args, "-d -c -r")
		isProgram := script == "artisan" || containsAny(script, []string{"bin/", `bin\`, ".phar"})
		if at := len(c.args) - len(rest) - 1; isProgram && !hasAny(c.args[:at], "-l --check --test") {
			return c.args[at:]
		}
	case "ruby", "jruby":
		if at := slices.Index(c.args, "-S"); at >= 0 {
			return c.args[at+1:]
		}
	case "sail", "ddev", "lando":
		if firstOperand(c.args, "") == "test" { // short for artisan test
			return slices.Concat([]string{"artisan"}, c.args)
		}
	case "pwsh", "powershell":
		return argsAfter(c.args, "-f -file")
	case "command":
		if hasAny(c.args[:min(1, len(c.args))], "-v -V") {
			return nil
		}
	}
	for _, row := range wrappersOf()[c.program] {
		if start, ok := row.argumentsStart(c.args); ok {
			l.rewrites = l.rewrites || c.program == "rtk"
			return row.strip(c, start, l)
		}
	}
	return nil
}

// argumentsStart returns the index after the wrapper's subcommands, if args has them.
func (row *wrapper) argumentsStart(args []string) (start int, ok bool) {
	rest := args
	for want := range strings.FieldsSeq(row.subcommands) {
		var got string
		if got, rest, _ = cutOperand(rest, row.valued); got != want {
			return 0, false
		}
	}
	return len(args) - len(rest), true
}

func (row *wrapper) strip(c *command, start int, l *launch) []string {
	if dashes := slices.Index(c.args, "--"); dashes > start && c.program == "mise" {
		l.settings = slices.Concat(l.settings, c.args[start:dashes]) // the versions of its tools
		start = dashes
	}
	role := row.operand
	for i := 0; i < len(c.args); i++ {
		switch word := c.args[i]; {
		case strings.HasPrefix(word, "-"):
			flag, value, attached := strings.Cut(word, "=")
			if !attached && hasWord(row.valued, flag) && i+1 < len(c.args) {
				i++
				value = c.args[i]
			}
			l.noteFlag(flag, value)
		case i < start:
		case isAssignment(word):
			l.addVariable(word)
		case role != noOperand:
			l.noteOperand(role, word)
			role = noOperand
		default:
			return c.args[i:]
		}
	}
	return nil
}

func (l *launch) noteFlag(flag, value string) {
	switch {
	case hasWord("-e --env", flag) && isAssignment(value):
		l.addVariable(value)
	case hasWord(wrapperDirFlags, flag):
		l.dir = value
	case hasWord(wrapperSettingFlags, flag):
		l.settings = append(slices.Clip(l.settings), flag+"="+value)
	}
}

func (l *launch) noteOperand(role operandRole, word string) {
	switch role {
	case containerName:
		l.container = word
	case timeLimit:
		if _, err := strconv.ParseFloat(word, 64); err == nil {
			word += "s"
		}
		limit, err := time.ParseDuration(word)
		if err != nil {
			limit = time.Nanosecond // not literal, so any run may have reached it
		}
		l.timeout = limit
	default:
	}
}
