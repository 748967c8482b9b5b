package recent

import (
	"sync/atomic"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/jsonl"
)

// GreetingReach is how old unfinished work can be for a new session to be told of it unasked.
const GreetingReach = 48 * time.Hour

// MayHaveUnfinished is false if every session of a project within GreetingReach,
// other than the one with this id, is seen to have ended its last turn.
func MayHaveUnfinished(env host.Env, root, sessionID string) bool {
	here := project{root: root}
	var found atomic.Bool
	changed(env, env.Now().Add(-GreetingReach), func(file File) bool {
		if found.Load() || file.isLogOf(sessionID) {
			return false
		}
		mayBeUnfinished := file.IsDatabase || here.mayOwn(file.Path) && !isFinished(file.Path)
		if mayBeUnfinished {
			found.Store(true)
		}
		return mayBeUnfinished
	})
	return found.Load()
}

func isFinished(log string) bool {
	edges, err := jsonl.OpenEdges(log, 8)
	if err != nil {
		return false
	}
	defer edges.Close()
	const patience = 64 // records; in another client's log all look like bookkeeping
	seen := 0
	for record := range edges.Backward() {
		seen++
		if role := roleOf(record); role != bookkeeping || seen == patience {
			return role == finish
		}
	}
	return false
}
