package pi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/pi"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/fixture"
)

func TestOtherSessionFolders(t *testing.T) {
	const settings = ".pi/agent/settings.json"
	home := clienttest.Files{"kept/0Z_s1.jsonl": header, settings: `{"sessionDir":"~/kept", /* moved */}`}.Home(t)
	home.Foreign = true
	clienttest.WantIDs(t, pi.New(home), history.Scope{}, "s1")

	kept := filepath.Join(home.Dir, "kept")
	byVariable := history.Home{Dir: t.TempDir(), Env: host.Env{Vars: []string{"PI_CODING_AGENT_SESSION_DIR=" + kept}}}
	clienttest.WantIDs(t, pi.New(byVariable), history.Scope{}, "s1")

	absolute := clienttest.Files{settings: `{"sessionDir":` + fixture.Quote(kept) + `}`}.Home(t)
	clienttest.WantIDs(t, pi.New(absolute), history.Scope{}, "s1")
	absolute.Foreign = true
	clienttest.WantIDs(t, pi.New(absolute), history.Scope{})

	relative := clienttest.Files{settings: `{"sessionDir":"kept"}`}.Home(t)
	clienttest.WantIDs(t, pi.New(relative), history.Scope{Roots: []string{clienttest.Dir, home.Dir}}, "s1")
}

func TestListing(t *testing.T) {
	home := clienttest.Files{
		folder + "0Z_s1.jsonl":    `{"type":"title"}` + "\n" + header + log(user("One.")) + `{"timestamp":"2031-`,
		folder + "0Z_empty.jsonl": "",
		folder + "0Z_junk.jsonl":  "junk\n",
	}.Home(t)
	listing := clienttest.WantIDs(t, pi.New(home), history.Scope{}, "s1")
	if got := listing.Sessions[0].Modified; !got.Equal(time.Date(2025, 3, 1, 8, 1, 0, 0, time.UTC)) {
		t.Errorf("Modified = %v", got)
	}
	if len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Path, "0Z_junk.jsonl") {
		t.Errorf("problems = %v", listing.Problems)
	}
}

func TestLinksStayInside(t *testing.T) {
	home := clienttest.Files{"outside/0Z_s1.jsonl": header, folder + "notes.txt": ""}.Home(t)
	for link, target := range map[string]string{folder + "0Z_s1.jsonl": "outside/0Z_s1.jsonl", ".pi/agent/sessions/--x--": "outside"} {
		if err := os.Symlink(filepath.Join(home.Dir, target), filepath.Join(home.Dir, link)); err != nil {
			t.Skip(err)
		}
	}
	if listing := clienttest.WantIDs(t, pi.New(home), history.Scope{}); len(listing.Problems) != 2 {
		t.Errorf("problems = %v", listing.Problems)
	}
}

func TestIdentify(t *testing.T) {
	source := pi.New(history.Home{Env: host.Env{Vars: []string{"PI_SESSION_ID=s1"}}})
	if got := source.Identify(history.Caller{}, clienttest.Machine{}); got != "s1" {
		t.Errorf("as a command, Identify = %q", got)
	}
	if got := source.Identify(history.Caller{Client: "pi"}, clienttest.Machine{}); got != "" {
		t.Errorf("as the server of a nested pi, Identify = %q", got)
	}
}

func TestKeepsTokensOut(t *testing.T) {
	clienttest.WantNoToken(t, storyteller(t), clienttest.Files{
		".pi/agent/auth.json":     `{"key":"TOKEN"}`,
		".pi/agent/models.json":   `{"apiKey":"TOKEN"}`,
		".pi/agent/settings.json": `{"proxy":TOKEN`,
	})
}
