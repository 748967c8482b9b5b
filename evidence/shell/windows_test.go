package shell

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

func TestChecksOnWindows(t *testing.T) {
	for _, test := range []struct {
		dialect        Dialect
		text, key, dir string
		decides        bool
		view           View
	}{
		{PowerShell, `& "C:\Program Files\Go\bin\go.exe" test ./...`, "go test ...", "", true, View{}},
		{PowerShell, `& .\.venv\Scripts\python.exe -m pytest tests\a.py`, "pytest tests/a.py", "", true, View{}},
		{PowerShell, `cd C:\Work\Ferry\; NPM.CMD test # all of them`, "npm test", "C:/Work/Ferry", true, View{}},
		{PowerShell, "$web = 'my web'\r\nSet-Location -Path $web\r\nnpm `\r\n  test\r\n", "npm test", "my web", true, View{}},
		{PowerShell, "Push-Location api; Pop-Location; cargo test; git status", "cargo test", "", false, View{}},
		{PowerShell, "cargo test; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }; git status", "cargo test", "", true, View{}},
		{PowerShell, "git status; if ($?) { cargo test }", "cargo test", "", true, View{}},
		{PowerShell, "cmd /c npm test", "npm test", "", true, View{}},
		{PowerShell, `powershell -ExecutionPolicy Bypass -File .\scripts\test.ps1`, "scripts/test.ps1", "", true, View{}},
		{PowerShell, `pwsh -NoProfile -Command "dotnet test"`, "dotnet test", "", true, View{}},
		{PowerShell, "Invoke-Pester -Path tests -Output Detailed", "invoke-pester tests", "", false, View{}},
		{PowerShell, "pytest 2>&1 | Tee-Object log | Out-String | Select-Object -Last 9", "pytest", "", false, View{TailLines: 9}},
		{PowerShell, "pytest | select -First 9", "pytest", "", false, View{HeadLines: 9}},
		{PowerShell, "pytest | Select-String passed", "pytest", "", false, View{Filtered: true, HidesFailures: true}},
		{PowerShell, "pytest | Out-File log", "pytest", "", false, View{Hidden: true}},
		{PowerShell, "pytest *> $null", "pytest", "", true, View{Hidden: true}},
		{PowerShell, "$out = pytest", "pytest", "", false, View{Hidden: true}},
		{Cmd, `cd /d "C:\My Work" && call gradlew.bat test 2>&1`, "gradle test", "C:/My Work", true, View{}},
		{Cmd, `(pytest > nul) & echo done`, "pytest", "", false, View{Hidden: true}},
		{Cmd, `pytest || exit /b 1`, "pytest", "", true, View{}},
	} {
		line := Analyze(test.text, test.dialect)
		if len(line.Checks) != 1 || len(line.Edits) > 0 {
			t.Errorf("%s: got %+v", test.text, line)
			continue
		}
		got := line.Checks[0]
		if got.Key != test.key || got.Dir != test.dir || got.Decides != test.decides || got.View != test.view {
			t.Errorf("%s: got %+v", test.text, got)
		}
	}
}

