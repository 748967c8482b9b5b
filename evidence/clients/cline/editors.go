package cline

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// editor is a program that can host the extensions.
type editor struct {
	folder   string   // in the system's folder for settings
	server   string   // in the home folder, where the extension runs on the far side of SSH, WSL or a container
	programs []string // the first word of its processes' names, in lower case
}

var editors = []editor{
	{folder: "Code", server: ".vscode-server/data", programs: []string{"code"}},
	{folder: "Code - Insiders", server: ".vscode-server-insiders/data", programs: []string{"code", "code-insiders"}},
	{folder: "VSCodium", server: ".vscodium-server/data", programs: []string{"codium", "vscodium"}},
	{folder: "Cursor", server: ".cursor-server/data", programs: []string{"cursor"}},
	{folder: "Windsurf", server: ".windsurf-server/data", programs: []string{"windsurf"}},
	{server: ".local/share/code-server", programs: []string{"code-server"}},
}

const rooExtension = "rooveterinaryinc.roo-cline"

var extensions = []string{"saoudrizwan.claude-dev", rooExtension, "kilocode.kilo-code"}

// settingsFolders returns where this system keeps programs' settings, or for a foreign home where any system does.
func (s source) settingsFolders() []string {
	linux := cmp.Or(s.home.Var("XDG_CONFIG_HOME"), filepath.Join(s.home.Dir, ".config"))
	macOS := filepath.Join(s.home.Dir, "Library", "Application Support")
	windows := cmp.Or(s.home.Var("APPDATA"), filepath.Join(s.home.Dir, "AppData", "Roaming"))
	switch {
	case s.home.Foreign:
		return []string{linux, macOS, windows}
	case runtime.GOOS == "darwin":
		return []string{macOS}
	case runtime.GOOS == "windows":
		return []string{windows}
	}
	return []string{linux}
}

// userFolders lists where an editor's User folder may be.
func (s source) userFolders(of editor) []string {
	folders := []string{filepath.Join(s.home.Dir, filepath.FromSlash(of.server), "User")}
	if of.folder != "" {
		for _, settings := range s.settingsFolders() {
			folders = append(folders, filepath.Join(settings, of.folder, "User"))
		}
	}
	return folders
}

// taskRoots lists the roots of the classic store that exist.
func (s source) taskRoots() []string {
	var roots []string
	add := func(root string) {
		if root != "" && !slices.Contains(roots, root) && kit.Installed(root) {
			roots = append(roots, root)
		}
	}
	add(s.data)
	for _, host := range editors {
		for _, user := range s.userFolders(host) {
			if !kit.Installed(user) {
				continue
			}
			for _, extension := range extensions {
				add(filepath.Join(user, "globalStorage", extension))
			}
			if !s.home.Foreign && slices.Contains(roots, filepath.Join(user, "globalStorage", rooExtension)) {
				add(rooStorage(user))
			}
		}
	}
	return roots
}

// rooStorage returns the folder to which the user's settings move Roo's tasks, or "".
func rooStorage(user string) string {
	file, _ := files.Read(user, "settings.json")
	standard, _ := hujson.Standardize([]byte(file.Text + "\n"))
	settings, _ := jsonl.Parse(standard)
	if folder := settings.Get("roo-cline.customStoragePath").Text(); filepath.IsAbs(folder) {
		return filepath.Clean(folder)
	}
	return ""
}

// editorsOf returns the editor in whose storage a file lies, or all of them if that cannot be told.
func (s source) editorsOf(path string) []editor {
	for _, host := range editors {
		if slices.ContainsFunc(s.userFolders(host), func(user string) bool { return isUnder(user, path) }) {
			return []editor{host}
		}
	}
	return editors
}

func isUnder(folder, path string) bool {
	_, under := history.Under(history.CleanPath(folder), history.CleanPath(path))
	return under
}

// runsAs reports whether a process is part of the editor, such as "Code Helper (Plugin)" or its server's node.
func (e editor) runsAs(process history.Process) bool {
	for _, name := range host.ProgramNames(process.Name, process.Args) {
		if word, _, _ := strings.Cut(strings.ToLower(name), " "); slices.Contains(e.programs, word) {
			return true
		}
	}
	installation := strings.TrimSuffix(e.server, "/data")
	return len(process.Args) > 0 && strings.Contains(history.CleanPath(process.Args[0]), "/"+installation+"/")
}

func runsAny(hosts []editor, process history.Process) bool {
	return slices.ContainsFunc(hosts, func(host editor) bool { return host.runsAs(process) })
}
