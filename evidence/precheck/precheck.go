// Package precheck tells the hook, before the program has finished starting,
// that there is nothing to say. False is certain; true is only a reason to look.
package precheck

import (
	"slices"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/internal/recent"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/workspace"
)

// trackerFiles are where package tracker looks, which starts too slowly to be asked.
var trackerFiles = []string{"docs/progress-tracker/state/progress.json", ".claude/progress.json"}

// Takeover reports whether another agent may have worked on a session's task since it was last told.
func Takeover(env host.Env, ws workspace.Workspace, sessionID, transcript string) bool {
	since := recent.InformedUntil(transcript, sessionID)
	return !since.IsZero() && len(recent.Takeovers(env, ws.Root, sessionID, since)) > 0
}

// Greeting reports whether a new session may have unfinished work to hear of.
func Greeting(env host.Env, ws workspace.Workspace, sessionID string) bool {
	return slices.ContainsFunc(ws.Folders(), isTracked) || recent.MayHaveUnfinished(env, ws.Root, sessionID)
}

func isTracked(folder string) bool {
	return slices.ContainsFunc(trackerFiles, func(name string) bool {
		_, found := textfile.Find(folder, name)
		return found
	})
}
