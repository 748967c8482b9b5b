package shell

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestDialectOfACall(t *testing.T) {
	for _, test := range []struct {
		shell, tool, dir, text string
		want                   Dialect
	}{
		{"", "Bash", "/work", "ls", POSIX},
		{"", "Bash", "C:/Work", "ls", GitBash},
		{"", "PowerShell", "/work", "ls", PowerShell},
		{`C:\Program Files\PowerShell\7\pwsh.exe`, "exec_command", "C:/Work", "ls", PowerShell},
		{"CMD.EXE", "exec_command", "C:/Work", "dir", Cmd},
		{"bash", "exec_command", "C:/Work", "ls", GitBash},
		{"", "exec_command", "C:/Work", "go test ./...", PowerShell},
		{"", "exec_command", "C:/Work", "cmd /c rd /s /q build", PowerShell},
		{"", "bash", "C:/Work", "cat > a <<E\nx\nE", GitBash},
		{"", "bash", "C:/Work", "CI=1 npm test", GitBash},
		{"", "execute_command", "C:/Work", `cd /d C:\Work && npm test`, Cmd},
	} {
		if got := Analyze(test.text, DialectOf(test.shell, test.tool, test.dir)).Dialect; got != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

func TestGitBashDrives(t *testing.T) {
	line := Analyze("cd /c/Work/Ferry && pytest; echo x > /d/notes.txt; cat /c/Work/a.py; echo y > nul", GitBash)
	if line.Checks[0].Dir != "C:/Work/Ferry" || editsOf(line) != "D:/notes.txt" || line.Reads[0] != "C:/Work/a.py" {
		t.Errorf("got %+v", line)
	}
	if dir := Analyze("cd /c/Work && pytest", POSIX).Checks[0].Dir; dir != "/c/Work" {
		t.Errorf("got %s outside Windows", dir)
	}
}

func TestInFolderLeadsBackToTheFolder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := strings.Split("a| |;|'|$x|`|&|(|)|#|é|%p%|^|[1]|-|,|!|=|{|@", "|")
	for range 2000 {
		dir := "app" + randomText(random, pieces, 3)
		for _, dialect := range []Dialect{POSIX, GitBash, PowerShell, Cmd} {
			text := InFolder(dir, "npm test", dialect)
			line := Analyze(text, dialect)
			if len(line.Checks) != 1 || line.Checks[0].Dir != dir || len(line.Programs) != 1 {
				t.Fatalf("%s in dialect %d: got %+v", text, dialect, line)
			}
		}
	}
}
