package clients

import (
	"os"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/host"
)

// A Path names a file or folder on any system. It holds alternatives, divided
// by "|", of which the first that applies counts: "$CODEX_HOME|~/.codex".
// One without a variable applies if it is the last, or is there and is no empty file.
//
//	$NAME/rest   applies if that variable is set
//	~/rest       in the home folder
//	{apps}/rest  where desktop applications keep settings: ~/.config, ~/Library/Application Support or %APPDATA%
//	rest         in the Folder of its Settings
type Path string

// Resolve returns the first alternative that applies, or else the last, as an absolute path.
// system is as in runtime.GOOS, and folder is what a bare name lies in.
func (p Path) Resolve(env host.Env, system, folder string) (resolved string) {
	if p == "" {
		return ""
	}
	for alternative := range strings.SplitSeq(string(p), "|") {
		first, rest, _ := strings.Cut(alternative, "/")
		switch variable, isVariable := strings.CutPrefix(first, "$"); {
		case first == "~":
			resolved = filepath.Join(env.Home, rest)
		case first == "{apps}":
			resolved = filepath.Join(appsFolder(system).Resolve(env, system, ""), rest)
		case !isVariable:
			resolved = filepath.Join(folder, alternative)
		case filepath.IsAbs(env.Get(variable)):
			return filepath.Join(env.Get(variable), rest)
		case env.Get(variable) != "":
			return filepath.Join(env.Dir, env.Get(variable), rest)
		}
		if info, err := os.Stat(resolved); err == nil && (info.IsDir() || info.Size() > 0) {
			break
		}
	}
	return resolved
}

func appsFolder(system string) Path {
	switch system {
	case "windows":
		return "$APPDATA|~/AppData/Roaming"
	case "darwin":
		return "~/Library/Application Support"
	}
	return "$XDG_CONFIG_HOME|~/.config"
}

// Settings is one place where a client keeps what holds for all of a user's
// projects. A client has several if it comes in editions or runs inside editors.
type Settings struct {
	// Title tells it from the other settings of the client. Empty stands for the title of the client.
	Title string
	// Folder is there once this edition has been used.
	Folder Path
	// Guest is another client's folder within Folder. While it is there, Folder alone proves nothing.
	Guest Path
	// Comments is true if the client accepts comments in its JSON files.
	Comments bool

	Servers    Servers
	Hooks      Hooks
	Allowlists []Allowlist
	// Policy is a file of our own, for a client that takes its permissions as rules in TOML.
	Policy Path
	// Switches are the settings by which a user turns servers or hooks off.
	Switches []Switch
	// HasProfiles is true for an editor whose profiles may each list their own servers.
	HasProfiles bool
	// PluginFile lists the enabled plugins of a client that can get the server from this project's plugin.
	PluginFile Path

	// Note is what its user has to know after a first install.
	Note string
	// AllowNote is what its user has to know when asking to allow the read-only tools.
	AllowNote string
}

// Format is how a file spells out a server.
type Format int

// The formats of a server's entry.
const (
	CommandAndArgs Format = iota // JSON: "command": "program", "args": [...]
	CommandList                  // JSON: "command": ["program", ...]
	TOMLTable                    // TOML: a table with command, args and the env_vars to pass on
)

// Servers says where and how a client lists its MCP servers.
type Servers struct {
	// Files may each list servers, and a later one overrides an earlier one.
	// A new entry goes into the last that exists, or else into the first.
	Files []Path
	// OldFiles are still read, below Files, and get no new entry.
	OldFiles []Path
	Format   Format
	// Key holds the servers by name.
	Key string
	// KeyRequired is true if Key has to stay when its last server goes.
	KeyRequired bool
	// Type is a new entry's "type", if the client wants one.
	Type string
	// Needs are what an entry must hold for the model to be given the tools.
	Needs []Field
	// Args go before the server's own arguments.
	Args []string

	// Add and Remove are the arguments of the client's own commands, up to the server's name.
	// Only a client that keeps its state in the same file has them, since they take its lock.
	Add, Remove []string
	// Newer is set if later versions of the client nest their servers deeper.
	Newer *NewerServers
	// Snippet is set for an editor, whose user is first offered text to paste. It says where.
	Snippet string
}

// NewerServers is a layout that a client has had since some major version.
type NewerServers struct {
	Major int
	// Key holds the servers, inside the older Key.
	Key string
	// Needs are as in Servers, for an entry in this layout.
	Needs []Field
	// Add is as in Servers. It is used while there is no file whose layout it could disturb.
	Add []string
}

// A Field is a member of a JSON object.
type Field struct{ Key, JSON string }

// Hooks says how a client is made to run `mcp-recover hook`. It is empty for one that cannot be.
type Hooks struct {
	File   Path
	Events []HookEvent
	// Note is what its user has to know after they have changed.
	Note string
}

// A HookEvent is an event of the client, with the tools or sources to match. No matcher means all.
type HookEvent struct{ Name, Matcher string }

// An Allowlist names the tools that a client runs without asking.
type Allowlist struct {
	// File is empty if the list is in the file that has the server's entry.
	File Path
	// Keys lead to the list, from the top of the file. They and Rule may hold {server}.
	Keys []string
	// Rule stands for one {tool}.
	Rule string
	// Verdict is set if the list is an object, which gives each rule this value.
	Verdict string
	// OnlyExtend is true if the list may be neither created nor removed.
	OnlyExtend bool
	// Retired is true if the client has deprecated the list, so that our rules are only ever taken out.
	Retired bool
}

// A Switch is a setting that can keep the server or the hooks from running.
type Switch struct {
	// File is empty if the setting is in the file that lists the servers.
	File Path
	// Keys lead to the setting. They may hold {server} and {project}.
	Keys    []string
	When    Condition
	JSON    string // the value for Equals
	OfHooks bool
}

// A Condition says when a Switch is off.
type Condition int

// The conditions of a Switch.
const (
	Equals Condition = iota // it has a certain value
	Lists                   // it is a list with the server's name or the hook's command
	Omits                   // it is a list without the server's name
)

// inEach returns the settings once for each editor. Those with a title are an
// extension's, and their folder lies within the editor's.
func inEach(editors []editor.Editor, settings Settings) []Settings {
	all := make([]Settings, len(editors))
	for i, host := range editors {
		all[i] = settings
		all[i].Title = host.Title
		all[i].Folder = within(Path(host.Data), "User")
		if settings.Title != "" {
			all[i].Title = settings.Title + " in " + host.Title
			all[i].Folder = within(all[i].Folder, settings.Folder)
		}
	}
	return all
}

// extensionSettings are those of Cline and its forks, in every editor.
func extensionSettings() []Settings {
	var all []Settings
	for _, extension := range editor.Extensions() {
		if extension.Servers == "" {
			continue
		}
		all = append(all, inEach(editor.All(), Settings{
			Title:      extension.Title,
			Folder:     Path("globalStorage/" + extension.Folder),
			Servers:    Servers{Files: []Path{Path(extension.Servers)}, Key: "mcpServers", KeyRequired: true},
			Allowlists: []Allowlist{{Keys: []string{"mcpServers", "{server}", extension.AllowKey}, Rule: "{tool}"}},
		})...)
	}
	return all
}

// within appends rest to each alternative of folder.
func within(folder, rest Path) Path {
	suffix := "/" + string(rest)
	return Path(strings.ReplaceAll(string(folder), "|", suffix+"|") + suffix)
}
