package shell

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"mcp-recover/internal/files"
)

var checks = []string{
	"go test ./...", "go -C api vet ./...", "golangci-lint run", "CGO_ENABLED=0 go build ./...",
	"python3 -m unittest discover", "uv run --with x pytest -q", ".venv/bin/python3.12 -m pytest", "poetry run mypy src", "ruff check .", "python manage.py test",
	"npm test", "npm run test:unit", "pnpm --filter web lint", "yarn jest", "npx vitest run", "npx tsc --noEmit", "node --test", "pnpm --filter web exec vitest run", "node test/run.js", "bun test", "deno task test",
	"cargo +nightly clippy", "cargo nextest run", "./mvnw -q clean verify", "./gradlew :app:testDebugUnitTest", "sbt test", "dotnet test",
	"bundle exec rspec", "bin/rails test", "rake spec", "ruby -Itest test/tide_test.rb", "vendor/bin/phpunit", "php artisan test", "composer test",
	"bundle exec rake", "bin/spring rspec", "ruby -S rspec", "ruby test_tide.rb", "ruby -wc tide.rb", "php -l src/Tide.php", "node --check tide.js",
	"php -d memory_limit=-1 vendor/bin/phpunit", "php8.3 -dxdebug.mode=off artisan test", "php phpunit-10.phar", "vendor/bin/sail test", "ddev exec vendor/bin/pest", "symfony php bin/phpunit",
	"java -cp out org.junit.runner.JUnitCore TideTest", "java -jar lib/junit-platform-console-standalone-1.11.jar execute --scan-class-path", "java org.testng.TestNG suite.xml",
	"dotnet run --project tests/Tides", "dotnet run -c Release --project Tides.UnitTests/Tides.UnitTests.csproj", "dotnet exec bin/Tides.Tests.dll",
	"runTests tests/test_tide.py --filter ebb", `run_task "unit tests"`,
	"make", "make -j4 check", "cmake --build build", "ctest --output-on-failure", "ninja -C out", "g++ -o tide tide.cpp",
	"mise run test:ci", "just lint", "task build", "timeout 60 go test", "docker compose run --rm web pytest", "./scripts/test.sh", "bash run_tests.sh",
}

func TestChecksAreFoundInAnySetting(t *testing.T) {
	settings := []string{"%", "cd sub && %", "% 2>&1 | tail -5", "(%)", "echo start; % || true", "bash -lc '%'", "out=$(%)", "if %; then echo ok; fi", "time %"}
	for _, check := range checks {
		for _, setting := range settings {
			line := strings.Replace(setting, "%", check, 1)
			if found := Analyze(line, POSIX).Checks; len(found) != 1 || !strings.HasSuffix(found[0].Text, check) {
				t.Errorf("%s: got %+v", line, found)
			}
		}
	}
}

func TestWhatIsNoCheck(t *testing.T) {
	for _, line := range []string{
		"gofmt -w .", "mise run fmt", "npm ci", "npm install jest", "npm run dev", "npm run test:watch", "go run .", "go mod tidy", "make clean", "test -f go.mod",
		"pytest --version", "cat tide_test.go", "echo go test", "grep -r pytest .", "python check_user.py", "cargo add serde", "pip install pytest", "which pytest",
		"make -n test", "go test -n ./...", "./gradlew -m test", "ctest -N", "pytest --co -q", "cargo test -- --list", "just -n test", "npx vitest list", "rspec --dry-run",
		"python seed_test_data.py", "python test_login.py", "./test_server", "./scripts/latest.sh", "node scripts/create-test-user.js", "bash test-harness.sh",
		"rake -T", "rake db:migrate", "sail up", "php -S localhost:8000", "java -cp lib/junit.jar Main", "java -jar tides.jar", "dotnet run", "dotnet run --project src/TestData", "run_task serve",
		"make test-data", "npm run start:test", "./gradlew :test-utils:jar", "python tests/conftest.py",
		"git commit -m \"$(cat <<'E'\nFix it\n\ngo test ./... passes\nE\n)\"", "cat > notes <<E\npytest\nE",
	} {
		if found := Analyze(line, POSIX).Checks; len(found) > 0 {
			t.Errorf("%s: got %+v", line, found)
		}
	}
}

func editsOf(line Line) string {
	var edited []string
	for _, edit := range line.Edits {
		edited = append(edited, files.JoinPath(edit.Dir, edit.Path))
	}
	return strings.Join(edited, " ")
}

