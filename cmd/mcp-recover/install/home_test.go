package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"mcp-recover/evidence/clients"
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

func targetsOf(t testing.TB, env host.Env, clientName string) []Target {
	t.Helper()
	row, err := clients.Find(clients.All(), clientName)
	if err != nil {
		t.Fatal(err)
	}
	targets, err := Targets(env, row)
	if err != nil {
		t.Fatal(err)
	}
	for i := range targets {
		targets[i].system = "linux"
	}
	return targets
}

func (h home) target(clientName string) Target { return targetsOf(h.T, h.env, clientName)[0] }

// apply returns the number of steps taken.
func (h home) apply(plan Plan, err error) int {
	h.Helper()
	h.must(err)
	h.must(plan.Apply(h.Context(), func(Step) {}, func(*Unwritable) {}))
	return len(plan.Steps)
}

func (h home) install(clientName string, options Options) int {
	h.Helper()
	options.Program = program
	return h.apply(h.target(clientName).Install(h.Context(), options))
}

func (h home) uninstall(clientName string) {
	h.Helper()
	h.apply(h.target(clientName).Uninstall())
}

func (h home) status(clientName string) Registration {
	h.Helper()
	status, err := h.target(clientName).Status(nil)
	h.must(err)
	return status
}
