package shell

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// maxFiles is how many entries each of a line's lists of files holds.
const maxFiles = 200

// noteEffects notes what a command does, and reports whether it is a check.
func (w *walker) noteEffects(c *command, around flow) (isCheck bool) {
	if c.program == "git" {
		defer func(outer place) { w.place = outer }(w.place)
		w.enterGit(c)
	}
	if c.onlyLooks(w.dialect) {
		w.noteRisk(c, w.riskOf(c)) // it may look at credentials
		w.noteReads(c)
		w.noteEdits(c) // those of tee
		return false
	}
	w.line.mayChange = true
	run := c.taskRun()
	if isCheck = w.check(c, run, around); isCheck {
		w.line.mayWrite = w.line.mayWrite || hasAny(c.args, "--fix --write --update-snapshots --updateSnapshot") || run.hasTask("fix")
	} else {
		w.line.mayWrite = w.line.mayWrite || !c.isQuiet()
		w.noteRisk(c, cmp.Or(w.riskOf(c), namedRisk(c.scriptName(w.dialect))))
		w.noteEdits(c)
	}
	if run != nil {
		w.noteRisk(c, namedRisk(run.tasks...))
	}
	for _, word := range c.rewrites(run) {
		w.line.Rewrites = withFile(w.line.Rewrites, w.locate(cmp.Or(word, ".")))
	}
	w.noteGit(c)
	return isCheck
}

func withFile(list []string, file string) []string {
	if file == "" || len(list) == maxFiles || slices.Contains(list, file) {
		return list
	}
	return append(list, file)
}

// sedReachesOut finds the commands and flags with which sed writes a file (w) or runs a program (e).
func sedReachesOut(script string) bool {
	mayHoldOne := containsAny(script, []string{"w ", "W ", "e "}) || strings.HasSuffix(script, "e")
	return mayHoldOne && reachingCommand().MatchString(script)
}

var reachingCommand = text.Regexp(`^[wWe] |[0-9/|#$;{\n][gpi ]{0,2}(?:[wWe] |e$)`)

