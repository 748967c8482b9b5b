package clients

import (
	"slices"
	"strings"
)

// An editor is VS Code or a relative of it, with the folder of its user's settings.
type editor struct {
	title  string
	folder Path
}

var vsCodeBuilds = []editor{
	{"VS Code", "$VSCODE_PORTABLE/user-data/User|{apps}/Code/User"},
	{"VS Code Insiders", "{apps}/Code - Insiders/User"},
	{"VSCodium", "{apps}/VSCodium/User"},
	{"VS Code Server", "~/.vscode-server/data/User"},
	{"code-server", "$XDG_DATA_HOME/code-server/User|~/.local/share/code-server/User"},
}

// extensionHosts run VS Code's extensions.
var extensionHosts = slices.Concat(vsCodeBuilds, []editor{
	{"Cursor", "{apps}/Cursor/User"},
	{"Windsurf", "{apps}/Windsurf/User"},
})

// inEach returns the settings once for each editor. Those with a title are an
// extension's, and their folder lies within the editor's.
func inEach(editors []editor, settings Settings) []Settings {
	all := make([]Settings, len(editors))
	for i, host := range editors {
		all[i] = settings
		all[i].Title = host.title
		all[i].Folder = host.folder
		if settings.Title != "" {
			all[i].Title = settings.Title + " in " + host.title
			all[i].Folder = within(host.folder, settings.Folder)
		}
	}
	return all
}

// within appends rest to each alternative of folder.
func within(folder, rest Path) Path {
	suffix := "/" + string(rest)
	return Path(strings.ReplaceAll(string(folder), "|", suffix+"|") + suffix)
}
