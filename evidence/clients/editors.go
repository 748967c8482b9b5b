package clients

import (
	"strings"

	"mcp-recover/evidence/clients/editor"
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
