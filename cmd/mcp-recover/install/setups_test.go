package install

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestWhatAClientSavesDuringAnEditIsKept(t *testing.T) {
	h := newHome(t, map[string]string{"settings": "dark"})
	saves := []string{"pale", "blue"}
	h.must(editConfig(h.path("settings"), func(config []byte) ([]byte, error) {
		if len(saves) > 0 {
			h.write("settings", saves[0])
			saves = saves[1:]
		}
		return append(config, " and ours"...), nil
	}))
	h.want("settings", "blue and ours")

	err := editConfig(h.path("settings"), func(config []byte) ([]byte, error) {
		h.write("settings", string(config)+"!")
		return nil, nil
	})
	if !errors.Is(err, errChanged) || !strings.HasSuffix(h.files()["settings"], "!") || len(h.files()) != 1 {
		t.Errorf("error %v, files %v", err, h.files())
	}
}

func TestOnlyOurOwnProgramIsOurs(t *testing.T) {
	for path, want := range map[string]bool{
		"/bin/mcp-recover": true, `C:\bin\mcp-recover.exe`: true, "mcp-recover_1.2.0_darwin_arm64": true,
		"/bin/mcp-recover-backups.sh": false, "mcp-recover_db": false, "mcp-recovery": false, "mcp-recover-linux-boot": false,
	} {
		if got := isOurProgram(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

func TestACommandThatFetchesTheProgramIsOurs(t *testing.T) {
	for line, want := range map[string]bool{
		"npx -y mcp-recover@latest --history /mnt": true, `cmd /c C:\npm\npx.cmd mcp-recover`: true, "pnpm dlx mcp-recover": true,
		"npx other mcp-recover": false, "npx -y mcp-recover-backups": false, "xnpx mcp-recover": false, "npx": false,
	} {
		if got := (server{command: strings.Fields(line)}).fetchesUs(); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestClaudeCodesOlderFileCountsWhileItHasContent(t *testing.T) {
	for content, want := range map[string]string{"{}": ".claude/.config.json", "": ".claude.json"} {
		h := newHome(t, map[string]string{".claude/.config.json": content, ".claude.json": "{}"})
		h.install("claude", Options{})
		if !strings.Contains(h.files()[want], program) {
			t.Errorf("got %v", h.files())
		}
	}
}

func TestASettingThatIsInTheWayIsNamed(t *testing.T) {
	for _, c := range []struct{ client, file, content, want string }{
		{"claude", ".claude/settings.json", `{"disableAllHooks": true}`, "hooks are switched off: disableAllHooks is true"},
		{"claude", ".claude/settings.json", `{"disableAllHooks": false}`, ""},
		{"codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks is false"},
		{"gemini", ".gemini/settings.json", `{"mcp": {"allowed": ["charts"]}}`, "the server is switched off: mcp.allowed leaves out mcp-recover"},
		{"gemini", ".gemini/settings.json", `{"mcp": {"allowed": ["mcp-recover"], "excluded": ["charts"]}}`, ""},
		{"gemini", ".gemini/settings.json", `{"hooksConfig": {"disabled": ["/bin/mcp-recover hook"]}}`, "hooksConfig.disabled lists"},
		{"gemini", ".gemini/mcp-server-enablement.json", `{"mcp-recover": {"enabled": false}}`, "mcp-recover.enabled is false"},
		{"qwen", ".qwen/settings.json", `{"mcp": {"excluded": ["mcp-*"]}}`, "mcp.excluded lists mcp-recover"},
		{"vscode", ".config/Code/User/settings.json", `{"chat.mcp.access": "none"}`, `chat.mcp.access is "none"`},
	} {
		h := newHome(t, map[string]string{c.file: c.content})
		said, err := h.try(h.target(c.client), everything)
		h.must(err)
		for _, words := range []string{said, h.status(c.client)} {
			if !strings.Contains(words, c.want) || strings.Contains(words, "switched off") != (c.want != "") {
				t.Errorf("%s with %s: %s", c.client, c.content, words)
			}
		}
	}
}

func TestAProfileWithItsOwnServersIsATarget(t *testing.T) {
	h := newHome(t, map[string]string{".config/Code/User/globalStorage/storage.json": `{"userDataProfiles": [
		{"location": "a1", "name": "Work"},
		{"location": "b2", "name": "Shared", "useDefaultFlags": {"mcp": true}},
		{"location": "../../c3", "name": "Astray"}]}`})
	profiles := h.target("vscode").profiles()
	if len(profiles) != 1 || profiles[0].fileForNewEntry() != h.path(".config/Code/User/profiles/a1/mcp.json") {
		t.Errorf("got %+v", profiles)
	}
}

func TestTheEntryIsGivenForAFileThatCannotBeReplaced(t *testing.T) {
	for _, before := range []string{"model = 'small'\n", "[mcp_servers.mcp-recover]\ncommand = '/old/mcp-recover'\n"} {
		h := newHome(t, map[string]string{".codex/config.toml": before})
		h.must(os.Chmod(h.path(".codex/config.toml"), 0o400))
		said, err := h.try(h.target("codex"), everything)
		if err == nil || !strings.Contains(said, "by hand:\n\n[mcp_servers.mcp-recover]\ncommand = \""+program) || h.files()[".codex/hooks.json"] == "" {
			t.Errorf("error %v, said %q, files %v", err, said, h.files())
		}
		h.want(".codex/config.toml", before)
	}
}

func TestSettingsInUTF16AreNamedAsSuch(t *testing.T) {
	for client, file := range map[string]string{"gemini": ".gemini/settings.json", "codex": ".codex/config.toml"} {
		h := newHome(t, map[string]string{file: "\xff\xfe{\x00}\x00"})
		if _, err := h.try(h.target(client), everything); err == nil || !strings.Contains(err.Error(), "it is UTF-16") {
			t.Errorf("%s: %v", client, err)
		}
	}
}
