package shell

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var checks = []string{
	"go test ./...", "go -C api vet ./...", "golangci-lint run", "CGO_ENABLED=0 go build ./...",
	"python3 -m unittest discover", "uv run --with x pytest -q", ".venv/bin/python3.12 -m pytest", "poetry run mypy src", "ruff check .", "python manage.py test",
	"npm test", "npm run test:unit", "pnpm --filter web lint", "yarn jest", "npx vitest run", "npx tsc --noEmit", "node --test", "pnpm --filter web exec vitest run", "node test/run.js", "bun test", "deno task test",
	"cargo +nightly clippy", "cargo nextest run", "./mvnw -q clean verify", "./gradlew :app:testDebugUnitTest", "sbt test", "dotnet test",
	"bundle exec rspec", "bin/rails test", "rake spec", "ruby -Itest test/tide_test.rb", "vendor/bin/phpunit", "php artisan test", "composer test",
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
		"git commit -m \"$(cat <<'E'\nFix it\n\ngo test ./... passes\nE\n)\"", "cat > notes <<E\npytest\nE",
	} {
		if found := Analyze(line, POSIX).Checks; len(found) > 0 {
			t.Errorf("%s: got %+v", line, found)
		}
	}
}

func TestShellEdits(t *testing.T) {
	for line, want := range map[string]string{
		"cat > a.go <<'E'\npackage a\nE": "a.go",
		"cat <<E | tee -a b.txt\nx\nE":   "b.txt",
		"cd sub && echo x >> c.txt":      "sub/c.txt",
		"sed -i 's/a/b/' a.go b.go":      "a.go b.go",
		"sed -i '' -e 's/a/b/' a.go":     "a.go",
		"perl -pi -e 's/a/b/' a.go":      "a.go",
		"git mv a.go b.go":               "a.go b.go",
		"python3 - <<'E'\np='a.py'\ns=open(p).read()\nopen(p,'w').write(s)\nE":         "a.py",
		"python -c \"Path('a.py').write_text('x')\"":                                   "a.py",
		"apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.go\n+x\n*** End Patch\nE": "a.go",
		"git apply <<'E'\n--- a/a.go\n+++ b/a.go\n@@\n-x\n+y\nE":                       "a.go",
		"sed -n '1,5p' a.go":        "",
		"go test ./... > out.log":   "",
		"ls 2>/dev/null >/dev/null": "",
		"cd $DIR && echo x > a":     "",
		"echo x > $FILE; cp a *.b":  "",
	} {
		var files []string
		for _, edit := range Analyze(line, POSIX).Edits {
			files = append(files, strings.TrimPrefix(edit.Dir+"/"+edit.Path, "/"))
		}
		if got := strings.Join(files, " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestRisks(t *testing.T) {
	for line, want := range map[string]string{
		"git add . && git push -f": "push", "git stash push": "", "rm -rf data": "delete", "npm publish": "publish",
		"terraform apply": "deploy", "git commit -m push-button": "", "kubectl get pods": "",
	} {
		if got := Analyze(line, POSIX).Risk; got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestAPipedCheckNeverDecidesTheExitStatus(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		line := checks[random.IntN(len(checks))] + []string{" | cat", " || true", "; echo done", " &"}[random.IntN(4)]
		if got := Analyze(line, POSIX); got.Checks[0].Decides || got.Blames {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, seed := range []string{"cd a && go test ./... 2>&1 | head -n 3", "sed -i s/a/b/ f; cat > g <<E\nx\nE", "sudo env A=b timeout 5 bash -c 'make'", "python -m", "git", `grep -n "a|b" f | sed -n '1p'`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := Analyze(text, POSIX)
		for _, edit := range line.Edits {
			if edit.Path == "" {
				t.Error("an edit has no path")
			}
		}
	})
}
