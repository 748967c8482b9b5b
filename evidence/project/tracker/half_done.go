package tracker

import (
	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// HalfDone returns the feature that was begun and is neither completed nor
// deferred, with its project. It returns nil twice if there is none, or the state cannot be trusted.
func HalfDone(ws host.Workspace) (*schemas.Feature, *schemas.Project) {
	from, ok := locate(ws, &schemas.Notes{})
	if !ok || from.err != nil || inconsistency(from.state) != nil {
		return nil, nil
	}
	active := from.state.active()
	if active == nil || !active.pending() {
		return nil, nil
	}
	return active.shown(), from.state.project()
}
