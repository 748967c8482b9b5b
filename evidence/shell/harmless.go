package shell

import (
	"slices"
	"strings"
)

// shape picks out commands. Each field is a list of words, and an empty one admits anything.
type shape struct {
	programs string
	first    string // its first operand; "-" stands for none
	second   string // its second, likewise
	with     string // it has one of these arguments
	without  string // it has none of these
}

// globalFlags are the flags that take a value before the subcommands of git, gh, kubectl and the like.
const globalFlags = gitFlags + " -R --repo -n --namespace --context --profile --region -f --filter --prefix"

func (s *shape) matches(c command) bool {
	if !admits(s.first, c.args, 0) || !admits(s.second, c.args, 1) {
		return false
	}
	return (s.with == "" || hasFlag(c.args, s.with)) && !hasFlag(c.args, s.without)
}

func admits(list string, args []string, position int) bool {
	if list == "" {
		return true
	}
	for _, word := range operands(args, globalFlags) {
		if position == 0 {
			return hasWord(list, word)
		}
		position--
	}
	return hasWord(list, "-")
}

// hasFlag is hasAny that also finds a short flag that is bundled or has its value attached, as in -rf or -XPOST.
func hasFlag(args []string, list string) bool {
	return hasAny(args, list) || list != "" && slices.ContainsFunc(args, func(arg string) bool {
		if len(arg) < 3 || arg[0] != '-' || arg[1] == '-' {
			return false
		}
		for flag := range strings.FieldsSeq(list) {
			if len(flag) == 2 && flag[0] == '-' && (hasLetter(arg, flag[1]) || strings.HasPrefix(arg, flag)) {
				return true
			}
		}
		return false
	})
}

// harmlessCommand is a command that is known to change nothing, or only local files.
type harmlessCommand struct {
	shape
	effect effect
}

// lookingVerbs open the names of PowerShell cmdlets that change nothing, as the parser spells them.
const lookingVerbs = "Get Test Select Where Sort Group Measure Compare Resolve Split Join ConvertTo ConvertFrom"

