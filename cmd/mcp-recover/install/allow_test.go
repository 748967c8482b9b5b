package install

import (
	"strings"
	"testing"
)

func TestEachClientsRuleForATool(t *testing.T) {
	for _, c := range []struct{ client, file, before, rule string }{
		{"claude-code", ".claude/settings.json", `{"permissions": {"allow": ["Bash"]}}`, `"Bash", "mcp__mcp-recover__recover_session"`},
		{"qwen-code", ".qwen/settings.json", `{"permissions": {"allow": ["Bash"]}}`, `"Bash", "mcp__mcp-recover__recover_session"`},
		{"kilo", ".config/kilo/kilo.jsonc", `{"permission": {"*": "ask"}}`, `"ask", "mcp-recover_recover_session": "allow"`},
		{"opencode", ".config/opencode/opencode.json", `{"permission": {"mcp-recover_recover_session": "deny"}}`, `"deny", "mcp-recover_resume_context": "allow"`},
		{"cursor", ".cursor/cli-config.json", `{"permissions": {"allow": [], "deny": []}}`, `"Mcp(mcp-recover:recover_session)"`},
		{"cursor", ".cursor/permissions.json", `{"mcpAllowlist": ["a:b"]}`, `"a:b", "mcp-recover:recover_session"`},
	} {
		h := newHome(t, map[string]string{c.file: c.before})
		h.install(c.client, Options{Allow: true})
		if got := h.files()[c.file]; !strings.Contains(got, c.rule) || strings.Contains(got, "save_") || strings.Contains(got, "restore_") || strings.Contains(got, "compact_stats") {
			t.Errorf("%s: got %s", c.client, got)
		}
		h.uninstall(c.client)
		h.want(c.file, c.before)
	}
}

func TestRulesFollowTheEntrysName(t *testing.T) {
	const file = ".cline/data/settings/cline_mcp_settings.json"
	h := newHome(t, map[string]string{file: `{"mcpServers": {"r": {"command": "` + program + `", "autoApprove": ["load_stream"]}}}`})
	h.install("cline", Options{Allow: true})
	h.want(file, `{"mcpServers": {"r": {"command": "`+program+
		`", "autoApprove": ["load_stream", "recover_session", "resume_context", "progress_check", "read_evidence", "list_sessions"]}}}`)
	h.uninstall("cline")
	h.want(file, `{"mcpServers": {}}`)
}

func TestCursorsOwnListIsNotOverridden(t *testing.T) {
	h := newHome(t, nil)
	h.install("cursor", Options{Allow: true})
	if len(h.files()) != 1 {
		t.Errorf("wrote %v", h.files())
	}
}

func TestOnePermissionForAllToolsIsKept(t *testing.T) {
	for verdict, notes := range map[string]int{"allow": 0, "ask": 1} {
		h := newHome(t, map[string]string{".config/kilo/kilo.json": `{"permission": "` + verdict + `"}`})
		said, err := h.try(h.target("kilo"), everything)
		if err != nil || strings.Count(said, "> edit") != 1 || strings.Count(said, "No tool was allowed") != notes {
			t.Errorf("%s: said %s (%v)", verdict, said, err)
		}
	}
}

func TestGeminisRulesMoveToItsPolicyFile(t *testing.T) {
	const file, policy = ".gemini/settings.json", ".gemini/policies/mcp-recover.toml"
	const entry = `"mcpServers": {"mcp-recover": {"command": "` + program + `"}}`
	earlier := `"mcp_mcp-recover_` + strings.Join(ReadOnlyTools, `", "mcp_mcp-recover_`) + `"`
	h := newHome(t, map[string]string{file: `{"tools": {"allowed": ["ls", ` + earlier + `]}, ` + entry + `}`})
	h.install("gemini", Options{})
	h.want(file, `{"tools": {"allowed": ["ls"]}, `+entry+`}`)
	rule := h.files()[policy]
	if !strings.Contains(rule, `toolName = ["recover_session", `) || !strings.Contains(h.status("gemini"), "tools allowed") {
		t.Errorf("the policy is %q", rule)
	}
	h.write(policy, "# mine\n"+rule)
	h.uninstall("gemini")
	h.want(policy, "# mine\n")

	denied := strings.Replace(rule, "allow", "deny", 1)
	h.write(policy, denied)
	h.install("gemini", Options{Allow: true})
	h.want(policy, denied)
}
