package install

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
)

func claudeTarget(t testing.TB) Target { return targetsOf(t, host.Env{Home: "/nowhere"}, "claude")[0] }

func addHooks(target Target, config []byte, program string) ([]byte, error) {
	return editJSON(config, false, target.addHooks(program))
}

func withoutHooks(config []byte) ([]byte, error) { return editJSON(config, false, removeHooks) }

// randomSettings lays out some of a user's settings, in some order and style.
func randomSettings(r *rand.Rand) []byte {
	theirs := `[{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint && mcp-recover hook"}]}]`
	members := []string{
		`"model": "x"`, `"big": 12345678901234567890123`, `"text": "<\u00e9>"`, `"permissions": {"deny": [], "allow": ["Bash"]}`,
		`"hooks": {"` + []string{"Stop", "SessionStart", "PostToolUse"}[r.IntN(3)] + `": ` + theirs + `}`,
	}
	r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	settings := []byte("{" + strings.Join(members[:r.IntN(len(members)+1)], ", ") + "}\n")
	if indent := []string{"", "  ", "    ", "\t"}[r.IntN(4)]; indent != "" {
		var out bytes.Buffer
		_ = json.Indent(&out, settings, "", indent)
		settings = out.Bytes()
	}
	if r.IntN(4) == 0 {
		settings = append([]byte("\uFEFF"), bytes.ReplaceAll(settings, []byte("\n"), []byte("\r\n"))...)
	}
	return settings
}

func TestAddingAndRemovingHooksRestoresEveryByte(t *testing.T) {
	claude := claudeTarget(t)
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		before := randomSettings(r)
		added, err := addHooks(claude, before, "/opt/mcp-recover")
		if err != nil || bytes.Count(added, []byte("/opt/mcp-recover hook")) != 4 {
			t.Fatalf("%s\nbecame\n%s (%v)", before, added, err)
		}
		if after, err := withoutHooks(added); err != nil || !bytes.Equal(before, after) {
			t.Fatalf("%s\ncame back as\n%s (%v)", before, after, err)
		}
	}
}

func TestTheUsersOwnHandlerIsAdopted(t *testing.T) {
	const settings = `{"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [{"command": "fmt"}, {"command": "A=1 mcp-recover hook", "timeout": 5}]}]}}`
	claude := claudeTarget(t)
	added, err := addHooks(claude, []byte(settings), "/new/mcp-recover")
	if err != nil || !bytes.Contains(added, []byte(`{"command": "A=1 /new/mcp-recover hook", "timeout": 5}`)) || bytes.Contains(added, []byte("Edit")) {
		t.Fatalf("got %s (%v)", added, err)
	}
	removed, err := withoutHooks(added)
	if want := `{"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [{"command": "fmt"}]}]}}`; err != nil || string(removed) != want {
		t.Errorf("got %s (%v)", removed, err)
	}
}

// The first release wrote three events, quoted for bash on every system.
func TestTheFirstReleasesHooksAreUpgraded(t *testing.T) {
	const path = `C:\Program Files\mcp-recover.exe`
	released, err := os.ReadFile("testdata/first-release-hooks.json")
	if err != nil {
		t.Fatal(err)
	}
	claude := claudeTarget(t)
	claude.system = "windows"
	mended := bytes.ReplaceAll(released, []byte(`"'C:`), []byte(`"& 'C:`))
	for _, old := range [][]byte{released, mended} {
		upgraded, err := addHooks(claude, old, path)
		if err != nil || bytes.Count(upgraded, []byte(" hook\"")) != 4 || bytes.Count(upgraded, []byte(`"C:/\"Program Files/mcp-recover.exe\" hook"`)) != 4 {
			t.Fatalf("got %s (%v)", upgraded, err)
		}
		if again, err := addHooks(claude, upgraded, path); err != nil || !bytes.Equal(again, upgraded) {
			t.Errorf("a second upgrade gave %s (%v)", again, err)
		}
		if removed, err := withoutHooks(upgraded); err != nil || string(removed) != "{}\n" {
			t.Errorf("removing gave %s (%v)", removed, err)
		}
	}
}

