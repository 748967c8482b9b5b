package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// lines are command lines of one dialect.
type lines map[Dialect][]string

func (l lines) each(test func(text string, line Line)) {
	for dialect, texts := range l {
		for _, text := range texts {
			test(text, Analyze(text, dialect))
		}
	}
}

var (
	lookingLines = lines{
		POSIX: {
			"git branch --show-current", "git branch -a --list 'fix/*'", "git remote -v", "git stash list", "git -C api log -3", "git config user.name", "git tag",
			"node --version", "node -v", "go version", "gh pr view 12", "gh api repos/a/b", "docker ps", "kubectl -n shop get pods", "npm ls",
			"jq .name package.json", "find . -name '*.go' | xargs grep -l fare | sort | uniq -c", "sed -n '/^func /,/^}/p' a.go", "awk 'NR>5 {print $1}' a",
			"ls -la 2>/dev/null || echo none", `for f in $(git ls-files); do wc -l "$f"; done`, "command -v go", "gofmt -l .", "cd api && pwd", "[[ -f a ]] && cat a",
		},
		PowerShell: {
			"Get-Content fares.py -TotalCount 9", "gci -Recurse | Where-Object { $_.Name -match 'x' } | select Name | Format-Table", "Select-String -Path *.py -Pattern fare",
			`$a = Get-Content a.json -Raw | ConvertFrom-Json; "name: $($a.name.Trim())"`, "if (Test-Path a) { 'yes' } else { 'no' }", "git status > $null",
			"Remove-Item a -WhatIf", "foreach ($f in 'a', 'b') { get-item $f }", "gci | select @{n='kb'; e={$_.Length / 1KB}}",
		},
		Cmd: {"dir /s /b *.go", "type a.txt | findstr fare", "if exist a.txt (echo yes) else (echo no)", "@echo off\r\nrem del a\r\nwhere go 2>nul"},
	}
	otherLines = lines{
		POSIX: {
			"go test ./...", "gofmt -w .", "git add -A", "git switch -c fares", "git stash", "git branch fares", "mkdir a", "mv a b", "sed -i s/a/b/ a.go",
			"psql -f up.sql", "curl localhost", "python gen.py", "./cat a", "npm install", "npm run dev", "$TOOL a", `bash -c "$SCRIPT"`, "eval x", "source setup.sh",
			"echo $(./gen)", "cat <(./gen)", "cat <<E\n$(./gen)\nE", "X=$(./gen) ls", "case a in a) ./gen;; esac", "f() { ./gen; }", "ls 'unclosed",
			"echo x > /etc/motd", "echo x >> ~/.profile", "echo x > ../a", "echo x > $F", "ls 2> /etc/log", "cp a .git/hooks/pre-commit", "cd /etc && touch a",
			"find . -exec touch {} +", "ls | xargs sed -i s/a/b/", "sed -n 'w out' a", `awk '{print > "out"}' a`, "sort -o /etc/a a", "uniq a b",
			"git checkout docs", "git config user.name x", "git remote add up url", "git pull", "git rebase main", "git reset HEAD~1", strings.Repeat("env ", 20) + "./gen",
		},
		PowerShell: {
			`.\setup.ps1`, "Invoke-Expression $x", "gci | % Delete", "(Get-Item a).Delete()", "Get-Content (./gen)", "Format-Volume -DriveLetter D", "$a.b = ./gen", "[string]$a=gen", "7z x a.zip",
			`Set-Content C:\Windows\a.ini x`, "powershell -EncodedCommand AAAA", "Get-Content 'unclosed",
		},
		Cmd: {"setup.bat", "for /f %a in ('gen') do echo %a"},
	}
)

func TestWhatOnlyLooks(t *testing.T) {
	lookingLines.each(func(text string, line Line) {
		if !line.OnlyLooks() || line.MayWrite() {
			t.Errorf("%q: got %+v", text, line)
		}
	})
}

func TestWhatMayChangeSomething(t *testing.T) {
	otherLines.each(func(text string, line Line) {
		if line.OnlyLooks() {
			t.Errorf("%q: got %+v", text, line)
		}
	})
}

func TestAnUnknownCommandSpoilsAnyLine(t *testing.T) {
	lookingLines.each(func(text string, line Line) {
		if Analyze(text+"\nfrobnicate", line.Dialect).OnlyLooks() || Analyze("frobnicate\n"+text, line.Dialect).OnlyLooks() {
			t.Errorf("%q hides the command beside it", text)
		}
	})
}

