package host

import (
	"slices"
	"strings"
	"testing"
)

func TestProgramsAreRecognisedOnEverySystem(t *testing.T) {
	const modules = `C:\Users\A B\AppData\Roaming\npm\node_modules\`
	for _, test := range []struct {
		name    string
		args    []string
		program string
		want    bool
	}{
		{"codex.exe", nil, "codex", true},
		{"codex-x86_64-pc-windows-msvc.exe", nil, "codex", true},
		{"codex-aarch64-ap", nil, "codex", true},
		{"codex-code-mode-host", nil, "codex", false},
		{"2.1.4", []string{"claude", "--resume"}, "claude", true},
		{"Claude", []string{"/Applications/Claude.app/Contents/MacOS/Claude"}, "claude", false},
		{"node", []string{"node", "--no-warnings", "-r", "./hook.js", "/opt/homebrew/bin/gemini"}, "gemini", true},
		{"node", []string{"node", "build.js", "gemini"}, "gemini", false},
		{"node.exe", []string{`C:\Program Files\nodejs\NODE.EXE`, modules + `@google\gemini-cli\dist\index.js`}, "gemini", true},
		{"node.exe", []string{"node", modules + `@anthropic-ai\claude-code\cli.js`}, "claude", true},
		{"node.exe", []string{"node", modules + `@openai\codex\bin\codex.js`}, "codex", true},
		{"node.exe", []string{"node", modules + `@google\gemini-cli\node_modules\helper\index.js`}, "gemini", false},
		{"node.exe", []string{"node", modules + `gemini-mcp\index.js`}, "gemini", false},
		{"cmd.exe", []string{"cmd.exe", "/d", "/s", "/c", `C:\Users\A`, `B\npm\Gemini.CMD`, "-y"}, "gemini", true},
		{"cmd.exe", []string{"cmd.exe", "/C", `"gemini -y"`}, "gemini", true},
		{"cmd.exe", []string{"cmd.exe", "/c", "type", "gemini.cmd"}, "gemini", false},
		{"pwsh.exe", []string{"pwsh.exe", "-File", `C:\npm\copilot.ps1`}, "copilot", true},
		{"vim", []string{"vim", "claude"}, "claude", false},
	} {
		if names := ProgramNames(test.name, test.args); slices.Contains(names, test.program) != test.want {
			t.Errorf("%+v: got %q", test, names)
		}
	}
}

func TestServersAreToldFromCommandsThatEnd(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"npm run dev", "pnpm --filter web dev", "yarn dev:api", "npm start", "npm run test:watch", "node node_modules/.bin/vite",
			"python3 manage.py runserver", "python -m http.server 8000", "python3 server.py", "go run ./cmd/server", "cargo watch -x test",
			"jest --watch", "tsc -w", "docker compose up", "postgres -D data", "tail -f a.log", "mvn spring-boot:run",
		},
		false: {
			"", "vite build", "go test ./server", "pytest server", "python3 backfill.py --env dev", "prisma migrate dev", "npm run dev:build",
			"git checkout dev", "node index.js", "make tables", "tail -n 5 a.log",
		},
	} {
		for _, command := range commands {
			if StartsServer(strings.Fields(command)) != want || StartsServer([]string{command}) != want {
				t.Errorf("%q: want %t", command, want)
			}
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add(`cmd.exe /c "C:\a b\codex.cmd" x`)
	f.Add("node -r a node_modules/@a/b-cli/c.mjs")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		StartsServer(args)
		for _, name := range ProgramNames(args[0], args) {
			if strings.ContainsAny(name, `/\`) {
				t.Errorf("%q is no name", name)
			}
		}
	})
}
