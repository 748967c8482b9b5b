package install

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
)

// A server is one entry in a client's list of MCP servers.
type server struct {
	name     string
	file     string
	command  []string
	passed   []string // the variables that the client is asked to pass on
	lacks    []string // the keys that the client needs and the entry does not have
	disabled bool
}

// A dialect reads and edits the list of servers in one kind of file.
type dialect interface {
	list(config []byte) ([]server, error)
	add(config []byte, s server) ([]byte, error)
	// update gives an existing entry the command and variables of s and what it lacks, and keeps the rest of it.
	update(config []byte, s server) ([]byte, error)
	remove(config []byte, serverName string) ([]byte, error)
}

func (t Target) dialect() dialect {
	if t.settings.Servers.Format == clients.TOMLTable {
		return tomlServers{}
	}
	return t.jsonServers()
}

func (t Target) jsonServers() jsonServers {
	return jsonServers{Servers: t.settings.Servers, comments: t.settings.Comments}
}

// servers returns our entries, under whatever name, with the one in force first.
func (t Target) servers() ([]server, error) {
	var ours []server
	for _, file := range slices.Backward(t.serverFiles()) {
		config, err := readConfig(file)
		if err != nil {
			return nil, err
		}
		all, err := t.dialect().list(config)
		if err != nil {
			return nil, unusable(file, err)
		}
		slices.SortStableFunc(all, func(a, b server) int { return strings.Compare(a.name, b.name) })
		for _, s := range all {
			s.file = file
			if s.name == name || s.startsUs() || s.fetchesUs() {
				ours = append(ours, s)
			}
		}
	}
	return ours, nil
}

func (s server) startsUs() bool { return len(s.command) > 0 && isOurProgram(s.command[0]) }

// fetchesUs is true of a command such as `npx -y mcp-recover@latest`.
func (s server) fetchesUs() bool {
	runner := slices.IndexFunc(s.command, func(word string) bool {
		program := strings.TrimSuffix(baseName(word), ".cmd")
		return program == "npx" || program == "bunx" || program == "dlx"
	})
	if runner < 0 {
		return false
	}
	for _, word := range s.command[runner+1:] {
		if !strings.HasPrefix(word, "-") {
			return word == name || strings.HasPrefix(word, name+"@")
		}
	}
	return false
}

// isOurProgram allows for a suffix such as .exe or -linux-amd64, but not for another word such as mcp-recovery.
func isOurProgram(path string) bool {
	suffix, ours := strings.CutPrefix(baseName(path), name)
	hasPlatform := strings.HasPrefix(suffix, "-") || strings.HasPrefix(suffix, "_")
	return ours && (suffix == "" || suffix == ".exe" || hasPlatform)
}

// baseName takes either kind of slash for a separator.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// missing returns what wanted has and have lacks.
func missing(have, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(item string) bool { return slices.Contains(have, item) })
}
