package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
)

// ownVariables are how a user tunes the server.
var ownVariables = []string{"HARNESS_COMPACT_INTERVAL", "HARNESS_COMPACT_THRESHOLD", "HARNESS_SESSION_ROLE", "PLAN_ID", "PWF_PLAN_ROOT"}

// A Target is one of a client's settings on this machine.
type Target struct {
	Title string

	settings clients.Settings
	// program is the client's own, or "" for an editor or an extension. programPath is "" if it is not on PATH.
	program, programPath string
	profile              string   // the folder of an editor's profile, within that of its settings
	variables            []string // what the client has to be asked to pass on. Most pass on all.
	env                  host.Env
	system               string // as in runtime.GOOS
}

// Targets returns every place where the named clients may keep settings, for each the usual one first.
func Targets(env host.Env, names ...string) (all []Target, _ error) {
	if env.Home == "" {
		return nil, errors.New("the home folder is unknown: set HOME")
	}
	for _, client := range names {
		row, err := clients.Find(clients.All(), client)
		if err != nil {
			return nil, err
		}
		for i, settings := range row.Settings {
			t := Target{Title: cmp.Or(settings.Title, row.Title), settings: settings, env: env, system: runtime.GOOS}
			if i == 0 && row.Start.Program != "" {
				t.program = row.Start.Program
				t.programPath, _ = env.Program(t.program)
			}
			if settings.Servers.Format == clients.TOMLTable {
				t.variables = serverVariables()
			}
			all = append(append(all, t), t.profiles()...)
		}
	}
	return all, nil
}

// serverVariables lists what the server reads from its environment: where each client's history is, and its own tuning.
func serverVariables() []string {
	names := slices.Concat(render.Each(clients.All(), func(row clients.Client) []string { return row.Variables })...)
	slices.Sort(names)
	return append(slices.Compact(names), ownVariables...)
}

// profiles returns an editor's further profiles that have a list of servers of their own.
func (t Target) profiles() (profiles []Target) {
	if !t.settings.HasProfiles {
		return nil
	}
	for _, listed := range t.read(t.resolve("globalStorage/storage.json")).Get("userDataProfiles").Items() {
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

// Found keeps the targets that are installed: their program is on PATH, or they have left settings.
func Found(known []Target) []Target {
	return slices.DeleteFunc(slices.Clone(known), func(t Target) bool {
		hasOwnFolder := exists(t.Folder()) && !exists(t.resolve(t.settings.Guest))
		return t.programPath == "" && !hasOwnFolder && !slices.ContainsFunc(t.serverFiles(), exists)
	})
}

// HasHooks reports whether the client can run the hook.
func (t Target) HasHooks() bool { return t.settings.Hooks.File != "" }

// IsEditor reports whether the client's user is first offered a snippet to paste.
func (t Target) IsEditor() bool { return t.settings.Servers.Snippet != "" }

// Folder returns where the settings are, or would be.
func (t Target) Folder() string {
	return filepath.Join(t.settings.Folder.Resolve(t.env, t.system, ""), t.profile)
}

// serverFiles returns the files that may list servers, with those that override others last.
func (t Target) serverFiles() []string {
	return render.Each(slices.Concat(t.settings.Servers.OldFiles, t.settings.Servers.Files), t.resolve)
}

func (t Target) fileForNewEntry() string {
	for _, file := range slices.Backward(t.settings.Servers.Files) {
		if exists(t.resolve(file)) {
			return t.resolve(file)
		}
	}
	return t.resolve(t.settings.Servers.Files[0])
}

// resolve returns "" for no path.
func (t Target) resolve(path clients.Path) string { return path.Resolve(t.env, t.system, t.Folder()) }

// keysFor fills in the placeholders of the table's keys.
func (t Target) keysFor(s server, keys []string) []string {
	return render.Each(keys, strings.NewReplacer("{server}", s.name, "{project}", t.env.Dir).Replace)
}

// parse returns the settings in a file. A missing one has none.
func (t Target) parse(file string) (root node, _ error) {
	config, err := readConfig(file)
	switch {
	case err != nil:
		return node{}, err
	case isTOML(file):
		root, err = parseTOML(config)
	default:
		root, err = parseJSON(config, t.settings.Comments)
	}
	return root, unusable(file, err)
}

// read counts an unreadable file as empty, since the client would load nothing from it either.
func (t Target) read(file string) node {
	root, _ := t.parse(file)
	return root
}

func isTOML(file string) bool { return filepath.Ext(file) == ".toml" }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
