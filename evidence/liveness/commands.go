package liveness

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
)

var (
	agents = sync.OnceValue(clients.Programs)
	// editors, with their language servers, keep files open while changing nothing.
	editors = strings.Fields(`vim gvim mvim nvim vi nano emacs hx kak micro kate gedit zed zed-editor
		idea pycharm goland webstorm sublime_text soffice.bin
		gopls rust-analyzer clangd pyright-langserver pylsp tsserver typescript-language-server watchman`)
	// pipeEnds store another program's output.
	pipeEnds = strings.Fields(`tee cat ts sed awk grep pino-pretty rotatelogs`)
)

func runsAny(p history.Process, programs []string) bool {
	return slices.ContainsFunc(host.ProgramNames(p.Name, p.Args), func(name string) bool { return slices.Contains(programs, name) })
}

func isAgent(p history.Process) bool { return runsAny(p, agents()) }

func isEditor(p history.Process) bool { return runsAny(p, editors) || editor.Runs(p, editor.All()...) }

// startsServer goes by the command line alone. `opencode serve` and `vim server.go` start none.
func startsServer(p history.Process) bool {
	return host.StartsServer(p.Args) && !isAgent(p) && !isEditor(p)
}

func isMCPServer(p history.Process) bool {
	return slices.ContainsFunc(p.Args, func(arg string) bool { return strings.Contains(arg, "mcp") })
}

// mayHoldGitLock is false for a git that only looks, and for one that is exiting and has no arguments left.
func mayHoldGitLock(p history.Process) bool {
	return p.Runs("git") && len(p.Args) > 0 && !slices.Contains(p.Args, "--no-optional-locks")
}

// runsOneOf looks for a command's words at the end of a command line, behind
// any interpreter: `pytest slow` is found in `/usr/bin/python3 -m pytest slow`.
func runsOneOf(p history.Process, commands [][]string) bool {
	if len(commands) == 0 {
		return false
	}
	words := splitWords(p.Args)
	return slices.ContainsFunc(commands, func(command []string) bool {
		if len(command) == 0 {
			return false
		}
		args := splitWords(command[1:])
		at := len(words) - len(args) - 1
		if at < 0 || !slices.Equal(words[at+1:], args) {
			return false
		}
		wanted := bareName(host.ProgramName(command[0]))
		return slices.ContainsFunc(host.ScriptNames(words[at]), func(name string) bool { return bareName(name) == wanted })
	})
}

// splitWords ignores how words were grouped, since a process may rewrite its command line as one string.
func splitWords(args []string) []string { return strings.Fields(strings.Join(args, " ")) }

// bareName makes one name of python3.12, python3 and macOS's Python.
func bareName(name string) string {
	name = strings.TrimSuffix(name, path.Ext(name))
	return strings.ToLower(strings.TrimRight(name, "0123456789."))
}
