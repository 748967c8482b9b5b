package recovery

import (
	"slices"
)

// callerIDs returns the ids that clients give for the calling session.
func (c *catalog) callerIDs() []string {
	ids := []string{c.Caller.SessionID}
	for _, s := range c.stores {
		if !s.foreign {
			ids = append(ids, s.Identify(c.Caller, c.Machine))
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// holdsThisCall recognises the caller by the call that is being answered, which its client has already recorded.
func (c *catalog) holdsThisCall(t *thread) bool {
	sameClient := c.Caller.Client == "" || c.Caller.Client == t.Client
	return sameClient && !t.store.foreign && t.trail.Awaits(c.Caller.Meta["claudecode/toolUseId"], c.Caller.Tool, c.Env.Now().Add(-callerPatience))
}

func (c *choice) takeAsOwn(in *catalog, t *thread, ownIDs []string) bool {
	isOwn := slices.Contains(ownIDs, t.ID) || len(ownIDs) == 0 && c.own == nil && in.holdsThisCall(t)
	if isOwn {
		c.own = t
	}
	return isOwn
}

// ownIsNewer reports whether the latest interrupted work is the caller's own, as after a native resume.
func (c *choice) ownIsNewer() bool {
	if c.own == nil || c.own.trail.CutShortAt.IsZero() {
		return false
	}
	return len(c.ranked) == 0 || c.own.trail.CutShortAt.After(c.ranked[0].lastActivity())
}
