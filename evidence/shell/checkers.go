package shell

// checker is a program that is a check by itself, or with one of the subcommands.
type checker struct {
	programs
	subcommands string
	kind        Kind
	toolchain   Toolchain
	usage       *usage
}

var checkers = byProgram([]checker{
	{"go", "test", Test, Go, &goUsage},
	{"go", "vet", Lint, Go, &goUsage},
	{"go", "build", Build, Go, &goUsage},
	{"gotestsum ginkgo", "", Test, Go, &goUsage},
	{"golangci-lint", "run", Lint, Go, &golangciUsage},
	{"staticcheck govulncheck revive errcheck gosec", "", Lint, Go, &goUsage},

	{"pytest py.test", "", Test, Python, &pytestUsage},
	{"unittest doctest nose2 behave", "", Test, Python, &unittestUsage},
	{"manage.py django-admin django hatch setup.py", "test", Test, Python, &unittestUsage},
	{"tox nox", "", Test, Python, &toxUsage},
	{"mypy pyright basedpyright flake8 pylint pyflakes bandit", "", Lint, Python, &treeUsage},
	{"ruff ty pyrefly", "check", Lint, Python, &treeUsage},
	{"compileall py_compile", "", Build, Python, &treeUsage},

	{"jest mocha ava tap karma jasmine vscode-test", "", Test, JavaScript, &jestUsage},
	{"vitest", "", Test, JavaScript, &vitestUsage},
	{"playwright ng react-scripts deno bun", "test", Test, JavaScript, &jestUsage},
	{"cypress", "run", Test, JavaScript, &jestUsage},
	{"eslint oxlint stylelint", "", Lint, JavaScript, &treeUsage},
	{"tsc tsgo vue-tsc svelte-check", "", Lint, JavaScript, &tscUsage},
	{"biome deno next ng astro", "check lint ci", Lint, JavaScript, &pathUsage},
	{"vite next ng nuxt astro webpack react-scripts", "build", Build, JavaScript, &pathUsage},

	{"cargo cross", "test t nextest", Test, Rust, &cargoUsage},
	{"cargo cross", "clippy", Lint, Rust, &cargoUsage},
	{"cargo cross", "build b check c", Build, Rust, &cargoUsage},
	{"rustc", "", Build, Rust, &compilerUsage},

	{"javac kotlinc scalac", "", Build, JVM, &compilerUsage},
	{"junit testng", "", Test, JVM, &compilerUsage},
	{"ktlint detekt", "", Lint, JVM, &pathUsage},

	{"dotnet", "test vstest", Test, DotNet, &dotnetUsage},
	{"dotnet", "build msbuild", Build, DotNet, &dotnetUsage},
	{"vstest.console nunit3-console xunit.console", "", Test, DotNet, &dotnetUsage},
	{"msbuild", "", Build, DotNet, &dotnetUsage},
	{pester, "", Test, DotNet, &pesterUsage},
	{"invoke-scriptanalyzer", "", Lint, DotNet, &pesterUsage},

	{"rspec cucumber parallel_rspec parallel_test minitest", "", Test, Ruby, &rspecUsage},
	{"rubocop standardrb brakeman", "", Lint, Ruby, &treeUsage},

	{"phpunit pest paratest behat simple-phpunit", "", Test, PHP, &phpunitUsage},
	{"artisan", "test", Test, PHP, &phpunitUsage},
	{"codecept", "run", Test, PHP, &phpunitUsage},
	{"phpstan psalm phpcs", "", Lint, PHP, &pathUsage},

	{"ctest", "", Test, C, &ctestUsage},
	{"gcc g++ cc c++ clang clang++ cl", "", Build, C, &compilerUsage},
	{"clang-tidy cppcheck", "", Lint, C, &pathUsage},

	{"runTests runtests", "", Test, AnyToolchain, &pathUsage}, // VS Code's tool, as its reader writes it
	{"bats prove", "", Test, AnyToolchain, &pathUsage},
	{"shellcheck hadolint actionlint yamllint swiftlint markdownlint", "", Lint, AnyToolchain, &pathUsage},
	{"pre-commit", "run", Lint, AnyToolchain, &preCommitUsage},
	{"bazel bazelisk", "test", Test, AnyToolchain, &bazelUsage},
	{"bazel bazelisk", "build", Build, AnyToolchain, &bazelUsage},
	{"meson swift zig mix dart flutter stack cabal", "test", Test, AnyToolchain, &pathUsage},
	{"meson swift zig mix flutter stack cabal", "build compile", Build, AnyToolchain, &pathUsage},
	{"dart flutter", "analyze", Lint, AnyToolchain, &pathUsage},
	{"xcodebuild", "", Build, AnyToolchain, &compilerUsage},
	{"terraform tofu", "validate", Lint, AnyToolchain, &pathUsage},
})

const (
	// summingRunners end every run with a count of its tests.
	summingRunners = "pytest unittest manage.py django-admin jest vitest mocha cargo dotnet rspec phpunit pest paratest simple-phpunit artisan junit testng bun jasmine"
	// reportFlags choose a report that may have no such count, or none that we can read.
	reportFlags = "--reporter --reporters -R --json --format -f --formatter --message-format --teamcity --printer --no-output --no-results -qq"
)

// pester exits with 0 after failures unless it is told not to.
const pester = "invoke-pester"

// aliases gives one name to programs and subcommands that do the same.
var aliases = map[string]string{
	"py.test":      "pytest",
	"mvnd":         "mvn",
	"mvnw":         "mvn",
	"gradlew":      "gradle",
	"gmake":        "make",
	"mingw32-make": "make",
	"bazelisk":     "bazel",
	"pnpm":         "npm",
	"yarn":         "npm",
	"t":            "test",
	"b":            "build",
	"c":            "check",
}

// inclusions lists the tasks that a task runs, or whose work it does, on its way.
var inclusions = []struct{ runners, tasks, includes string }{
	{"go dotnet swift stack cabal bazel", "test", "build"},
	{"cargo", "test nextest", "build check"},
	{"cargo", "build clippy", "check"},
	{"mix sbt meson", "test", "compile"},
	{"mvn", "test-compile test package verify install", "compile test-compile"},
	{"mvn", "package verify install", "test package"},
	{"mvn", "install", "verify"},
	{"gradle", "test check build", "test compileJava compileKotlin compileTestJava compileTestKotlin"},
	{"gradle", "build", "check assemble"},
}