// harmless is searched in order. What it does not list has an unknown effect.
var harmless = []harmlessCommand{
	{shape{programs: "cat tac head tail nl less more bat wc cut tr rev column paste comm join fold od hexdump strings jq base64", without: "--output"}, noEffect},
	{shape{programs: "echo printf true false : test [ sleep seq read wait unset clear cls"}, noEffect},
	{shape{programs: "ls dir eza pwd stat file du df realpath readlink basename dirname diff cmp md5sum shasum sha1sum sha256sum cksum cloc tokei"}, noEffect},
	{shape{programs: "which where whereis type command whoami id uname nproc uptime free ps pgrep lsof netstat ss tasklist printenv ver sw_vers man"}, noEffect},
	{shape{programs: "env", without: "-S --split-string"}, noEffect},
	{shape{programs: "grep egrep fgrep rg ag ack findstr", without: "--pre"}, noEffect},
	{shape{programs: "find", without: "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"}, noEffect},
	{shape{programs: "fd", without: "-x -X --exec --exec-batch"}, noEffect},
	{shape{programs: "sort tree", without: "-o --output"}, noEffect},
	{shape{programs: "yq", without: "-i --inplace"}, noEffect},
	{shape{programs: "date", without: "-s --set"}, noEffect},
	{shape{programs: "hostname", first: "-"}, noEffect},
	{shape{programs: "tar", with: "-t --list -O --to-stdout tf tzf tvf"}, noEffect},
	{shape{programs: "unzip", with: "-l -p"}, noEffect},
	{shape{programs: "tee"}, noEffect}, // its files are known from its edits

	{shape{programs: "git", first: "- status diff log show grep blame shortlog describe whatchanged range-diff cherry version help", without: "--output"}, noEffect},
	{shape{programs: "git", first: "ls-files ls-tree ls-remote rev-parse rev-list cat-file merge-base show-ref for-each-ref name-rev"}, noEffect},
	{shape{programs: "git", first: "check-ignore check-attr count-objects diff-tree diff-index diff-files show-branch verify-commit var"}, noEffect},
	{shape{programs: "git", first: "remote reflog submodule notes", second: "- show get-url status list"}, noEffect},
	{shape{programs: "git", first: "stash worktree", second: "list show"}, noEffect},
	{shape{programs: "git", first: "clean add", with: "-n --dry-run"}, noEffect},
	{shape{programs: "git", first: "apply", with: "--check --stat"}, noEffect},
	{shape{programs: "git", first: "add commit mv apply init merge cherry-pick revert", without: "--abort"}, localEffect},
	{shape{programs: "git", first: "stash", without: "drop clear"}, localEffect},
	{shape{programs: "git", first: "restore", with: "--staged", without: "-W --worktree"}, localEffect},
	{shape{programs: "git", first: "reset", second: "- HEAD", without: "--hard --merge --keep"}, localEffect},
	{shape{programs: "git", first: "rm", with: "--cached"}, localEffect},

	{shape{programs: "gh glab", second: "view list status diff checks watch item-list field-list"}, noEffect},
	{shape{programs: "gh glab", first: "search status version"}, noEffect},
	{shape{programs: "gh glab", first: "api", without: "-X --method -f -F --field --raw-field --input"}, noEffect},
	{shape{programs: "docker podman", first: "ps images logs inspect version info"}, noEffect},
	{shape{programs: "docker podman", first: "compose", second: "ps logs config ls"}, noEffect},
	{shape{programs: "kubectl helm", first: "get describe logs version top explain list status"}, noEffect},
	{shape{programs: "terraform tofu", first: "show version providers"}, noEffect},

	{shape{programs: "node npm pnpm yarn bun deno ruby php tsc mvn gradle perl", first: "-", with: "-v"}, noEffect},
	{shape{programs: "python pip cargo rustc uv", first: "-", with: "-V"}, noEffect},
	{shape{programs: "java javac dotnet", first: "-", with: "-version --info --list-sdks"}, noEffect},
	{shape{programs: "go", first: "version list doc env help", without: "-w -u"}, noEffect},
	{shape{programs: "go", first: "mod", second: "graph why verify"}, noEffect},
	{shape{programs: "npm pnpm yarn", first: "ls list view info show outdated why explain root"}, noEffect},
	{shape{programs: "pip poetry bundle gem composer brew", first: "list show freeze info outdated"}, noEffect},
	{shape{programs: "uv", first: "pip", second: "list show freeze tree"}, noEffect},
	{shape{programs: "cargo", first: "tree metadata version"}, noEffect},
	{shape{programs: "golangci-lint dotnet", first: "version linters list"}, noEffect},
	{shape{programs: "mise", first: "ls list current which where tasks", second: "- ls"}, noEffect},
	{shape{programs: "just task", with: "--list -l"}, noEffect},
	{shape{programs: "json.tool", second: "-"}, noEffect},

	{shape{programs: "gofmt gofumpt goimports prettier shfmt", without: "-w --write"}, noEffect},
	{shape{programs: "black isort rustfmt", with: "--check --check-only --diff"}, noEffect},
	{shape{programs: "cargo ruff terraform tofu", first: "fmt format", with: "--check -check --diff"}, noEffect},
	{shape{programs: "gofmt gofumpt goimports prettier shfmt black isort rustfmt clang-format php-cs-fixer pint stylua"}, localEffect},
	{shape{programs: "go cargo ruff biome deno dotnet mix dart zig terraform tofu golangci-lint dprint", first: "fmt format"}, localEffect},
	{shape{programs: "go", first: "mod", second: "tidy"}, localEffect},
	{shape{programs: "go", first: "clean", with: "-testcache"}, localEffect},
	{shape{programs: "mkdir touch cp mv patch apply_patch " + setContent, without: "-t --target-directory"}, localEffect},
	{shape{programs: "chmod", without: "-R --recursive"}, localEffect},
}

var harmlessOf = byProgram(harmless, func(row *harmlessCommand) string { return row.programs })
