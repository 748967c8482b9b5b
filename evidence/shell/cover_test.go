package shell

import (
	"testing"

	"mcp-recover/internal/files"
)

// onlyCheck returns a line's one check, as run in /work.
func onlyCheck(t *testing.T, text string, dialect Dialect) Check {
	t.Helper()
	found := Analyze(text, dialect).Checks
	if len(found) != 1 {
		t.Fatalf("%s: got the checks %+v", text, found)
	}
	check := found[0]
	if check.Dir != UnknownDir {
		check.Dir = files.JoinPath("/work", check.Dir)
	}
	return check
}

func TestTwoSpellingsOfOneCheck(t *testing.T) {
	for _, pair := range [][2]string{
		{"go test ./...", "timeout 90 go test -v -count=1 -timeout 30s ./... 2>&1 | tail"},
		{"go test ./...", "gotestsum --format dots -- ./..."},
		{"go test -run=A ./api ./util", "go test ./util/ ./api -run A"},
		{"pytest", "uv run python -m pytest -xvs --tb=short --color=no -n4"},
		{"pytest tests", "NO_COLOR=1 .venv/bin/pytest -q -ra ./tests/"},
		{"npm test", "npm run test --silent"},
		{"npm test", "CI=true pnpm t -- --reporter=dot --watch=false"},
		{"npm run lint", "node --run lint"},
		{"npx vitest run", "yarn vitest --run --reporter verbose"},
		{"cargo test", "RUST_BACKTRACE=1 cargo t --color never -- --nocapture"},
		{"mvn test", "./mvnw -B -q clean test"},
		{"gradle test", "./gradlew test --console=plain --no-daemon"},
		{"dotnet test", `dotnet test --nologo -v q --logger "console;verbosity=normal"`},
		{"rspec", "bundle exec rspec --format documentation"},
		{"phpunit", "php vendor/bin/phpunit --testdox"},
		{"make test", "make -j 4 -s test"},
		{"python -m unittest", "python3 -m unittest discover -v"},
	} {
		a := onlyCheck(t, pair[0], POSIX)
		b := onlyCheck(t, pair[1], POSIX)
		if a.Key != b.Key || !a.Covers(b) || !b.Covers(a) {
			t.Errorf("%q has the key %q, and %q has %q", pair[0], a.Key, pair[1], b.Key)
		}
	}
}

func TestAWiderRunCoversANarrowerOneOnly(t *testing.T) {
	for _, pair := range [][2]string{
		{"go test ./...", "go test ./util"},
		{"go test ./...", "cd api && go test ."},
		{"go test ./...", "go -C api test ./..."},
		{"go test ./...", "go build ./..."},
		{"go test ./...", "go test -short ./..."},
		{"go test -race ./...", "go test ./..."},
		{"go test ./api/...", "go test -run TestFare ./api/fares"},
		{"go test ./api ./util", "go test ./api"},
		{"golangci-lint run", "golangci-lint run ./api/..."},
		{"pytest", "pytest tests/x.py -k foo"},
		{"pytest", "pytest --lf"},
		{"pytest tests/x.py", "pytest tests/x.py::TestFare::test_child"},
		{"pytest", "cd tests && pytest"},
		{"python -m unittest tests.test_a", "python -m unittest tests.test_a.Fares"},
		{"npm test", "npm test -- fares -t child"},
		{"pnpm -r test", "pnpm --filter web test"},
		{"turbo run test lint", "turbo run test --filter=web"},
		{"npx jest", "npx jest src/a.test.ts"},
		{"npx eslint .", "npx eslint src"},
		{"cargo test", "cargo test child_fare"},
		{"cargo test", "cargo check"},
		{"cargo test --workspace", "cargo test -p fares --lib"},
		{"mvn test", "mvn test -Dtest=FareTest -pl core"},
		{"mvn verify", "mvn test"},
		{"mvn package", "mvn package -DskipTests"},
		{"./gradlew test", "./gradlew :app:test --tests FareTest"},
		{"./gradlew build", "./gradlew build -x test"},
		{"dotnet test", "dotnet test --filter Name~Fare"},
		{"dotnet test", "dotnet build"},
		{"rspec spec/a_spec.rb", "rspec spec/a_spec.rb:12"},
		{"bin/rails test", "bin/rails test test/models/fare_test.rb"},
		{"phpunit", "phpunit --filter child"},
		{"ctest", "ctest -R fare"},
		{"make lint test", "make test"},
		{"mise run test", "mise run test -- -run TestFare -v"},
	} {
		wide := onlyCheck(t, pair[0], POSIX)
		narrow := onlyCheck(t, pair[1], POSIX)
		if !wide.Covers(narrow) || narrow.Covers(wide) {
			t.Errorf("%q covers %q: %t, and the other way: %t", pair[0], pair[1], wide.Covers(narrow), narrow.Covers(wide))
		}
	}
}

