package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// readConfig keeps what parses before a fault; git reports the fault itself.
func readConfig(path string) *config.Config {
	settings := config.New()
	_ = config.NewDecoder(strings.NewReader(readText(path))).Decode(settings)
	return settings
}

// optionOf returns a setting, or "". Unlike go-git's own look-up it adds no section, which would not be safe for concurrent use.
func optionOf(settings *config.Config, section, key string) string {
	for _, found := range settings.Sections {
		if found.IsName(section) {
			return found.Option(key)
		}
	}
	return ""
}

// optionsOf returns a setting from each subsection, such as every remote's URL.
func optionsOf(settings *config.Config, section, key string) []string {
	var values []string
	for _, found := range settings.Sections {
		for _, subsection := range found.Subsections {
			if found.IsName(section) {
				values = append(values, subsection.OptionAll(key)...)
			}
		}
	}
	return values
}

func (r *Repo) usesReftable() bool {
	return optionOf(r.config, "extensions", "refstorage") == "reftable"
}

// submodules lists the folders that .gitmodules names.
func (r *Repo) submodules() []string {
	folders := optionsOf(readConfig(filepath.Join(r.root, ".gitmodules")), "submodule", "path")
	slices.Sort(folders)
	return slices.Compact(folders)
}

// HasRemote reports whether url names one of the remotes, by any protocol.
func (r *Repo) HasRemote(url string) bool {
	return url != "" && slices.ContainsFunc(optionsOf(r.config, "remote", "url"), func(known string) bool { return remoteName(known) == remoteName(url) })
}

// remoteName reduces a URL to its host and path.
func remoteName(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	url = url[strings.LastIndex(url, "@")+1:]
	url = strings.Replace(url, ":", "/", 1)
	url = strings.TrimSuffix(url, "/")
	return strings.ToLower(strings.TrimSuffix(url, ".git"))
}

// userIgnoreFiles lists the files of patterns that apply in all the user's repositories.
// An include's condition is taken to hold, so that too much is ignored rather than too little.
func (r *Repo) userIgnoreFiles() []string {
	const maxConfigFiles = 32 // includes can form a circle
	folder := filepath.Join(cmp.Or(r.env.Get("XDG_CONFIG_HOME"), filepath.Join(r.env.Home, ".config")), "git")
	paths := []string{
		filepath.Join(folder, "config"),
		cmp.Or(r.env.Get("GIT_CONFIG_GLOBAL"), filepath.Join(r.env.Home, ".gitconfig")),
		filepath.Join(r.commonDir, "config"),
	}
	var named []string
	for i := 0; i < len(paths) && i < maxConfigFiles; i++ { // paths grows
		settings := readConfig(paths[i])
		if file := optionOf(settings, "core", "excludesfile"); file != "" {
			named = append(named, r.expand(r.root, file))
		}
		for _, included := range append(settings.Section("include").OptionAll("path"), optionsOf(settings, "includeIf", "path")...) {
			paths = append(paths, r.expand(filepath.Dir(paths[i]), included))
		}
	}
	if len(named) == 0 {
		return []string{filepath.Join(folder, "ignore")}
	}
	return named
}

// expand resolves a path from a setting.
func (r *Repo) expand(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(r.env.Home, rest)
	}
	return resolveFrom(dir, path)
}
