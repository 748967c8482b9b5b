package install

import (
	"os"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/internal/text"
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

// ourProgram allows for the version and platform of a download, but not for another word, as in mcp-recover-backups.sh.
var ourProgram = text.Regexp(`^` + name + `(?:[-_]v?\d+\.\d+\.\d+)?(?:[-_](?:linux|darwin|windows|win32)[-_](?:amd64|arm64|x64))?(?:\.exe|\.cmd)?$`)

// isOurProgram is also true of the name under which this program runs, whatever that is.
func isOurProgram(path string) bool {
	running, _ := os.Executable()
	return ourProgram().MatchString(baseName(path)) || running != "" && baseName(path) == baseName(running)
}

// baseName takes either kind of slash for a separator.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// missing returns what wanted has and have lacks.
func missing(have, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(item string) bool { return slices.Contains(have, item) })
}
