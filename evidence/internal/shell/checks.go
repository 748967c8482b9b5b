package shell

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// Kind is what a check proves.
type Kind int

// The kinds of check.
const (
	Test Kind = iota
	Lint
	Build
)

// checkers lists programs that are a check by themselves, or with one of the subcommands.
var checkers = []struct {
	programs, subcommands string
	kind                  Kind
}{
	{"go", "test", Test},
	{"go", "vet", Lint},
	{"go", "build", Build},
	{"gotestsum ginkgo", "", Test},
	{"golangci-lint", "run", Lint},
	{"staticcheck govulncheck revive", "", Lint},
	{"pytest py.test unittest doctest nose2 tox nox behave", "", Test},
	{"mypy pyright basedpyright flake8 pylint pyflakes bandit", "", Lint},
	{"ruff ty pyrefly", "check", Lint},
	{"compileall py_compile", "", Build},
	{"manage.py django-admin django hatch", "test", Test},
	{"pre-commit", "run", Lint},
	{"jest vitest mocha ava tap karma jasmine", "", Test},
	{"playwright ng react-scripts deno", "test", Test},
	{"cypress", "run", Test},
	{"eslint oxlint stylelint tsc tsgo vue-tsc svelte-check", "", Lint},
	{"biome deno next ng", "check lint ci", Lint},
	{"vite next ng nuxt astro webpack", "build", Build},
	{"cargo cross", "test t nextest", Test},
	{"cargo cross", "clippy", Lint},
	{"cargo cross", "build b check c", Build},
	{"rustc javac kotlinc scalac", "", Build},
	{"dotnet", "test vstest", Test},
	{"dotnet", "build msbuild", Build},
	{"msbuild xcodebuild", "", Build},
	{"rspec cucumber", "", Test},
	{"rubocop standardrb brakeman", "", Lint},
	{"phpunit pest paratest behat", "", Test},
	{"artisan", "test", Test},
	{"codecept", "run", Test},
	{"phpstan psalm phpcs", "", Lint},
	{"ctest bats prove", "", Test},
	{"gcc g++ cc c++ clang clang++", "", Build},
	{"clang-tidy cppcheck shellcheck hadolint actionlint yamllint swiftlint", "", Lint},
	{"meson bazel bazelisk swift zig mix dart flutter stack cabal", "test", Test},
	{"meson bazel bazelisk swift zig mix flutter stack cabal", "build compile", Build},
	{"dart flutter", "analyze", Lint},
	{"terraform tofu", "validate", Lint},
}

// runner is a program whose targets are judged by their names.
type runner struct {
	valued      string // flags that take a value
	several     bool   // every operand is a target
	buildsBare  bool   // with no target it builds
	buildTarget string // targets that build, beyond the common names
}

var runners = sync.OnceValue(func() map[string]runner {
	table := map[string]runner{}
	for programs, r := range map[string]runner{
		"npm pnpm yarn bun":                        {valued: "--prefix -w --workspace --filter -F -C --dir --cwd workspace"},
		"mise task just composer rake rails hatch": {valued: "-C -d --dir -f -E"},
		"turbo nx lerna mage poe invoke deno":      {valued: "--filter"},
		"make gmake ninja":                         {valued: "-C -f", several: true, buildsBare: true, buildTarget: "all"},
		"mvn mvnw":                                 {valued: "-pl -f -P -T", several: true, buildTarget: "package install"},
		"gradle gradlew sbt ant lein":              {valued: "-p -x --tests", several: true, buildTarget: "assemble"},
	} {
		for program := range strings.FieldsSeq(programs) {
			table[program] = r
		}
	}
	return table
})

// checkerRows indexes checkers by program.
var checkerRows = sync.OnceValue(func() map[string][]int {
	rows := map[string][]int{}
	for i, row := range checkers {
		for program := range strings.FieldsSeq(row.programs) {
			rows[program] = append(rows[program], i)
		}
	}
	return rows
})

// inquiries turn a check into a question about it, or into a server.
const inquiries = "--help -h --version --list -list --listTests --collect-only --dry-run --watch --init --showConfig"

func checkKind(c command) (Kind, bool) {
	kind, ok := namedCheck(c)
	if ok && slices.ContainsFunc(c.args, func(arg string) bool { return hasWord("--no-run -DskipTests -Dmaven.test.skip=true", arg) }) {
		kind = Build
	}
	return kind, ok && !slices.ContainsFunc(c.args, func(arg string) bool { return hasWord(inquiries, arg) })
}

