//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
)

// standIn is a client that notes how it was started, and what the temporary folder then held.
const standIn = `#!/bin/sh
printf '%s\0' "${0##*/}" "$(pwd -P)" "$@" >"$HOME/started"
for file in "$TMPDIR"/*/*; do
	[ -f "$file" ] && ls -ld "${file%/*}" "$file" >"$HOME/modes" && cp "$file" "$HOME/copy"
done
export -p >"$HOME/variables"
exit "${CLIENT_STATUS:-0}"
`

// A desk is a world in which a person runs commands, with stand-ins for three clients on PATH.
type desk struct {
	*fixture.World
	vars []string
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	w := fixture.New(t)
	bin := filepath.Join(w.Home, "bin")
	temporary := filepath.Join(w.Home, "tmp")
	w.Must(os.Mkdir(bin, 0o700))
	w.Must(os.Mkdir(temporary, 0o700))
	for _, name := range []string{"claude", "codex", "gemini"} {
		w.Must(os.WriteFile(filepath.Join(bin, name), []byte(standIn), 0o700))
	}
	d := &desk{w, append(w.Env().Vars, "PATH="+bin, "TMPDIR="+temporary, "TERM=xterm")}
	d.link("mcp-recover", "git", "ls", "cp")
	return d
}

// link puts programs on PATH. It has only what the tests need, so that no real client can be found.
func (d *desk) link(names ...string) {
	for _, name := range names {
		path, err := exec.LookPath(name)
		d.Must(err)
		d.Must(os.Symlink(path, filepath.Join(d.Home, "bin", name)))
	}
}

func (d *desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command("mcp-recover", args...)
	cmd.Dir = d.Project
	cmd.Env = d.vars
	return cmd
}

// An outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	status         int
}

// run runs a command without a terminal.
func (d *desk) run(args ...string) outcome {
	d.Helper()
	var stdout, stderr strings.Builder
	cmd := d.command(args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		d.Must(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// A launched client is what a stand-in noted.
type launched struct {
	program, dir string
	args         []string
	handover     string // the text of the private file
}

func (d *desk) started() launched {
	d.Helper()
	fields := strings.Split(strings.TrimSuffix(d.Read(filepath.Join(d.Home, "started")), "\x00"), "\x00")
	handover, _ := os.ReadFile(filepath.Join(d.Home, "copy")) // A reopened session has none.
	return launched{fields[0], fields[1], fields[2:], string(handover)}
}

func (d *desk) wantNothingStarted() {
	d.Helper()
	if _, err := os.Stat(filepath.Join(d.Home, "started")); err == nil {
		d.Errorf("a client was started: %+v", d.started())
	}
}

func (d *desk) temporaryFiles() []os.DirEntry {
	left, err := os.ReadDir(filepath.Join(d.Home, "tmp"))
	d.Must(err)
	return left
}

func (d *desk) wantNoTemporaryFile() {
	d.Helper()
	if left := d.temporaryFiles(); len(left) > 0 {
		d.Errorf("%v was left behind", left)
	}
}

func (d *desk) want(text string, phrases ...string) {
	d.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			d.Errorf("no %q in\n%.5000s", phrase, text)
		}
	}
}

func (d *desk) wantNo(text string, phrases ...string) {
	d.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			d.Errorf("%q is in\n%.5000s", phrase, text)
		}
	}
}

// twoRivals saves two sessions that are about as likely.
func (d *desk) twoRivals() {
	for _, id := range []string{"aaaaaaaa-1", "aaaaaaaa-2"} {
		c := d.Claude(id, d.Project)
		c.Prompt("Write the table " + id)
		c.Create(id+".txt", "high\n")
		c.HitLimit()
		c.Save()
	}
}