func TestRunsThatSayNothingOfEachOther(t *testing.T) {
	for _, pair := range [][2]string{
		{"pytest", "npm test"},
		{"pytest", "npx jest"},
		{"npm test", "npm run test:e2e"},
		{"npm test", "bun test"},
		{"npm test", "cd web && npm test"},
		{"npm test", "npm --prefix web test"},
		{"pnpm test", "pnpm --filter web test"},
		{"pnpm --filter api exec vitest run", "pnpm --filter web exec vitest run"},
		{"go test", "go test ./api"},
		{"go test ./api", "go test ./api/fares"},
		{"go test ./api/...", "go test ./apiv2/..."},
		{"go test ./...", "go vet ./..."},
		{"go test ./...", "go test -tags integration ./..."},
		{"go test ./...", "GOOS=windows go test ./..."},
		{"go test -run A ./...", "go test -run B ./..."},
		{"go test $A", "go test $B"},
		{"pytest", "export DB=postgres; pytest"},
		{"pytest", "env DB=postgres pytest"},
		{"pytest", "pytest -m slow"},
		{"pytest", "git diff --name-only | xargs pytest"},
		{"pytest tests/test_a.py", "pytest tests/test_ab.py"},
		{"cd $A && pytest", "cd $B && pytest"},
		{"docker compose exec api pytest", "docker compose exec worker pytest"},
		{"tox -e py311", "tox -e lint"},
		{"cargo test", "cargo test --features gpu"},
		{"cargo test", "cargo test -- --ignored"},
		{"make test", "make test SUITE=slow"},
		{"make test", "make -C api test"},
		{"just test", "just test integration"},
		{"./test.sh", "./api/test.sh"},
	} {
		a := onlyCheck(t, pair[0], POSIX)
		b := onlyCheck(t, pair[1], POSIX)
		if a.Covers(b) || b.Covers(a) {
			t.Errorf("%q covers %q: %t, and the other way: %t", pair[0], pair[1], a.Covers(b), b.Covers(a))
		}
	}
}

func TestCoveringIsTransitive(t *testing.T) {
	var runs []Check
	for _, folder := range []string{"", "cd api && "} {
		for _, program := range []string{"go test", "go build", "go test -race", "pytest", "npx jest"} {
			for _, args := range []string{"", " ./...", " ./api", " ./api/...", " -k x", " -run X ./..."} {
				runs = append(runs, onlyCheck(t, folder+program+args, POSIX))
			}
		}
	}
	for _, a := range runs {
		for _, b := range runs {
			for _, c := range runs {
				if a.Covers(b) && b.Covers(c) && !a.Covers(c) {
					t.Fatalf("%q covers %q, which covers %q", a.Text, b.Text, c.Text)
				}
			}
		}
	}
}

func TestACheckRunsAsItRan(t *testing.T) {
	for _, test := range []struct {
		dialect    Dialect
		line, want string
	}{
		{POSIX, `TZ=UTC timeout 9 pytest -k 'a and b' 2>&1 | tail`, `TZ=UTC timeout 9 pytest -k 'a and b'`},
		{POSIX, "export DB=test; unused=1; source .venv/bin/activate && pytest", "export DB=test && source .venv/bin/activate && pytest"},
		{POSIX, "P=./api; go test $P", "P=./api && go test $P"},
		{POSIX, "(export DB=test); pytest", "pytest"},
		{POSIX, "for p in a b; do go test ./$p; done", "for p in a b; do go test ./$p; done"},
		{POSIX, "cd ~/ferry && make test", "cd ~/ferry && make test"},
		{POSIX, "docker exec web sh -c 'cd api && pytest'", "docker exec web sh -c 'cd api && pytest'"},
		{POSIX, "rm log; docker exec web sh -c pytest", "docker exec web sh -c pytest"},
		{POSIX, "timeout 9 sh -c 'pytest && git push'", "pytest"},
		{PowerShell, `$env:DB = 'test'; & "C:\Program Files\Go\bin\go.exe" test ./... 2>&1 | select -Last 3`, `$env:DB = 'test'; & "C:\Program Files\Go\bin\go.exe" test ./...`},
		{PowerShell, "cmd /c npm test", "cmd /c npm test"},
		{Cmd, `set "DB=test" && call npm test > nul`, `set "DB=test"&& npm test`},
	} {
		if got := onlyCheck(t, test.line, test.dialect).Text; got != test.want {
			t.Errorf("%s: got %q, want %q", test.line, got, test.want)
		}
	}
}