func namedCheck(c command) (Kind, bool) {
	if rows := checkerRows()[c.program]; len(rows) > 0 {
		words := slices.DeleteFunc(operands(c.args, "-C"), func(word string) bool { return strings.HasPrefix(word, "+") })
		for _, i := range rows {
			if row := checkers[i]; row.subcommands == "" || len(words) > 0 && hasWord(row.subcommands, words[0]) {
				return row.kind, true
			}
		}
	}
	if r, ok := runners()[c.program]; ok {
		return r.judge(c.args)
	}
	switch c.program {
	case "cmake":
		return Build, slices.Contains(c.args, "--build")
	case "node", "tsx", "python", "ruby", "php", "sh", "bash":
		return interpreted(c)
	}
	if strings.ContainsAny(c.path, `/\`) && !strings.Contains(c.path, "usr/bin/") {
		return scriptKind(c.program)
	}
	return 0, false
}

func interpreted(c command) (Kind, bool) {
	if slices.Contains(c.args, "--test") {
		return Test, true
	}
	words := operands(c.args, "-I -c -e -r")
	if len(words) == 0 || slices.Contains(c.args, "-c") || slices.Contains(c.args, "-e") {
		return 0, false
	}
	if folder, script := path.Split(words[0]); hasWord("test/ tests/ spec/", folder) && strings.HasPrefix(script, "run") {
		return Test, true
	}
	if script := path.Base(words[0]); script != "manage.py" && script != "setup.py" {
		return scriptKind(script)
	}
	return Test, slices.Contains(words, "test")
}

func (r runner) judge(args []string) (Kind, bool) {
	targets := slices.DeleteFunc(operands(args, r.valued), func(word string) bool {
		return hasWord("run run-script r exec task run-many affected", word) || strings.Contains(word, "=") || word != "" && strings.Trim(word, "0123456789") == ""
	})
	if len(targets) == 0 {
		return Build, r.buildsBare
	}
	if !r.several {
		if targets[0] == "ci" && !slices.Contains(args, "run") {
			return 0, false // npm ci installs
		}
		if kind, ok := namedTool(targets); ok {
			return kind, true
		}
		targets = targets[:1]
	}
	best, found := Build, false
	for _, target := range targets {
		if kind, ok := targetKind(target); ok {
			best, found = min(best, kind), true
		}
		found = found || hasWord(r.buildTarget, target)
	}
	return best, found
}

// namedTool recognises `yarn jest`, where the target is a program.
func namedTool(targets []string) (Kind, bool) {
	if len(checkerRows()[targets[0]]) == 0 {
		return 0, false
	}
	return namedCheck(command{program: targets[0], args: targets[1:]})
}

var targetWords = []struct {
	words string
	kind  Kind
}{
	{"test tests spec specs e2e unit unittest runtests integration coverage verify ci t", Test},
	{"lint vet clippy typecheck types tsc analyse analyze check checkstyle detekt", Lint},
	{"build compile", Build},
}

const notCheckWords = "fmt format watch dev serve clean setup seed generate gen deploy publish release create make update db"

// targetKind judges a name such as test:ci, lint-all or testDebugUnitTest by its words.
func targetKind(target string) (Kind, bool) {
	var spaced strings.Builder
	for _, char := range target {
		switch {
		case 'A' <= char && char <= 'Z':
			spaced.WriteString(" " + string(char|0x20))
		case strings.ContainsRune(":-_/.", char):
			spaced.WriteByte(' ')
		default:
			spaced.WriteRune(char)
		}
	}
	words := strings.Fields(spaced.String())
	if slices.ContainsFunc(words, func(word string) bool { return hasWord(notCheckWords, word) }) {
		return 0, false
	}
	for _, row := range targetWords {
		if slices.ContainsFunc(words, func(word string) bool { return hasWord(row.words, word) }) {
			return row.kind, true
		}
	}
	return 0, false
}

// scriptKind is stricter than targetKind: check_user.py is no linter.
func scriptKind(file string) (Kind, bool) {
	name := strings.TrimSuffix(file, path.Ext(file))
	kind, ok := targetKind(name)
	saysTest := strings.Contains(name, "test") || strings.Contains(name, "spec")
	return kind, ok && (saysTest || !strings.ContainsAny(strings.TrimLeft(strings.TrimPrefix(name, "run"), "-_"), "-_"))
}
