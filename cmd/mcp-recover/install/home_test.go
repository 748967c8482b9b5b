package install

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
)

const program = "/opt/my tools/mcp-recover"

// fakeClient logs its arguments, and does what the real one would by moving a prepared file into place.
const fakeClient = `#!/bin/sh
PATH=/usr/bin:/bin
if [ "$1" = --version ]; then cat "$HOME/version"; exit; fi
(IFS='|'; echo "${0##*/}|$*") >> "$HOME/calls"
if [ -f "$HOME/complaint" ]; then cat "$HOME/complaint"; exit 3; fi
if [ -f "$HOME/next" ]; then mv "$HOME/next" "$HOME/$(cat "$HOME/target")"; fi
`

type home struct {
	*testing.T
	env host.Env
}

// newHome makes a home folder with files in it, and stand-ins for programs on its PATH.
func newHome(t *testing.T, files map[string]string, programs ...string) home {
	if runtime.GOOS == "windows" {
		t.Skip("the paths and the fake clients are those of Unix")
	}
	dir := t.TempDir()
	bin := t.TempDir()
	h := home{t, host.Env{Home: dir, Dir: dir, Vars: []string{"HOME=" + dir, "PATH=" + bin}}}
	for _, program := range programs {
		h.must(os.WriteFile(filepath.Join(bin, program), []byte(fakeClient), 0o700))
	}
	for path, content := range files {
		h.write(path, content)
	}
	return h
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) path(name string) string { return filepath.Join(h.env.Home, name) }

func (h home) write(name, content string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.must(os.WriteFile(h.path(name), []byte(content), 0o600))
}

func (h home) files() map[string]string {
	all := map[string]string{}
	tree := os.DirFS(h.env.Home)
	h.must(fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := fs.ReadFile(tree, path)
			all[path] = string(content)
		}
		return err
	}))
	return all
}

func (h home) want(name, content string) {
	h.Helper()
	if got := h.files()[name]; got != content {
		h.Errorf("%s holds\n%s\nwant\n%s", name, got, content)
	}
}

func (h home) clientWillWrite(name, content string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.write("target", name)
	h.write("next", content)
}

// targetsOf has the clients that filter a server's environment asked for two variables.
func targetsOf(t testing.TB, env host.Env, clientName string) []Target {
	t.Helper()
	targets, err := Targets(env, clientName)
	if err != nil {
		t.Fatal(err)
	}
	for i := range targets {
		targets[i].system = "linux"
		if targets[i].variables != nil {
			targets[i].variables = []string{"A", "B"}
		}
	}
	return targets
}

func (h home) target(clientName string) Target { return targetsOf(h.T, h.env, clientName)[0] }

func isFound(target Target) bool { return len(Found([]Target{target})) > 0 }

// try installs, and returns what was said.
func (h home) try(target Target, options Options) (string, error) {
	var said strings.Builder
	options.Program = cmp.Or(options.Program, Program{Path: program})
	err := Setup{Out: &said}.Install(h.Context(), []Target{target}, options)
	return said.String(), err
}

// installIn returns the number of steps taken.
func (h home) installIn(target Target, options Options) int {
	h.Helper()
	said, err := h.try(target, options)
	h.must(err)
	return strings.Count(said, "\n  > ")
}

func (h home) install(clientName string, options Options) int {
	h.Helper()
	return h.installIn(h.target(clientName), options)
}

// uninstallFrom returns the number of steps taken.
func (h home) uninstallFrom(target Target) int {
	h.Helper()
	var said strings.Builder
	h.must(Setup{Out: &said}.Uninstall(h.Context(), []Target{target}))
	return strings.Count(said.String(), "\n  > ")
}

func (h home) uninstall(clientName string) {
	h.Helper()
	h.uninstallFrom(h.target(clientName))
}

func (h home) status(clientName string) string { return h.target(clientName).status("") }
