// Package quiet ends a hook at a prompt or at a session's start, if file times
// show that there is nothing to say. Importing it is enough.
//
// Like package hook it works in init, ahead of the slow packages. It is apart
// from that one because it becomes ready later, which an edit need not wait for.
package quiet

import (
	"os"

	"mcp-recover/cmd/mcp-recover/internal/hook"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/precheck"
)

func init() {
	if env, event := hook.Early(); event != nil && hasNothingToSay(env, event) {
		os.Exit(0)
	}
}

func hasNothingToSay(env host.Env, event *hook.Event) bool {
	// A panic exits 2, with which a client refuses the user's prompt. After one, the answer is false.
	defer func() { _ = recover() }()
	switch event.Need {
	case hook.Takeover:
		return !precheck.Takeover(env, event.Workspace, event.SessionID, event.Transcript)
	case hook.Greeting:
		return !precheck.Greeting(env, event.Workspace, event.SessionID)
	default:
		return false
	}
}
