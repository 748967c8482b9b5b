package tools

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// resumeWithRoots calls resume_context from the Go SDK's client, which offers the folders as its roots.
func (d desk) resumeWithRoots(revision string, folders ...string) schemas.Resume {
	client := sdk.NewClient(&sdk.Implementation{Name: "editor", Version: "1"}, nil)
	for _, folder := range folders {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/")}
		client.AddRoots(&sdk.Root{URI: uri.String()})
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() { _ = serverOut.CloseWithError(d.Serve(d.w.Context(), "test", serverIn, serverOut)) })
	session, err := client.Connect(d.w.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	d.w.Must(err)
	defer func() { _ = session.Close() }()
	reply, err := session.CallTool(d.w.Context(), &sdk.CallToolParams{Name: "resume_context"})
	d.w.Must(err)
	var result schemas.Resume
	d.w.Must(json.Unmarshal([]byte(reply.Content[0].(*sdk.TextContent).Text), &result))
	return result
}

func TestAServerOutsideAProjectAsksForRoots(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		d := newDesk(t)
		d.put("a 潮/task_plan.md", "## Phase 1: Plot")
		d.put("b/task_plan.md", "## Phase 1: Ship")
		first := d.Env.Absolute("a 潮")
		second := d.Env.Absolute("b")
		d.put("~/.config/Code/plugins/7/plugin.json", "{}")
		d.put("editor/resources/app/product.json", "{}")
		top := filepath.VolumeName(d.Env.Home) + string(filepath.Separator)
		for name, c := range map[string]struct {
			startedIn string
			roots     []string
			root      string
			warning   string
		}{
			"home":                {d.Env.Home, []string{first}, first, ""},
			"top of the disk":     {top, []string{filepath.Join(first, "gone"), second}, second, ""},
			"a plugin's folder":   {d.Env.Absolute("~/.config/Code/plugins/7"), []string{first}, first, ""},
			"the editor's folder": {d.Env.Absolute("editor"), []string{first}, first, ""},
			"several folders":     {d.Env.Home, []string{first, second}, first, otherRootsWarning + second},
			"no folder open":      {d.Env.Home, nil, d.Env.Home, noProjectWarning},
			"home is the work":    {d.Env.Home, []string{d.Env.Home}, d.Env.Home, ""},
			"in a project":        {second, []string{first}, second, ""},
		} {
			d := desk{&Service{Env: d.Env}, d.w}
			d.Env.Dir = c.startedIn
			result := d.resumeWithRoots(revision, c.roots...)
			warnings := strings.Join(result.Warnings, "\n")
			if result.Root != c.root || !strings.HasPrefix(warnings, c.warning) || c.warning == "" && strings.Contains(warnings, "`workspace`") {
				t.Errorf("%s, %s: root %s, warnings %q", revision, name, result.Root, warnings)
			}
		}
	}
}

func TestWithoutRootsTheHomeFolderIsServedWithAWarning(t *testing.T) {
	d := newDesk(t)
	d.Env.Dir = d.Env.Home
	d.put("long.md", strings.Repeat("Slack water at 4. ", 900))
	page := d.readAs("terminal", `{"path":"long.md","max_tokens":800}`).StructuredContent
	wantWithin(t, "the page", string(page), "Slack water")
	wantWithin(t, "the page", string(page), noProjectWarning)
	if render.Tokens(page) > 800 || len(page) > 3200 {
		t.Errorf("the warning broke the budget: %s", page)
	}
	wantWithin(t, "an error", d.readAs("terminal", `{"path":"gone.md"}`).Content[0].Text, noProjectWarning)
	if named := d.readAs("terminal", `{"path":"long.md","workspace":"~"}`).whole; strings.Contains(named, "warnings") {
		t.Error(named)
	}
}

func TestAClientThatIgnoresTheRequestForRootsIsStillAnswered(t *testing.T) {
	d := newDesk(t)
	d.Env.Dir = d.Env.Home
	reply := converse(d.w, d.Service, strings.Replace(greeting, `"capabilities":{}`, `"capabilities":{"roots":{}}`, 1),
		`{"jsonrpc":"2.0","id":"call","method":"tools/call","params":{"name":"progress_check"}}`)
	wantSame(t, "messages: a greeting, a request for roots and a reply", len(reply), 3)
	wantWithin(t, "the reply", reply[`"call"`], noProjectWarning)
}

func TestLocalPath(t *testing.T) {
	for _, c := range []struct{ uri, system, want string }{
		{"file:///work/tide%20tables", "linux", "/work/tide tables"},
		{"file://localhost/work", "darwin", "/work"},
		{"file://nas/work", "linux", ""},
		{"vscode-vfs://github/a/b", "linux", ""},
		{"file:///c%3A/Work/tides", "windows", `c:\Work\tides`},
		{"file://nas/share/tides", "windows", `\\nas\share\tides`},
	} {
		wantSame(t, c.uri, localPath(c.uri, c.system), c.want)
	}
}

func TestAnEditorsVariableThatWasNotExpandedIsIgnored(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	result, err := RecoverSession.Call(t.Context(), &Service{Env: w.Env(), Workspace: "${workspaceFolder}"}, schemas.RecoverArgs{})
	w.Must(err)
	wantSame(t, "root", result.Root, w.Project)
}
