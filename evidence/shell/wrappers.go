package shell

import (
	"slices"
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
	repeats   bool // xargs or a loop runs it again and again, into one pipe or file
	timeout   time.Duration
}

func (l *launch) addVariable(assignment string) {
	l.variables = append(slices.Clip(l.variables), assignment)
}

// wrapper is a program that runs the rest of its words.
type wrapper struct {
	programs
	before string // what comes before those words: its subcommands or flag, and in capitals the operands that it takes
	valued string // its flags that take a value
}

const (
	containerFlags = "-e --env --env-file -u --user -w --workdir -v --volume -p --name --network --entrypoint --platform --mount -f --file --profile"
	packageFlags   = "-p --package --filter -F -C --dir --prefix -w --workspace --cwd"
	uvFlags        = "--from --with --python -p --group --extra --project --directory --package --env-file"

	wrapperDirFlags     = "-C --dir --prefix --cwd --directory --workdir"
	wrapperSettingFlags = "--filter -F -w --workspace --python --extra --all-extras --group --project --package --env-file -r --recursive"
)

var wrappers = byProgram([]wrapper{
	{"python", "-m", "-W -X"},
	{"ruby jruby", "-S", "-I -r"},
	{"env", "", "-u -C"},
	{"time", "", "-f -o"},
	{"nice ionice", "", "-n -c"},
	{"nohup exec command stdbuf caffeinate unbuffer winpty cross-env", "", ""},
	{"sudo doas", "", "-u -g"},
	{"wsl", "", "-d -u --cd"},
	{"xvfb-run", "", "-s"},
	{"xargs", "", "-n -I -P -L -d"},
	{"timeout gtimeout", "LIMIT", "-k -s --signal --kill-after"},
	{"rtk", "proxy", ""},
	{"rtk", "", ""},
	{"dotenv", "", "-e"},
	{"npx bunx pnpx c8 nyc corepack", "", "-p --package"},
	{"npm pnpm yarn", "exec", packageFlags},
	{"pnpm yarn", "dlx", packageFlags},
	{"bun", "x", ""},
	{"bundle composer rbenv pyenv asdf", "exec", ""},
	{"sail spring appraisal lando symfony herd", "", ""},
	{"ddev", "exec", "-s -d"},
	{"ddev", "", ""},
	{"uvx", "", uvFlags},
	{"uv", "run", uvFlags},
	{"poetry pipenv pdm rye pipx", "run", "-C --directory"},
	{"pixi", "run", "-e"},
	{"conda mamba micromamba", "run", "-n -p"},
	{"coverage", "run", "--source --rcfile"},
	{"go", "tool", ""},
	{"mise", "exec", ""},
	{"mise", "x", ""},
	{"direnv", "exec FOLDER", ""},
	{"nix", "develop", ""},
	{"docker podman docker-compose", "exec CONTAINER", containerFlags},
	{"docker podman docker-compose", "run CONTAINER", containerFlags},
	{"docker podman", "compose exec CONTAINER", containerFlags},
	{"docker podman", "compose run CONTAINER", containerFlags},
})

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
			l.repeats = true
		}
		l.wrapped = true
	}
	*c = command{}
	return nil
}

// wrappedWords returns the command that c runs, or nil if it is no wrapper.
func (c *command) wrappedWords(l *launch) []string {
	switch c.program {
	case "php", "node":
		script, rest, _ := cutOperand(c.args, "-d -c -r")
		isProgram := script == "artisan" || containsAny(script, []string{"bin/", `bin\`, ".phar"})
		if at := len(c.args) - len(rest) - 1; isProgram && !hasAny(c.args[:at], "-l --check --test") {
			return c.args[at:]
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
	for _, row := range wrappers(c.program) {
		if words, added := row.strip(c.args, *l); words != nil {
			*l = added
			l.rewrites = l.rewrites || c.program == "rtk"
			return words
		}
	}
	return nil
}

// strip returns the words that the wrapper runs, or nil if args are not its own, and adds to l what it sets up for them.
func (row *wrapper) strip(args []string, l launch) ([]string, launch) {
	before := row.before
	for i := 0; i < len(args); i++ {
		word := args[i]
		expected, later, _ := strings.Cut(before, " ")
		switch {
		case word == expected && strings.HasPrefix(word, "-"):
			return args[i+1:], l
		case strings.HasPrefix(word, "-"):
			flag, value, attached := strings.Cut(word, "=")
			if !attached && hasWord(row.valued, flag) && i+1 < len(args) {
				i++
				value = args[i]
			}
			l.noteFlag(flag, value)
			continue
		case expected == "" && isAssignment(word):
			l.addVariable(word)
		case expected == "" && row.programs == "mise" && slices.Index(args, "--") > i:
			l.settings = append(slices.Clip(l.settings), word) // the version of one of its tools
		case expected == "":
			return args[i:], l
		case expected == "CONTAINER":
			l.container = word
		case expected == "LIMIT":
			l.timeout = timeLimit(word)
		case expected != "FOLDER" && expected != word:
			return nil, l
		}
		before = later
	}
	return nil, l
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

func timeLimit(word string) time.Duration {
	for _, unit := range [...]string{"", "s"} {
		if limit, err := time.ParseDuration(word + unit); err == nil {
			return limit
		}
	}
	return time.Nanosecond // not literal, so any run may have reached it
}
