//go:build proof && linux

package proof

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// TestInstallInEveryClient takes each client's own list of servers as the witness.
func TestInstallInEveryClient(t *testing.T) {
	isolated(t, func(m *machine) {
		claudeCode(m) // Both clients check a server only in a trusted folder.
		m.write(filepath.Join(m.home, ".gemini", "trustedFolders.json"), fmt.Sprintf(`{%s: "TRUST_FOLDER"}`, encode(m.project)))
		for _, c := range []struct{ client, program, listed string }{
			{"claude-code", "claude", "Connected"},
			{"codex", "codex", "enabled"},
			{"gemini-cli", "gemini", "Connected"},
			{"opencode", "opencode", "connected"},
			{"copilot-cli", "copilot", "(local)"},
		} {
			m.wantText(c.client+"'s install", m.run("mcp-recover", "install", c.client), "Installed.")
			m.wantText(c.client+"'s second install", m.run("mcp-recover", "install", c.client), "nothing changed")
			m.wantText(c.client+"'s list", m.run(c.program, "mcp", "list"), "mcp-recover", c.listed)
			m.wantText(c.client+"'s uninstall", m.run("mcp-recover", "uninstall", c.client), "Uninstalled.")
			if list := m.run(c.program, "mcp", "list"); strings.Contains(list, "mcp-recover") {
				m.Errorf("%s still lists the server:\n%s", c.client, list)
			}
		}
	})
}