func TestShellEdits(t *testing.T) {
	for line, want := range map[string]string{
		"cat > a.go <<'E'\npackage a\nE": "a.go",
		"cat <<E | tee -a b.txt\nx\nE":   "b.txt",
		"cd sub && echo x >> c.txt":      "sub/c.txt",
		"sed -i 's/a/b/' a.go b.go":      "a.go b.go",
		"sed -i '' -e 's/a/b/' a.go":     "a.go",
		"perl -pi -e 's/a/b/' a.go":      "a.go",
		"git -C sub rm a.go; rm b.go":    "sub/a.go b.go",
		"git mv a.go b.go":               "a.go b.go",
		"python3 - <<'E'\np='a.py'\ns=open(p).read()\nopen(p,'w').write(s)\nE":         "a.py",
		"python -c \"Path('a.py').write_text('x')\"":                                   "a.py",
		"apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.go\n+x\n*** End Patch\nE": "a.go",
		"git apply <<'E'\n--- a/a.go\n+++ b/a.go\n@@\n-x\n+y\nE":                       "a.go",
		"F=a.go; sed -i s/a/b/ \"$F\"":                                                 "a.go",
		"go test | tee out.log":                                                        "",
		"sed -n '1,5p' a.go":                                                           "",
		"go test ./... > out.log":                                                      "",
		"ls 2>/dev/null >/dev/null":                                                    "",
		"cd $DIR && echo x > a":                                                        "",
		"echo x > $FILE; cp a *.b":                                                     "",
	} {
		if got := editsOf(Analyze(line, POSIX)); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestAPipedCheckNeverDecidesTheExitStatus(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		line := checks[random.IntN(len(checks))] + []string{" | cat", " || true", "; echo done", " &"}[random.IntN(4)]
		if got := Analyze(line, POSIX); got.Checks[0].Decides || got.OnlyChecksCanFail {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, seed := range []string{"cd a && go test ./... 2>&1 | head -n 3", "sed -i s/a/b/ f; cat > g <<E\nx\nE", "sudo env A=b timeout 5 bash -c 'make'", "python -m", "git", "nl -ba a.go | sed -n '1,9p'", `grep -n "a|b" f | sed -n '1p'`} {
		f.Add(seed)
	}
	f.Fuzz(checkInvariants)
}

// checkInvariants holds for any text in any dialect.
func checkInvariants(t *testing.T, text string) {
	checkPlainRead(t, text)
	for _, dialect := range []Dialect{POSIX, GitBash, PowerShell, Cmd} {
		line := Analyze(text, dialect)
		for _, edit := range line.Edits {
			if edit.Path == "" {
				t.Errorf("%q: an edit has no path", text)
			}
		}
		for _, check := range line.Checks {
			status := check.Signals.Status
			if check.Text == "" || !check.Covers(check) || status != nil && status.Nth >= len(line.StatusLabels) {
				t.Errorf("%q: got %+v", text, check)
			}
		}
		if line.OnlyLooks() && len(line.Checks) > 0 {
			t.Errorf("%q: got %+v", text, line)
		}
	}
}

func TestWhichCheckDecides(t *testing.T) {
	for text, want := range map[string]bool{
		"cd a && pytest && git status":         true,
		"set -e; pytest; echo done":            true,
		"set -o pipefail; pytest | tail":       true,
		"bash -eo pipefail -c 'pytest | tail'": true,
		"pytest || { echo no; exit 1; }; ls":   true,
		"pytest; exit $?":                      true,
		"set -e; set +e; pytest; echo done":    false,
		"set -e; pytest && echo ok; ls":        false,
		"(set -e); pytest; ls":                 false,
		"(pytest || exit 1); ls":               false,
		"pytest || exit 0":                     false,
		"test -f done || pytest":               false,
		"test -f done && exit 0; pytest":       false,
		"! pytest":                             false,
		"if true; then pytest; fi":             false,
		"pytest | tail; echo $?":               false,
		"pytest | tail; echo ${PIPESTATUS[0]}": true,
	} {
		if got := onlyCheck(t, text, POSIX).Decides; got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

// Work that grew faster than the text would allocate faster too.
func TestMemoryGrowsInStepWithTheText(t *testing.T) {
	for _, piece := range []string{"pytest a | tail; echo $?\n", "pytest && ", "pytest | ", "a=$a$a.; ", "cd some/folder; pytest; ", "export A=1; pytest; ", "echo x > a; ", "env "} {
		for _, dialect := range []Dialect{POSIX, PowerShell, Cmd} {
			allocated := func(count int) uint64 {
				var before, after runtime.MemStats
				text := "a=x; " + strings.Repeat(piece, count) + "ls"
				runtime.ReadMemStats(&before)
				Analyze(text, dialect)
				runtime.ReadMemStats(&after)
				return after.TotalAlloc - before.TotalAlloc
			}
			if small, large := allocated(300), allocated(3000); large > 20*small {
				t.Errorf("%q in dialect %d: %d bytes, then %d", piece, dialect, small, large)
			}
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	texts := []string{
		"sed -n '1,220p' src/fares.ts", `rg -n "childFare\(" src | head -20`, "git status --short", "git diff --stat",
		"cd api && go test ./... -run TestFare 2>&1 | tail -30", "git add -A && git commit -m 'Halve the child fare'",
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		Analyze(texts[i%len(texts)], POSIX)
	}
}
