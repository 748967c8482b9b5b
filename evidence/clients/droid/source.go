// Package droid reads the history of Factory's Droid.
package droid

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const client schemas.Client = "droid"

const program = "droid"

type source struct{ root string }

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	return source{filepath.Join(cmp.Or(home.Var("FACTORY_HOME_OVERRIDE"), home.Dir), ".factory")}
}

func (source) Client() schemas.Client { return client }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	header, _ := readHeader(ctx, path)
	if header.id == "" {
		return nil
	}
	return []history.Session{newSession(header, header.currentDir(), readSettings(path))}
}

// Presence counts "droid daemon" wherever it runs: it can host any session.
func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	presence := history.PresenceByProgram(program, session, machine, nil)
	if presence.State != history.Gone {
		return presence
	}
	processes, _ := machine.Processes()
	if slices.ContainsFunc(processes, isDaemon) {
		return history.Presence{State: history.Unknown, Evidence: "a droid daemon is running, and may host this session"}
	}
	return presence
}

func isDaemon(process history.Process) bool {
	hasSubcommand := len(process.Args) > 1 && process.Args[1] == "daemon"
	return hasSubcommand && process.Depth == 0 && process.Runs(program)
}

func (source) Identify(caller history.Caller, _ history.Machine) string {
	if id := caller.Meta["assemblySessionId"]; history.ValidID(id) {
		return id
	}
	return ""
}
