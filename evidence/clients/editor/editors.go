// Package editor knows what VS Code and its forks share: where they keep their
// data, how they name folders and files, and what their processes are called.
package editor

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// Family is the editors that have the same chat built in. All of them run VS Code's extensions.
type Family int

// The families of editors.
const (
	VSCode Family = iota
	Cursor
	Windsurf
)

// Editor is one edition of an editor, with a User folder of its own.
type Editor struct {
	Title  string
	Family Family
	// Data holds its User folder. It is written as a clients.Path: alternatives
	// divided by "|", each of which begins with ~, {apps} or a $VARIABLE.
	Data string
	// Programs are the names of its processes, in lower case. A remote server has none of its own.
	Programs []string
}

// editors is the one list of editors, for reading history and for install.
var editors = []Editor{
	{"VS Code", VSCode, "$VSCODE_PORTABLE/user-data|{apps}/Code", []string{"code"}},
	{"VS Code Insiders", VSCode, "{apps}/Code - Insiders", []string{"code-insiders", "code - insiders"}},
	{"Code - OSS", VSCode, "{apps}/Code - OSS", []string{"code-oss", "code - oss"}},
	{"VSCodium", VSCode, "{apps}/VSCodium", []string{"codium", "vscodium"}},
	{"VS Code (Flatpak)", VSCode, "~/.var/app/com.visualstudio.code/config/Code", []string{"code"}},
	{"VSCodium (Flatpak)", VSCode, "~/.var/app/com.vscodium.codium/config/VSCodium", []string{"codium"}},
	{"code-server", VSCode, "$XDG_DATA_HOME/code-server|~/.local/share/code-server", []string{"code-server"}},
	{"VS Code Server", VSCode, "~/.vscode-server/data", nil},
	{"VS Code Insiders Server", VSCode, "~/.vscode-server-insiders/data", nil},
	{"VSCodium Server", VSCode, "~/.vscodium-server/data", nil},
	{"Cursor", Cursor, "{apps}/Cursor", []string{"cursor"}},
	{"Cursor Nightly", Cursor, "{apps}/Cursor Nightly", []string{"cursor nightly"}},
	{"Cursor Server", Cursor, "~/.cursor-server/data", nil},
	{"Windsurf", Windsurf, "{apps}/Windsurf", []string{"windsurf"}},
	{"Windsurf Server", Windsurf, "~/.windsurf-server/data", nil},
	{"Devin Desktop", Windsurf, "{apps}/Devin|{apps}/devin", []string{"devin", "devin-desktop", "windsurf"}},
	{"Devin Desktop Server", Windsurf, "~/.devin-server/data", nil},
}

// All returns every editor, the usual one first.
func All() []Editor { return slices.Clone(editors) }

// Of returns the editors of one family.
func Of(family Family) []Editor {
	return slices.DeleteFunc(All(), func(e Editor) bool { return e.Family != family })
}

// UserFolders returns the User folders that these editors have in a home.
func UserFolders(home history.Home, of ...Editor) []string {
	apps := Existing(kit.AppFolders(home)...)
	var candidates []string
	for _, e := range of {
		for alternative := range strings.SplitSeq(e.Data, "|") {
			first, rest, _ := strings.Cut(alternative, "/")
			bases := apps
			if first == "~" {
				bases = []string{home.Dir}
			} else if variable, isVariable := strings.CutPrefix(first, "$"); isVariable {
				bases = Existing(home.Var(variable))
			}
			for _, base := range bases {
				candidates = append(candidates, filepath.Join(base, rest, "User"))
			}
		}
	}
	return Existing(candidates...)
}

// UsualFolder returns where VS Code would have its User folder on this system.
func UsualFolder(home history.Home) string {
	apps := map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Roaming"}
	return filepath.Join(home.Dir, cmp.Or(apps[runtime.GOOS], ".config"), "Code", "User")
}

// Existing returns those of the folders that are there, each once however it is
// spelled. One that cannot be inspected counts, so that listing it names the problem.
func Existing(folders ...string) []string {
	var found []string
	var infos []os.FileInfo
	for _, folder := range folders {
		info, err := os.Stat(folder)
		isKnown := slices.ContainsFunc(infos, func(known os.FileInfo) bool { return os.SameFile(known, info) })
		if !isKnown && (err == nil || os.IsPermission(err)) {
			found = append(found, filepath.Clean(folder))
			infos = append(infos, info)
		}
	}
	return found
}

// Extension is Cline or one of its forks, which keep their tasks inside an editor.
type Extension struct {
	Title  string
	Folder string // in User/globalStorage
	// Servers is the file in Folder that lists MCP servers, and AllowKey an entry's list of tools
	// that run unasked. Both are "" for an extension that has since moved its settings.
	Servers, AllowKey string
	// StorageSetting is the editor's setting that moves its tasks, if it has one.
	StorageSetting string
}

// Extensions returns Cline and its forks.
func Extensions() []Extension {
	return []Extension{
		{"Cline", "saoudrizwan.claude-dev", "settings/cline_mcp_settings.json", "autoApprove", ""},
		{"Roo Code", "rooveterinaryinc.roo-cline", "settings/mcp_settings.json", "alwaysAllow", "roo-cline.customStoragePath"},
		{"Zoo Code", "zoocodeorganization.zoo-code", "settings/mcp_settings.json", "alwaysAllow", "zoo-code.customStoragePath"},
		{"Kilo Code", "kilocode.kilo-code", "", "", "kilo-code.customStoragePath"},
	}
}
