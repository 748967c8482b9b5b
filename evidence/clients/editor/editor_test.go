package editor_test

import (
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

func TestParseURI(t *testing.T) {
	for uri, want := range map[string]editor.Location{
		"file:///srv/my%20orchard/":                {Path: "/srv/my orchard"},
		"file:///srv/100%":                         {Path: "/srv/100%"},
		"file:///c%3A/Users/me":                    {Path: "C:/Users/me"},
		"file:///d%3A":                             {Path: "D:/"},
		"file://barn/share/rows":                   {Path: "//barn/share/rows"},
		"vscode-remote://wsl%2BDebian/srv/orchard": {Path: "/srv/orchard", Remote: "wsl+Debian"},
		"vscode-vfs://github/me/orchard":           {},
		"untitled:Untitled-1":                      {},
	} {
		if got := editor.ParseURI(uri); got != want {
			t.Errorf("%s gave %+v, want %+v", uri, got, want)
		}
	}
}

func TestTheFolderOfAWorkspaceWithSeveralRoots(t *testing.T) {
	const storage = "Code/User/workspaceStorage/w"
	for name, test := range map[string]struct {
		file, folders string
		foreign       bool
		root, want    string // HOME stands for the home folder
	}{
		"with comments":     {"src/all.code-workspace", `{"path":"web"}, /* two */ {"path":"../src/api"},`, false, "HOME/src/api", "HOME/src"},
		"one root":          {"src/all.code-workspace", `{"path":"../web"}`, false, "HOME/web", "HOME/web"},
		"no root in scope":  {"src/all.code-workspace", `{"path":"web"},{"path":"api"}`, false, "HOME/src/docs", ""},
		"on two drives":     {"src/all.code-workspace", `{"path":"C:\\web"},{"uri":"file:///d%3A/api"}`, false, "D:/api", "D:/api"},
		"never saved":       {"Code/Workspaces/17/workspace.json", `{"path":"/srv/web"},{"path":"/srv/api"}`, true, "/srv/web", "/srv"},
		"another machine's": {"src/all.code-workspace", `{"path":"/srv/web"}`, true, "HOME/src", "HOME/src"},
		"not a workspace":   {"src/notes.json", `{"path":"/srv/web"}`, false, "/srv/web", ""},
		"nested too deep":   {"src/all.code-workspace", strings.Repeat("[", 1<<20), false, "HOME/src", "HOME/src"},
	} {
		home := clienttest.Files{test.file: `{"folders":[` + test.folders + `]} // the end`}.Home(t)
		home.Foreign = test.foreign
		expand := strings.NewReplacer("HOME", files.CleanPath(home.Dir)).Replace
		uri := "file:///" + strings.TrimPrefix(expand("HOME/"+test.file), "/")
		clienttest.Files{storage + "/workspace.json": `{"workspace":"` + uri + `"}`}.Write(t, home.Dir)
		workspace := editor.ReadWorkspace(filepath.Join(home.Dir, storage), home)
		if dir, inScope := workspace.Dir(history.Scope{Roots: []string{expand(test.root)}}); dir != expand(test.want) || inScope != (test.want != "") {
			t.Errorf("%s: %+v gave %q, want %q", name, workspace, dir, test.want)
		}
	}
}

func TestTheFolderThatCallsName(t *testing.T) {
	home := clienttest.Files{"app/.git/HEAD": ""}.Home(t)
	local := files.CleanPath(home.Dir) + "/app"
	for want, paths := range map[string][]string{
		"":                 {"a.go"},
		"/Users/me/app":    {"/Users/me/app/src/a.go", "/tmp/b.go", "/Users/me/.cursor/c.md", "/Users/me/app/src/d.go", "/Users/me/app/e.md"},
		"/workspace":       {"/workspace/src/a.go", "/workspace/src/b.go", "/workspace/c.md"},
		"C:/Users/me/code": {"C:/Users/me/code/a/a.go", "C:/Users/me/code/b/b.go"},
		local:              {local + "/src/a.go"},
	} {
		var mentions editor.Mentions
		for _, path := range paths {
			mentions.Add(history.Event{Tool: history.Editor, Edits: []history.Edit{{Path: path}}})
		}
		if got := mentions.Folder(home); got != want {
			t.Errorf("%q gave %q, want %q", paths, got, want)
		}
	}
}

func TestPlainOutput(t *testing.T) {
	const shown = "one\r\n\x1b[31mtwo\x1b[0m é\r\n\x1b]0;a title that never ends\nthree\x1b[K"
	if got := editor.PlainOutput(shown); got != "one\ntwo é\n\nthree" {
		t.Errorf("got %q", got)
	}
}
