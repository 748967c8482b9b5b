package shell

import (
	"path"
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

func (w *walker) noteRewrites(c command) {
	if rows := taskRunnersOf()[c.program]; len(rows) > 0 {
		if s, _ := rows[0].read(c); slices.ContainsFunc(s.tasks, isFormatTask) && !hasAny(c.args, onlyChecks) {
			w.line.Rewrites = w.withFile(w.line.Rewrites, ".")
			return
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
		for _, file := range named {
			if file = strings.TrimSuffix(file, "/..."); file == "." {
				file = path.Join(file, row.files)
			}
			w.line.Rewrites = w.withFile(w.line.Rewrites, file)
		}
		return
	}
}

func isFormatTask(task string) bool {
	return hasNameWord(task, "fmt format prettier spotless fix") && !hasNameWord(task, "check")
}

// noteDiscards notes the files whose uncommitted edits a git command throws away.
func (w *walker) noteDiscards(c command) {
	subcommand, args, _ := cutOperand(c.args, gitFlags)
	var files []string
	switch dashes := slices.Index(args, "--"); {
	case hasAny(args, "-h --help -p --patch"):
	case subcommand == "reset" && hasAny(args, "--hard"):
		w.line.Discards = append(w.line.Discards, ".")
	case subcommand == "restore" && (!hasAny(args, "-S --staged") || hasAny(args, "-W --worktree")):
		files = allOperands(args, "-s --source")
	case subcommand != "checkout", hasAny(args, "-b -B --orphan"):
	case dashes >= 0:
		files = args[dashes+1:]
	default:
		if files = allOperands(args, ""); len(files) > 0 && !looksLikeFile(files[0]) {
			files = files[1:] // a revision
		}
	}
	outer := w.dir
	w.dir = w.gitDir(c)
	for _, file := range files {
		w.line.Discards = w.withFile(w.line.Discards, file)
	}
	w.dir = outer
}

// withFile adds the file that a word names to a list, if it can be told and there is room.
func (w *walker) withFile(list []string, word string) []string {
	file := w.locate(word)
	if file == "" || len(list) >= maxEdits {
		return list
	}
	return append(list, file)
}