func TestWindowsWord(t *testing.T) {
	for path, want := range map[string]string{
		`C:\tools\mcp-recover.exe`:           `C:/tools/mcp-recover.exe`,
		`C:\Users\Jo O'Neil\mcp-recover.exe`: `C:/Users/"Jo O'Neil/mcp-recover.exe"`,
		`\\nas\c$\bin (x86)\mcp-recover.exe`: `//nas/"c"'$'"/bin (x86)/mcp-recover.exe"`,
	} {
		if got := programWord(path, "windows"); got != want {
			t.Errorf("%s gave %s, want %s", path, got, want)
		}
	}
}

// Both shells also run on Linux and macOS. PowerShell is tried where it is installed.
func TestBothWindowsShellsRunTheHook(t *testing.T) {
	h := newHome(t, nil)
	for _, folder := range []string{"my tools", "O'Neil & Söhne (x86)", "$HOME `id` “a” ‘b’;#%x%!"} {
		script := filepath.Join(folder, name)
		h.write(script, "#!/bin/sh\necho \"ran $1\"\n")
		h.must(os.Chmod(h.path(script), 0o700))
		line := programWord(h.path(script), "windows") + " hook"
		if _, ours := hookProgram(line); !ours {
			t.Errorf("%s is not recognised", line)
		}
		for _, shell := range [][]string{{"bash", "-c"}, {"pwsh", "-NoProfile", "-NonInteractive", "-Command"}} {
			if _, err := exec.LookPath(shell[0]); err != nil {
				continue
			}
			cmd := exec.CommandContext(t.Context(), shell[0], slices.Concat(shell[1:], []string{line})...)
			cmd.Env = append(os.Environ(), "HOME="+h.env.Home, "POWERSHELL_TELEMETRY_OPTOUT=1")
			if output, err := cmd.CombinedOutput(); err != nil || string(output) != "ran hook\n" {
				t.Errorf("%s, given %s, printed %s (%v)", shell[0], line, output, err)
			}
		}
	}
}

func TestARenamedProgramKnowsItsHooks(t *testing.T) {
	const renamed = "/bin/mcp-recover-linux-amd64"
	claude := claudeTarget(t)
	once, _ := addHooks(claude, nil, renamed)
	if twice, err := addHooks(claude, once, renamed); err != nil || !bytes.Equal(once, twice) {
		t.Errorf("got %s (%v)", twice, err)
	}
	if removed, err := withoutHooks(once); err != nil || string(removed) != "{}\n" {
		t.Errorf("got %s (%v)", removed, err)
	}
}

func TestTheRunningProgramKnowsItselfUnderAnyName(t *testing.T) {
	running, err := os.Executable()
	h := newHome(t, nil)
	h.must(err)
	h.install("codex", Options{Program: Program{Path: running}, Hooks: true})
	h.uninstall("codex")
	h.want(".codex/hooks.json", "{}\n")
}

func TestThePluginHasTheSameHooks(t *testing.T) {
	want, _ := addHooks(claudeTarget(t), nil, name)
	got, err := os.ReadFile("../../../plugin/hooks/hooks.json")
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("plugin/hooks/hooks.json should hold\n%s(%v)", want, err)
	}
}

func FuzzHooks(f *testing.F) {
	f.Add(randomSettings(rand.New(rand.NewPCG(3, 4))))
	f.Add([]byte(`{"hooks": {"SessionEnd": [1, {"hooks": [null, {"command": "mcp-recover hook"}]}], "SessionEnd": null}, "hooks": {}}`))
	f.Add([]byte(`{"hooks": {"SessionEnd": [], "SessionEnd": [{"hooks": [{"command": "& mcp-recover hook"}]}]}}`))
	claude := claudeTarget(f)
	f.Fuzz(func(t *testing.T, config []byte) {
		once, err := addHooks(claude, config, program)
		if err != nil {
			return
		}
		if twice, err := addHooks(claude, once, program); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("adding again gave %s (%v)", twice, err)
		}
		if removed, err := withoutHooks(once); err != nil || !json.Valid(bytes.TrimPrefix(removed, []byte(byteOrderMark))) {
			t.Fatalf("removing gave %s (%v)", removed, err)
		}
	})
}
