// Package opencode reads OpenCode's history.
package opencode

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

type source struct {
	root     string
	database string // named by OPENCODE_DB
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{
		root:     filepath.Join(cmp.Or(home.Var("XDG_DATA_HOME"), filepath.Join(home.Dir, ".local", "share")), "opencode"),
		database: home.Var("OPENCODE_DB"),
	}
	if s.database != "" && !filepath.IsAbs(s.database) {
		s.database = filepath.Join(s.root, s.database)
	}
	return s
}

func (source) Client() schemas.Client { return schemas.ClientOpenCode }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	if found, ok := readSessionFile(path); ok {
		return []history.Session{found.thread(path)}
	}
	sessions, _ := findInDatabase(ctx, path, history.Scope{})
	return sessions
}

// Presence has only the process list to go by. A server works for clients in any folder.
func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	presence := history.PresenceByProgram("opencode", session, machine, nil)
	if presence.State != history.Gone {
		return presence
	}
	processes, _ := machine.Processes()
	if slices.ContainsFunc(processes, isServer) {
		return history.Presence{State: history.Nearby, Evidence: "an opencode server is running and may have this session open"}
	}
	return presence
}

func isServer(process history.Process) bool {
	return process.Depth == 0 && process.Runs("opencode") && len(process.Args) > 1 && (process.Args[1] == "serve" || process.Args[1] == "web")
}

// Identify has nothing to go by; the caller shows as an open call in the database.
func (source) Identify(history.Caller, history.Machine) string { return "" }
