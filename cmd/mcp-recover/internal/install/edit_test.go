package install

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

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
		settings = append([]byte(byteOrderMark), bytes.ReplaceAll(settings, []byte("\n"), []byte("\r\n"))...)
	}
	return settings
}

func TestAddingAndRemovingHooksRestoresEveryByte(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		before := randomSettings(r)
		added, err := addHooks(before, program, "Edit")
		if err != nil || bytes.Count(added, []byte(program)) != len(hookEvents) {
			t.Fatalf("%s\nbecame\n%s (%v)", before, added, err)
		}
		if after, err := removeHooks(added); err != nil || !bytes.Equal(before, after) {
			t.Fatalf("%s\ncame back as\n%s (%v)", before, after, err)
		}
	}
}

func TestTheUsersOwnHandlerIsAdopted(t *testing.T) {
	const settings = `{"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [{"command": "fmt"}, {"command": "A=1 mcp-recover hook", "timeout": 5}]}]}}`
	added, err := addHooks([]byte(settings), "/new/mcp-recover", "Edit")
	if err != nil || !bytes.Contains(added, []byte(`{"command": "A=1 /new/mcp-recover hook", "timeout": 5}`)) || bytes.Contains(added, []byte("Edit")) {
		t.Fatalf("got %s (%v)", added, err)
	}
	removed, err := removeHooks(added)
	if want := `{"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [{"command": "fmt"}]}]}}`; err != nil || string(removed) != want {
		t.Errorf("got %s (%v)", removed, err)
	}
}

func TestARenamedProgramKnowsItsHooks(t *testing.T) {
	const renamed = "/bin/mcp-recover-linux-amd64"
	once, _ := addHooks(nil, renamed, "Edit")
	if twice, err := addHooks(once, renamed, "Edit"); err != nil || !bytes.Equal(once, twice) {
		t.Errorf("got %s (%v)", twice, err)
	}
	if removed, err := removeHooks(once); err != nil || string(removed) != "{}\n" {
		t.Errorf("got %s (%v)", removed, err)
	}
}

func TestThePluginHasTheSameHooks(t *testing.T) {
	claude, _ := clientFor(host.Env{Home: t.TempDir()}, schemas.ClientClaudeCode)
	want, _ := addHooks(nil, name, claude.editTools)
	got, err := os.ReadFile("../../../../plugin/hooks/hooks.json")
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("plugin/hooks/hooks.json should hold\n%s(%v)", want, err)
	}
}

func FuzzHooks(f *testing.F) {
	f.Add(randomSettings(rand.New(rand.NewPCG(3, 4))))
	f.Add([]byte(`{"hooks": {"SessionEnd": [1, {"hooks": [null, {"command": "mcp-recover hook"}]}], "SessionEnd": null}, "hooks": {}}`))
	f.Add([]byte(`{"hooks": {"SessionEnd": [], "SessionEnd": [{"hooks": [{"command": "mcp-recover hook"}]}]}}`))
	f.Fuzz(func(t *testing.T, config []byte) {
		once, err := addHooks(config, program, "Edit")
		if err != nil {
			return
		}
		if twice, err := addHooks(once, program, "Edit"); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("adding again gave %s (%v)", twice, err)
		}
		if removed, err := removeHooks(once); err == nil && !json.Valid(bytes.TrimPrefix(removed, []byte(byteOrderMark))) {
			t.Fatalf("removing gave %s", removed)
		}
	})
}

func FuzzTOMLUpdate(f *testing.F) {
	f.Add([]byte("[mcp_servers.mcp-recover]\ncommand = 'a'"), `C:\Program Files\"x"`)
	f.Add([]byte("[mcp_servers.mcp-recover]\nenv_vars = [{name = 'A'}]\nargs = [\n]\ncommand = '''\na'''\n[[b]]\n"), "é\n")
	f.Fuzz(func(t *testing.T, config []byte, word string) {
		wanted := server{name: name, command: []string{"/" + word, word}, passed: []string{"A", "B"}}
		updated, err := tomlServers{}.update(config, wanted)
		if err != nil || !utf8.ValidString(word) {
			return
		}
		servers, _ := tomlServers{}.list(updated)
		if !slices.ContainsFunc(servers, func(s server) bool {
			return s.name == name && slices.Equal(s.command, wanted.command) && len(missing(s.passed, wanted.passed)) == 0
		}) {
			t.Fatalf("got %s", updated)
		}
	})
}