func TestRisks(t *testing.T) {
	for want, risky := range map[Risk]lines{
		"push": {
			POSIX:      {"git add . && git push -f", "git -C api push", "docker push shop", "echo $(git push)"},
			PowerShell: {"& git push --force", "go vet ./...; if ($?) { git push }", "$out = git push 2>&1", "try { GIT.EXE push } catch { }", "do { ls } while ($a)\ngit push", "function f { return git push }"},
			Cmd:        {"go vet ./... && git push"},
		},
		"delete": {
			POSIX: {
				"rm -rf data", "rm fares.db", "git reset --hard", "git checkout -- a.go", "git stash drop", "find . -delete", "terraform destroy", "aws s3 rm s3://a",
				"aws ec2 terminate-instances", `psql "$URL" -c "DELETE FROM a"`, "sqlite3 a.db <<E\ndrop table a;\nE", "npx prisma migrate reset", "rake db:drop", "docker compose down -v",
			},
			PowerShell: {"Remove-Item -Recurse -Force build", "rm -r -fo build", "rm -rf build", "cmd /c rd /s /q build", "gci *.log | ri", "gci | % { del $_ }"},
			Cmd:        {"del /q *.log", "if exist build rmdir /s /q build", `if not "%A%" == "b c" (echo no) else del a`, `powershell -NoProfile -Command "Remove-Item build -Recurse"`},
			GitBash:    {"cmd //c del a.txt"},
		},
		"deploy":      {POSIX: {"terraform apply", "./deploy.sh production", "bash scripts/deploy.sh", "make test deploy", "npm run deploy:web", "vercel --prod"}, PowerShell: {`.\Deploy-Site.ps1`}},
		"publish":     {POSIX: {"npm publish", "cargo publish", "gh pr create", "gh api repos/a/b/issues -f title=x", "./gradlew publish", "dotnet nuget push a.nupkg", "mvn clean deploy"}},
		"credentials": {POSIX: {"ssh host ls", "gh auth token", "cat ~/.aws/credentials", "kubectl get secret db"}},
		"": {POSIX: {
			"git stash push", "git commit -m push", "kubectl get pods", "gh pr list --search create", "rm /tmp/a.log", "npm publish --dry-run", "./gradlew assembleRelease", "cat deploy.sh",
		}},
	} {
		risky.each(func(text string, line Line) {
			if line.Risk != want {
				t.Errorf("%q: got %q, want %q", text, line.Risk, want)
			}
		})
	}
}

func TestTheRiskyCommandIsNamed(t *testing.T) {
	if got := Analyze("git commit -am x && git push -u origin tides | tail -1; rm a", POSIX).RiskText; got != "git push -u origin tides" {
		t.Errorf("got %q", got)
	}
}

func TestReads(t *testing.T) {
	for _, test := range []struct {
		dialect    Dialect
		text, want string
	}{
		{POSIX, "cat a.go b.go; head -n 5 a.go; nl -ba c.go | sed -n '1,9p'", "a.go b.go c.go"},
		{POSIX, "cd api && sed -n -e 1p a.go && jq -r .name /etc/p.json", "api/a.go /etc/p.json"},
		{POSIX, "sed -i s/a/b/ a.go; cat $F; rg fare src", ""},
		{PowerShell, `Get-Content -Tail 5 .\src\a.py, b.py; type -LiteralPath 'c d.py'`, "src/a.py b.py c d.py"},
		{Cmd, `type src\a.py`, "src/a.py"},
	} {
		if got := strings.Join(Analyze(test.text, test.dialect).Reads, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.text, got, test.want)
		}
	}
}

func TestTreeChanges(t *testing.T) {
	kinds := map[GitKind]string{Stash: "stash", Unstash: "unstash", Switch: "switch", RestoreFrom: "restore"}
	for text, want := range map[string][]string{
		"git stash && pytest; git stash pop":                        {"0 stash ", "1 unstash "},
		"pytest; git stash push -u -m list; git stash apply":        {"1 stash ", "1 unstash "},
		"git stash -q; git checkout main && pytest; git checkout -": {"0 stash ", "0 switch main", "1 switch -"},
		"git switch --detach v1.2; git switch @{-1}":                {"0 switch v1.2", "0 switch -"},
		"git checkout -b fares; git switch -c rates origin/main":    {"0 switch rates"},
		"git checkout main -- a.go; git restore --source=HEAD~1 a":  {"0 restore main", "0 restore HEAD~1"},
		"git checkout $REV; git checkout release/1.x":               {"0 switch ", "0 switch release/1.x"},
		"git stash list; git stash show -p; git stash create":       nil,
		"git stash drop; git checkout a.go; git checkout -- a":      nil,
		"git checkout .; git restore a; git restore -S -s HEAD~1 a": nil,
		"echo git stash; git log --grep checkout; git stash --help": nil,
	} {
		var got []string
		for _, step := range Analyze(text, POSIX).Git {
			if kinds[step.Kind] != "" {
				got = append(got, fmt.Sprint(step.ChecksBefore, " ", kinds[step.Kind], " ", step.Target))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
