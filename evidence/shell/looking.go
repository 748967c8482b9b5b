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

// lookingVerbs open the names of PowerShell cmdlets that change nothing, as the parser spells them.
const lookingVerbs = "Get Test Select Where Sort Group Measure Compare Resolve Split Join ConvertTo ConvertFrom"

// looking lists the commands that are known to change nothing.
var looking = []shape{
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
	{programs: "tee"}, // its files are known from its edits

	{programs: "git", first: "- status diff log show grep blame shortlog describe whatchanged range-diff cherry version help", without: "--output"},
	{programs: "git", first: "ls-files ls-tree ls-remote rev-parse rev-list cat-file merge-base show-ref for-each-ref name-rev"},
	{programs: "git", first: "check-ignore check-attr count-objects diff-tree diff-index diff-files show-branch verify-commit var"},
	{programs: "git", first: "remote reflog submodule notes", second: "- show get-url status list"},
	{programs: "git", first: "stash worktree", second: "list show"},
	{programs: "git", first: "clean add", with: "-n --dry-run"},
	{programs: "git", first: "apply", with: "--check --stat"},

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
}

var lookingOf = byProgram(looking, func(row *shape) string { return row.programs })
