package shell

import (
	"cmp"
	"slices"
	"strings"
)

// formatter is a command that rewrites the files that it is given.
type formatter struct {
	shape
	files string // the pattern of those in its language, or "" if it knows several
}

// onlyChecks are the flags with which a formatter writes nothing.
const onlyChecks = "--check --check-only --diff --dry-run --verify-no-changes --test --help --version"

var formatters = []formatter{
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
}

var formattersOf = byProgram(formatters, func(row *formatter) string { return row.programs })

// noteRewrites notes the files that a command changes in ways that its words do not spell out.
func (w *walker) noteRewrites(c command, input content) {
	for _, file := range c.rewrites(input) {
		w.line.Rewrites = w.withFile(w.line.Rewrites, cmp.Or(file, "."))
	}
}

// rewrites gives "" for files that cannot be told.
func (c command) rewrites(input content) []string {
	isPatch := c.program == "patch" || c.program == "git" && operand(c.args, gitFlags, 0) == "apply"
	switch {
	case isPatch && input.text == "" && !hasAny(c.args, "--check --dry-run --stat --cached"):
		return []string{""}
	case c.program == "find":
		if at := slices.Index(c.args, "-exec"); at >= 0 && at+1 < len(c.args) {
			if inner := (command{program: c.args[at+1], args: c.args[at+2:]}); inner.editsInPlace() || inner.formats() != nil {
				return []string{""}
			}
		}
	case c.editsInPlace():
		_, named := c.inPlaceOperands()
		return slices.DeleteFunc(named, func(file string) bool { return file != "" && !strings.ContainsAny(file, "*?") })
	}
	return c.formats()
}

// formats returns the files that a formatter is run on.
func (c command) formats() []string {
	if rows := taskRunnersOf()[c.program]; len(rows) > 0 {
		if s, _ := rows[0].read(c); slices.ContainsFunc(s.tasks, isFormatTask) && !hasAny(c.args, onlyChecks) {
			return []string{"."}
		}
	}
	for _, row := range formattersOf()[c.program] {
		if !row.matches(c) || hasAny(c.args, onlyChecks) {
			continue
		}
		named := allOperands(c.args, "-p --package --config --ext --edition --line-length --select -local")
		if row.first != "" && len(named) > 0 {
			named = named[1:]
		}
		if len(named) == 0 || slices.Contains(named, "") {
			named = []string{"."}
		}
		for i, file := range named {
			if named[i] = strings.TrimSuffix(file, "/..."); named[i] == "." {
				named[i] = cmp.Or(row.files, ".")
			}
		}
		return named
	}
	return nil
}

func isFormatTask(task string) bool {
	return hasNameWord(task, "fmt format prettier spotless fix") && !hasNameWord(task, "check")
}

// withFile adds the file that a word names to a list, if it can be told and there is room.
func (w *walker) withFile(list []string, word string) []string {
	file := w.locate(word)
	if file == "" || len(list) >= maxEdits {
		return list
	}
	return append(list, file)
}
