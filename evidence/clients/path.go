package clients

import (
	"os"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/host"
)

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