func (c *command) onlyLooks(dialect Dialect) bool {
	// ./cat is somebody's script, and /usr/bin/cat or .venv/bin/black is not.
	isInstalled := !strings.ContainsAny(c.path, `/\`) || containsAny(c.path, []string{"bin/", `bin\`, ".exe"})
	verb, _, hasNoun := strings.Cut(c.program, "-")
	isCmdlet := hasNoun && !strings.Contains(c.path, ".") && (dialect == PowerShell || verb != strings.ToLower(verb))
	switch {
	case c.program == "", !isInstalled && taskRunners(c.program) == nil:
		return false
	case len(c.args) == 1 && hasWord("--version --help", c.args[0]), isCmdlet && hasWord(lookingVerbs, strings.ToLower(verb)):
		return true
	case c.program == "sed", c.program == "gsed":
		return !hasAny(c.args, "-f --file") && !c.editsInPlace() && !slices.ContainsFunc(c.args, sedReachesOut)
	case c.program == "awk", c.program == "gawk":
		script := firstOperand(c.args, "-F -v")
		_, printed, _ := strings.Cut(script, "print")
		reachesOut := containsAny(script, []string{"system", "getline"}) || strings.ContainsAny(printed, ">|")
		return script != "" && !reachesOut && !hasAny(c.args, "-f -i")
	}
	return slices.ContainsFunc(looking(c.program), func(row *shape) bool { return row.matches(c.args) })
}

// lookingVerbs open the names of PowerShell cmdlets that change nothing.
const lookingVerbs = "get test select where sort group measure compare resolve split join convertto convertfrom"

const (
	changesRefs   = "-d -D --delete -f --force -m -M -c -C -u --set-upstream-to --unset-upstream --edit-description"
	changesConfig = "--unset --unset-all --remove-section -d --delete -e --edit edit"
)

// looking lists the commands that are known to change nothing.
var looking = byProgram([]shape{
	{programs: "cat tac head tail nl less more bat wc cut tr rev column paste comm join fold od hexdump strings jq base64", without: "--output"},
	{programs: "echo printf true false : test [ sleep seq read wait unset clear cls"},
	{programs: "ls dir eza pwd stat file du df realpath readlink basename dirname diff cmp md5sum shasum sha1sum sha256sum cksum cloc tokei"},
	{programs: "which where whereis type command whoami id uname nproc uptime free ps pgrep lsof netstat ss tasklist printenv ver sw_vers man"},
	{programs: "env", without: "-S --split-string"},
	{programs: "grep egrep fgrep rg ag ack findstr", without: "--pre"},
	{programs: "find", without: "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"},
	{programs: "fd", without: "-x -X --exec --exec-batch"},
	{programs: "sort tree", without: "-o --output"},
	{programs: "yq", without: "-i --inplace"},
	{programs: "date", without: "-s --set"},
	{programs: "hostname", first: "-"},
	{programs: "tar", with: "-t --list -O --to-stdout tf tzf tvf"},
	{programs: "unzip", with: "-l -p"},
	{programs: "uniq xxd", second: "-"}, // a second file is written
	{programs: "xxd", with: "-l -s", third: "-", without: "-r"},
	{programs: "tee " + outNull + " " + selects}, // the files of tee are known from its edits

	{programs: "git", first: "- status diff log show grep blame shortlog describe whatchanged range-diff cherry version help", without: "--output"},
	{programs: "git", first: "ls-files ls-tree ls-remote rev-parse rev-list cat-file merge-base show-ref for-each-ref name-rev"},
	{programs: "git", first: "check-ignore check-attr count-objects diff-tree diff-index diff-files show-branch verify-commit var"},
	{programs: "git", first: "remote reflog submodule notes", second: "- show get-url status list"},
	{programs: "git", first: "stash worktree", second: "list show"},
	{programs: "git", first: "clean add", with: "-n --dry-run"},
	{programs: "git", first: "apply", with: "--check --stat"},
	{programs: "git", first: "branch tag", second: "-", without: changesRefs},
	{programs: "git", first: "branch tag", with: "-l --list --contains --no-contains --merged --no-merged --points-at", without: changesRefs},
	{programs: "git", first: "config symbolic-ref", third: "-", without: changesConfig},
	{programs: "git", first: "config", with: "--get --get-all --get-regexp get", without: changesConfig},

	{programs: "gh glab", second: "view list status diff checks watch item-list field-list"},
	{programs: "gh glab", first: "search status version"},
	{programs: "gh glab", first: "api", without: "-X --method -f -F --field --raw-field --input"},
	{programs: "docker podman", first: "ps images logs inspect version info"},
	{programs: "docker podman", first: "compose", second: "ps logs config ls"},
	{programs: "kubectl helm", first: "get describe logs version top explain list status"},
	{programs: "terraform tofu", first: "show version providers"},

	{programs: "node npm pnpm yarn bun deno ruby php tsc mvn gradle perl", first: "-", with: "-v"},
	{programs: "python pip cargo rustc uv", first: "-", with: "-V"},
	{programs: "java javac dotnet", first: "-", with: "-version --info --list-sdks"},
	{programs: "go", first: "version list doc env help", without: "-w -u"},
	{programs: "go", first: "mod", second: "graph why verify"},
	{programs: "npm pnpm yarn", first: "ls list view info show outdated why explain root"},
	{programs: "pip poetry bundle gem composer brew", first: "list show freeze info outdated"},
	{programs: "uv", first: "pip", second: "list show freeze tree"},
	{programs: "cargo", first: "tree metadata version"},
	{programs: "golangci-lint dotnet", first: "version linters list"},
	{programs: "mise", first: "ls list current which where tasks", second: "- ls"},
	{programs: "just task", with: "--list -l"},
	{programs: "json.tool", second: "-"},

	{programs: "gofmt gofumpt goimports prettier shfmt", without: "-w --write"},
	{programs: "black isort rustfmt", with: "--check --check-only --diff"},
	{programs: "cargo ruff terraform tofu", first: "fmt format", with: "--check -check --diff"},
})

// reader is a program that prints the files that it is given.
type reader struct {
	programs
	valued      string // its flags that take a value
	scriptFlags string // if it has any, its first operand is a script unless one of them gives that
}

var readers = byProgram([]reader{
	{"cat tac less more bat xxd od strings", "", ""},
	{"head tail", "-n -c", ""},
	{"nl", "-b -w -s -v -n", ""},
	{"sed gsed", "-e -f", "-e -f"},
	{"awk gawk", "-F -v -f", "-f"},
	{"jq yq", "-f", "-f"},
})

func (w *walker) noteReads(c *command) {
	for _, row := range readers(c.program) {
		if row.scriptFlags != "" && hasAny(c.args, "--arg --argjson") {
			return
		}
		isScript := row.scriptFlags != "" && !hasAny(c.args, row.scriptFlags)
		for i, word := range operands(c.args, row.valued) {
			if (i > 0 || !isScript) && !strings.HasPrefix(word, "/dev/") {
				w.line.Reads = withFile(w.line.Reads, cmp.Or(w.locate(word), word))
			}
		}
	}
}

// onlyChecks are the flags with which a formatter writes nothing.
const onlyChecks = "--check --check-only --diff --dry-run --verify-no-changes --test --help --version"

// formatters rewrite the files that they are given. Each has the pattern of the files in its language, or "" if it knows several.
var formatters = byProgram([]rule[string]{
	{shape{programs: "gofmt gofumpt goimports golines", with: "-w"}, "*.go"},
	{shape{programs: "go golangci-lint", first: "fmt fix"}, "*.go"},
	{shape{programs: "golangci-lint", first: "run", with: "--fix"}, "*.go"},
	{shape{programs: "black isort"}, "*.py"},
	{shape{programs: "ruff", first: "format"}, "*.py"},
	{shape{programs: "ruff", first: "check", with: "--fix --fix-only"}, "*.py"},
	{shape{programs: "rustfmt"}, "*.rs"},
	{shape{programs: "cargo", first: "fmt fix"}, "*.rs"},
	{shape{programs: "cargo", first: "clippy", with: "--fix"}, "*.rs"},
	{shape{programs: "rubocop standardrb", with: "-a -A --autocorrect --autocorrect-all --fix"}, "*.rb"},
	{shape{programs: "pint phpcbf"}, "*.php"},
	{shape{programs: "php-cs-fixer", first: "fix"}, "*.php"},
	{shape{programs: "prettier shfmt", with: "-w --write"}, ""},
	{shape{programs: "eslint oxlint stylelint", with: "--fix"}, ""},
	{shape{programs: "biome", first: "check lint format", with: "--write --fix --apply"}, ""},
	{shape{programs: "clang-format", with: "-i"}, ""},
	{shape{programs: "dotnet deno dart mix zig terraform tofu dprint", first: "fmt format"}, ""},
})

// rewrites returns the files that a command changes in ways that its words do not spell out, with "" for any that cannot be told.
func (c *command) rewrites(run *scope) []string {
	switch isPatch := c.program == "patch" || c.program == "git" && firstOperand(c.args, "") == "apply"; {
	case hasAny(c.args, onlyChecks):
		return nil
	case isPatch && c.input.text == "" && !hasAny(c.args, "--stat --cached"):
		return []string{""}
	case run.hasTask("fmt format prettier spotless fix"):
		return []string{""}
	case c.editsInPlace():
		_, named := c.inPlaceOperands()
		return slices.DeleteFunc(named, func(file string) bool { return file != "" && !strings.ContainsAny(file, "*?") })
	case c.program == "find":
		if words := argsAfter(c.args, "-exec"); len(words) > 0 {
			if inner := (command{program: words[0], args: words[1:]}); inner.editsInPlace() || inner.formats() != nil {
				return []string{""}
			}
		}
	}
	return c.formats()
}

// formats returns the files that a formatter is run on.
func (c *command) formats() []string {
	row := firstRule(formatters(c.program), c.args)
	if row == nil {
		return nil
	}
	named := operands(c.args, "-p --package --config --ext --edition --line-length --select -local")
	if row.first != "" && len(named) > 0 {
		named = named[1:]
	}
	if len(named) == 0 || slices.Contains(named, "") {
		return []string{row.value}
	}
	for i, file := range named {
		if named[i] = strings.TrimSuffix(file, "/..."); named[i] == "." {
			named[i] = row.value
		}
	}
	return named
}

var scratchRoots = []string{"/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/"}

// IsScratch reports whether a clean path lies in a folder for temporary files.
func IsScratch(file string) bool {
	return strings.Contains(file, "/AppData/Local/Temp/") ||
		slices.ContainsFunc(scratchRoots, func(root string) bool { return strings.HasPrefix(file, root) })
}

func (w *walker) noteScratch(words ...string) {
	const longestPath = 512
	for _, word := range words {
		if _, value, found := strings.Cut(word, "="); found {
			word = value
		}
		if !isAbsolute(word) || len(word) >= longestPath {
			continue
		}
		if file := w.dialect.path(word); IsScratch(file) {
			w.line.Scratch = append(w.line.Scratch, files.CleanPath(file))
		}
	}
}
