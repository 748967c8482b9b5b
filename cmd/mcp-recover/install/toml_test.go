package install

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/evidence/host"
)

var tomlEntry = []string{`C:\my tools\mcp-recover.exe`, "--history", `"é"`}

func codexTarget(t testing.TB) Target { return targetsOf(t, host.Env{Home: "/nowhere"}, "codex")[0] }

func withServer(t testing.TB, config []byte, command []string) ([]byte, error) {
	codex := codexTarget(t)
	return editTOML(config, codex.put(codex.newServer(command...)))
}

func withoutServer(t testing.TB, config []byte) ([]byte, error) {
	codex := codexTarget(t)
	return editTOML(config, codex.drop(codex.newServer()))
}

func randomTOML(r *rand.Rand) []byte {
	parts := []string{
		"# mine", "model = 'x' # why", "limits = [inf, {least = nan}]", "", "note = '''\n[mcp_servers.mcp-recover]\n'''",
		"[mcp_servers.other]\ncommand   = 'a'\nargs = [\n  'b', # c\n]", "[projects.'/srv/a b']", "",
	}
	parts = slices.DeleteFunc(parts, func(string) bool { return r.IntN(3) == 0 })
	text := strings.Join(parts, "\n")
	if r.IntN(3) == 0 {
		text = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") + []string{"", "\n"}[r.IntN(2)]
	}
	return []byte(text)
}

func TestAddingAndRemovingATableRestoresEveryByte(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		before := randomTOML(r)
		added, err := withServer(t, before, tomlEntry)
		if err != nil || !lists(t, added, tomlEntry) {
			t.Fatalf("%q became %q (%v)", before, added, err)
		}
		if after, err := withoutServer(t, added); err != nil || !bytes.Equal(before, after) {
			t.Fatalf("%q came back as %q (%v)", before, after, err)
		}
	}
}

func lists(t testing.TB, config []byte, command []string) bool {
	root, _ := parseTOML(config)
	entry := root.Get("mcp_servers", name)
	return slices.Equal(commandOf(entry), command) && len(codexTarget(t).unpassed(entry)) == 0
}

func TestEveryPartOfATableIsRemoved(t *testing.T) {
	for _, c := range []struct{ before, after string }{
		{
			"a = 1\n\n[mcp_servers.mcp-recover]\ncommand = 'x'\n\n# theirs\n[b]\nc = 2\n\n[mcp_servers.\"mcp-recover\".env]\nK = 'v'\n",
			"a = 1\n\n# theirs\n[b]\nc = 2\n",
		},
		{"[mcp_servers]\n\n[mcp_servers.mcp-recover]\ncommand = 'x'\n", "[mcp_servers]\n"},
		{"[mcp_servers]\nmcp-recover = { command = 'x' }\nother.command = 'y'\n", "[mcp_servers]\nother.command = 'y'\n"},
		{"mcp_servers.mcp-recover.command = 'x'\nmcp_servers.mcp-recover-2.command = 'y'", "mcp_servers.mcp-recover-2.command = 'y'"},
	} {
		if got, err := withoutServer(t, []byte(c.before)); err != nil || string(got) != c.after {
			t.Errorf("%q became %q (%v)", c.before, got, err)
		}
	}
}

func FuzzTOML(f *testing.F) {
	f.Add([]byte("[mcp_servers.mcp-recover]\ncommand = 'a'"), `C:\Program Files\"x"`)
	f.Add([]byte("[mcp_servers.mcp-recover]\nenv_vars = [{name = 'A'}]\nargs = [\n]\ncommand = '''\na'''\n[[b]]\n"), "é\n")
	f.Add([]byte("[mcp_servers.mcp-recover]\ncommand = ''"), "")
	f.Add(randomTOML(rand.New(rand.NewPCG(7, 8))), "a")
	f.Fuzz(func(t *testing.T, config []byte, word string) {
		wanted := []string{"/" + word, word}
		edited, err := withServer(t, config, wanted)
		if err != nil || !utf8.ValidString(word) {
			return
		}
		if !lists(t, edited, wanted) {
			t.Fatalf("got %q", edited)
		}
		if removed, err := withoutServer(t, edited); err != nil || lists(t, removed, wanted) {
			t.Fatalf("removing gave %q (%v)", removed, err)
		}
	})
}
