package liveness

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Scene is what is known of a workspace before its processes are looked at.
type Scene struct {
	Root       string
	Unanswered [][]string // the words of programs whose end the thread never saw
	StoppedAt  time.Time  // the thread's last activity
	GitLocks   []string
	Busy       []string                      // activity that is already proven, in words
	Ignored    func(paths []string) []string // those that git ignores
}

var (
	agents = []string{"claude", "codex", "gemini", "opencode", "copilot"}
	// Editors and language servers keep files open while changing nothing.
	bystanders = []string{
		"vim", "nvim", "vi", "nano", "emacs", "hx", "code", "cursor", "zed", "zed-editor", "idea", "sublime_text",
		"gopls", "rust-analyzer", "clangd", "pyright-langserver", "pylsp", "tsserver", "typescript-language-server", "watchman",
	}
	serverWords = []string{"dev", "serve", "server", "runserver", "watch", "--watch", "vite", "nodemon", "uvicorn", "http.server"}
)

// Workspace judges whether anything but the caller is changing the workspace.
func Workspace(scene Scene, machine Machine) (activity schemas.Activity, warnings []string) {
	processes, err := machine.Processes()
	if err != nil && len(scene.Busy) == 0 {
		return schemas.Activity{Status: schemas.LiveUnknown, Evidence: []string{"the process list is unavailable"}}, nil
	}
	callers := callersProcesses(processes)
	busy := slices.Clone(scene.Busy)
	for _, p := range processes {
		_, inside := history.Under(history.CleanPath(scene.Root), history.CleanPath(p.Dir))
		// Codex's threads share one daemon, so a descendant of it can still be the old thread's.
		foreign := p.Depth == 0 && (!callers[p.PID] || p.Started.Before(scene.StoppedAt.Add(5*time.Second)))
		switch {
		case foreign && (inside || p.Dir == "") && runsOneOf(p, scene.Unanswered):
			busy = append(busy, "the thread's unfinished command still runs: "+label(p))
		case !inside || callers[p.PID]:
		case len(scene.GitLocks) > 0 && mayHoldGitLock(p):
			busy = append(busy, "git is changing the checkout: "+label(p))
		case isServer(p) && len(warnings) == 0:
			warnings = append(warnings, "a dev server or watcher runs here and does not block: "+label(p))
		}
	}
	writing, uninspected := writersIn(scene, machine, processes, callers)
	activity = schemas.Activity{Status: schemas.LiveActive, Evidence: append(busy, writing...)}
	switch {
	case len(activity.Evidence) > 0:
		activity.Evidence = activity.Evidence[:min(len(activity.Evidence), 4)]
	case len(scene.GitLocks) > 0:
		activity = schemas.Activity{Status: schemas.LiveUnknown, Evidence: []string{"git's " + scene.GitLocks[0] + " exists and no git process explains it"}}
	default:
		activity = schemas.Activity{Status: schemas.LiveInactive, Evidence: []string{"no writer, leftover command or git lock found"}}
	}
	if uninspected != "" {
		activity.Evidence = append(activity.Evidence, "not inspected: "+uninspected)
	}
	return activity, warnings
}

// mayHoldGitLock is false for a git that only looks, and for one that is exiting and has no arguments left.
func mayHoldGitLock(p history.Process) bool {
	return p.Runs("git") && len(p.Args) > 0 && !slices.Contains(p.Args, "--no-optional-locks")
}

// label leaves out a process's arguments, which can hold secrets.
func label(p history.Process) string { return fmt.Sprintf("%s (pid %d)", p.Name, p.PID) }

// callersProcesses returns this process's ancestors, and everything that the calling client started.
func callersProcesses(processes []history.Process) map[int]bool {
	var client history.Process
	own, parents := map[int]bool{}, map[int]int{}
	for _, p := range processes {
		parents[p.PID] = p.Parent
		if own[p.PID] = p.Depth > 0; p.Depth == 0 {
			continue
		}
		isAgent, hasAgent := slices.ContainsFunc(agents, p.Runs), slices.ContainsFunc(agents, client.Runs)
		if isAgent && (!hasAgent || p.Depth < client.Depth) || p.Depth == 1 && !hasAgent && p.PID != 1 {
			client = p
		}
	}
	for _, p := range processes {
		for at, steps := p.Parent, 0; at > 0 && steps < 64 && !own[p.PID]; at, steps = parents[at], steps+1 {
			own[p.PID] = at == client.PID
		}
	}
	return own
}

// runsOneOf looks for a program's words at the end of a command line, behind any interpreter or shell.
func runsOneOf(p history.Process, programs [][]string) bool {
	words := strings.Fields(strings.Join(p.Args, " "))
	return slices.ContainsFunc(programs, func(program []string) bool {
		args := strings.Fields(strings.Join(program[1:], " "))
		at := len(words) - len(args) - 1
		if at < 0 || !slices.Equal(words[at+1:], args) {
			return false
		}
		name := path.Base(strings.ReplaceAll(words[at], `\`, "/"))
		return strings.TrimRight(strings.TrimSuffix(name, path.Ext(name)), "0123456789.") == strings.TrimSuffix(program[0], path.Ext(program[0]))
	})
}

func isServer(p history.Process) bool {
	if slices.ContainsFunc(agents, p.Runs) || slices.ContainsFunc(bystanders, p.Runs) || strings.Contains(strings.Join(p.Args, " "), "mcp") {
		return false
	}
	return slices.ContainsFunc(p.Args, func(arg string) bool { return slices.Contains(serverWords, path.Base(arg)) })
}

// stateFolders hold the state of tools, not the project's work.
var stateFolders = []string{".git", ".claude", ".codex", ".gemini", ".copilot", ".idea", ".vs", ".local", ".cache", ".config"}

func writersIn(scene Scene, machine Machine, processes []history.Process, callers map[int]bool) (evidence []string, uninspected string) {
	writers, uninspected := machine.Writers(scene.Root)
	holders := map[string]history.Process{}
	var paths []string
	for _, writer := range writers {
		at := slices.IndexFunc(processes, func(p history.Process) bool { return p.PID == writer.PID })
		top, _, _ := strings.Cut(writer.Path, "/")
		if at < 0 || callers[writer.PID] || slices.Contains(stateFolders, top) || slices.ContainsFunc(bystanders, processes[at].Runs) {
			continue
		}
		if isServer(processes[at]) && (path.Ext(writer.Path) == ".log" || path.Base(writer.Path) == "nohup.out") {
			continue
		}
		if _, seen := holders[writer.Path]; !seen {
			paths, holders[writer.Path] = append(paths, writer.Path), processes[at]
		}
	}
	ignored := scene.Ignored(paths)
	for _, file := range paths {
		if !slices.Contains(ignored, file) {
			evidence = append(evidence, file+" is open for writing by "+label(holders[file]))
		}
	}
	return evidence, uninspected
}