func TestEditsOnWindows(t *testing.T) {
	written := []history.Edit{{Path: "src/a.py", Op: history.Write, New: "A = 'x'\n"}}
	changed := []history.Edit{{Path: "src/a.py"}}
	moved := []history.Edit{{Path: "src/a.py", Op: history.Delete}, {Path: "src/b.py", From: "src/a.py", Form: history.Unchanged}}
	for _, test := range []struct {
		dialect Dialect
		text    string
		want    []history.Edit
	}{
		{PowerShell, `Set-Content -Path src\a.py -Value 'A = ''x'''`, written},
		{PowerShell, `set-content -val "A = 'x'" src/a.py -Force`, written},
		{PowerShell, "@'\r\nA = 'x'\r\n'@ | Set-Content -Encoding utf8 src/a.py", written},
		{PowerShell, "$name = 'A'; $text = @\"\n$name = 'x'\n\"@\n$text | Out-File -FilePath:src/a.py", written},
		{PowerShell, `"A = 'x'" > src\a.py`, written},
		{PowerShell, `New-Item -Path src -Name a.py -Value "A = 'x'"`, written},
		{PowerShell, `Add-Content src\a.py B`, []history.Edit{{Path: "src/a.py", New: "B\n"}}},
		{PowerShell, `(Get-Content src\a.py) -replace '1','2' | Set-Content src\a.py`, changed},
		{PowerShell, `$p = 'src\a.py'; [System.IO.File]::WriteAllText($p, $text)`, changed},
		{PowerShell, `Copy-Item a.py -Destination src\`, []history.Edit{{Path: "src/a.py", From: "a.py", Form: history.Unchanged}}},
		{PowerShell, `Move-Item src\a.py src\b.py`, moved},
		{PowerShell, `Rename-Item src\a.py -NewName b.py`, moved},
		{PowerShell, `Remove-Item a, b -ErrorAction SilentlyContinue`, []history.Edit{{Path: "a", Op: history.Delete}, {Path: "b", Op: history.Delete}}},
		{PowerShell, "echo x > nul; echo x > $null; ni -ItemType Directory a; Set-Content $unknown x", nil},
		{Cmd, `echo A = 'x'> src\a.py`, written},
		{Cmd, `ren src\a.py b.py >NUL`, moved},
	} {
		var got []history.Edit
		for _, edit := range Analyze(test.text, test.dialect).Edits {
			got = append(got, edit.Edit)
		}
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("%q: got %+v, want %+v", test.text, got, test.want)
		}
	}
}

var powerShellPieces = []string{
	"pytest", "git push", "Remove-Item a", " ", "\n", "\r\n", ";", "|", "&&", "&", "'", `"`, "`", "$", "$(", "(", ")", "{", "}", "@{", "@'", "<#", "#", ">", "2>&1", ",", "=", "if ($?) ", "%", "^", "é",
}

// randomText joins between one and most of the pieces.
func randomText(random *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range 1 + random.IntN(most) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestQuotedTextIsNeverACommand(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	escape := strings.NewReplacer("`", "``", `"`, "`\"", "$", "`$")
	for range 1000 {
		text := "x" + randomText(random, powerShellPieces, 10) + "x"
		for _, quoted := range []string{"'" + strings.ReplaceAll(text, "'", "''") + "'", `"` + escape.Replace(text) + `"`, "@'\n" + text + "\n'@"} {
			line := Analyze(quoted+" | Set-Content notes.txt", PowerShell)
			if len(line.Checks) > 0 || line.Risk != "" || len(line.Edits) != 1 || line.Edits[0].New != text+"\n" {
				t.Fatalf("%q: got %+v", quoted, line)
			}
		}
	}
}

func TestTheDialectsAgreeOnWhatTheyShare(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	commands := []string{"go test ./...", "npm run lint 2>&1", "cd api", "git stash", "git push", "git status", "pytest > log", "echo hello > a.txt", "frobnicate"}
	var pieces []string
	for _, command := range commands {
		pieces = append(pieces, " && "+command, " || "+command, "\n"+command)
	}
	for range 1000 {
		text := randomText(random, commands, 1) + randomText(random, pieces, 3)
		want := Analyze(text, POSIX)
		for i := range want.Edits {
			want.Edits[i].Form = history.Sketch // the others' encodings and line ends are not known
		}
		for _, dialect := range []Dialect{PowerShell, Cmd} {
			got := Analyze(text, dialect)
			got.Dialect = POSIX
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%q in dialect %d:\n got %+v\nwant %+v", text, dialect, got, want)
			}
		}
	}
}

func TestAnyTextCanBeAnalysed(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 5000 {
		checkInvariants(t, randomText(random, powerShellPieces, 10))
	}
}

func FuzzWindowsDialects(f *testing.F) {
	for _, seed := range []string{
		`& "C:\a b\go.exe" test; if ($?) { git push } else { 'no' }`,
		"@\"\n$(gc a)\n\"@ | Set-Content -Path:b,c 2>$null",
		"foreach ($a in @{b={1}}) { [IO.File]::WriteAllText($a, 'x') } <# c #>",
		`cd /d %A% && if not exist "a" (del /s b^&c) else for %f in (*) do echo %f >nul`,
	} {
		f.Add(seed)
	}
	f.Fuzz(checkInvariants)
}
