// Package pi reads the history of the pi coding agent.
package pi

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const client schemas.Client = "pi"

type source struct{ home history.Home }

// New returns the source for one home folder.
func New(home history.Home) history.Source { return source{home} }

func (source) Client() schemas.Client { return client }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	header, _ := readHeader(ctx, path)
	if header.id == "" {
		return nil
	}
	return []history.Session{newSession(path, header)}
}

func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	return history.PresenceByProgram("pi", session, machine, nil)
}

// Identify knows the session only when we run as one of pi's shell commands.
// An MCP server is not told; if it has the variable, that is from an outer pi.
func (s source) Identify(caller history.Caller, _ history.Machine) string {
	id := s.home.Var("PI_SESSION_ID")
	if caller.Client != "" || !history.ValidID(id) {
		return ""
	}
	return id
}
