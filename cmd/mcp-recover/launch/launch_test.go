package launch

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
)

const echoVariable = "LAUNCH_TEST_ECHO"

// TestMain lets this program stand in for a client: it prints its arguments.
func TestMain(m *testing.M) {
	if os.Getenv(echoVariable) != "" {
		_ = json.NewEncoder(os.Stdout).Encode(os.Args[1:])
		return
	}
	m.Run()
}

func TestArgumentsArriveUnchanged(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if runtime.GOOS == "windows" {
		shim := filepath.Join(dir, "my client (x86).cmd")
		if err := os.WriteFile(shim, []byte("@\""+program+"\" %*\r\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		program = shim
	}
	args := []string{"mcp", "", `C:\R&D\my tools\`, "a|b>c", "(x86)", "$HOME;'é'", "a&echo"}
	cmd, err := Command(t.Context(), host.Env{Dir: dir, Vars: append(os.Environ(), echoVariable+"=1")}, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	output, err := cmd.Output()
	var got []string
	if err != nil || json.Unmarshal(output, &got) != nil || !slices.Equal(got, args) {
		t.Errorf("the program got %s (%v)", output, err)
	}
}

func TestShimLine(t *testing.T) {
	got, err := shimLine(`C:\my npm\claude.cmd`, []string{"add", `D:\R&D\`, ""})
	if want := `cmd.exe /d /v:off /s /c ""C:\my npm\claude.cmd" "add" "D:\R&D\\" """`; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	for _, arg := range []string{`say "hi"`, "%PATH%", "two\nlines", strings.Repeat("x", maxShimLine)} {
		if line, err := shimLine("claude.cmd", []string{arg}); err == nil {
			t.Errorf("%.20q was accepted: %.80s", arg, line)
		}
	}
}

func TestOnlyWindowsHasShims(t *testing.T) {
	onWindows := runtime.GOOS == "windows"
	for path, want := range map[string]bool{"codex.CMD": onWindows, "codex.bat": onWindows, "codex.exe": false, "cmd": false} {
		if got := isShim(path); got != want {
			t.Errorf("isShim(%s) is %v", path, got)
		}
		if refused := Check(path, "100%") != nil; refused != want {
			t.Errorf("%s: a percent sign is refused: %v", path, refused)
		}
	}
}
