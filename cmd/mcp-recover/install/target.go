// Package install registers the server, its hooks and its permissions with
// coding clients, for the current user, and takes them out again. What it knows
// of a client comes from that client's row in the table.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// name is what the server, its program and its plugin are called.
const name = "mcp-recover"

// A Target is one of a client's settings on this machine.
type Target struct {
	Title string

	settings clients.Settings
	program  string // the client's own, or "" for an editor or an extension
	profile  string // the folder of an editor's profile, within that of its settings
	env      host.Env
	system   string // as in runtime.GOOS
}

// Targets returns every place where the client may keep settings, the usual one first.
func Targets(env host.Env, row clients.Client) ([]Target, error) {
	if env.Home == "" {
		return nil, errors.New("the home folder is unknown: set HOME")
	}
	var targets []Target
	for _, settings := range row.Settings {
		target := Target{Title: cmp.Or(settings.Title, row.Title), settings: settings, env: env, system: runtime.GOOS}
		targets = append(append(targets, target), target.profiles()...)
	}
	targets[0].program = row.Start.Program
	return targets, nil
}

// profiles returns an editor's further profiles that have a list of servers of their own.
func (t Target) profiles() []Target {
	if !t.settings.HasProfiles {
		return nil
	}
	var profiles []Target
	for _, listed := range t.readSettings(t.resolve("globalStorage/storage.json")).Get("userDataProfiles").Items() {
		location := listed.Get("location").Text()
		if filepath.IsLocal(location) && !listed.Get("useDefaultFlags", "mcp").Is("true") {
			profile := t
			profile.Title = fmt.Sprintf("%s, profile %q", t.Title, listed.Get("name").Text())
			profile.profile = filepath.Join("profiles", location)
			profiles = append(profiles, profile)
		}
	}
	return profiles
}

// Found reports whether the client is installed: its program is on PATH, or it has left settings.
func (t Target) Found() bool {
	_, onPath := t.programPath()
	hasOwnFolder := exists(t.Folder()) && !exists(t.resolve(t.settings.Guest))
	return onPath || hasOwnFolder || slices.ContainsFunc(t.serverFiles(), exists)
}

// HasHooks reports whether the client can run the hook.
func (t Target) HasHooks() bool { return t.settings.Hooks.File != "" }

// Folder returns where the settings are, or would be.
func (t Target) Folder() string {
	return filepath.Join(t.settings.Folder.Resolve(t.env, t.system, ""), t.profile)
}

func (t Target) programPath() (string, bool) {
	if t.program == "" {
		return "", false
	}
	return t.env.Program(t.program)
}

// runnableProgram is programPath, except under sudo: the client would leave files that only root can read.
func (t Target) runnableProgram() (string, bool) {
	path, found := t.programPath()
	return path, found && !files.ActsForOwner(t.env.Home)
}

// serverFiles returns the files that may list servers, with those that override others last.
func (t Target) serverFiles() []string {
	var paths []string
	for _, file := range slices.Concat(t.settings.Servers.OldFiles, t.settings.Servers.Files) {
		paths = append(paths, t.resolve(file))
	}
	return paths
}

func (t Target) fileForNewEntry() string {
	for _, file := range slices.Backward(t.settings.Servers.Files) {
		if exists(t.resolve(file)) {
			return t.resolve(file)
		}
	}
	return t.resolve(t.settings.Servers.Files[0])
}

func (t Target) resolve(path clients.Path) string { return path.Resolve(t.env, t.system, t.Folder()) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
