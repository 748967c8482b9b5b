package search

import (
	"context"
	"slices"

	"mcp-recover/evidence/clients"

	"mcp-recover/evidence/history"
)

// sessionTracker is a source whose client leaves a pid file or a lock for each open session.
type sessionTracker interface {
	OpenSessions(history.Machine) []string
}

// OpenSessions lists the ids of the sessions that a live process is known to have open.
func (c *Catalog) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, store := range c.Stores {
		if tracker, ok := store.Source.(sessionTracker); ok && !store.Foreign {
			ids = append(ids, tracker.OpenSessions(machine)...)
		}
	}
	return ids
}

// CallerIDs returns the ids that the clients give for the calling session.
func (c *Catalog) CallerIDs(caller history.Caller, machine history.Machine) []string {
	ids := []string{caller.SessionID}
	for _, store := range c.Stores {
		if !store.Foreign {
			ids = append(ids, store.Identify(caller, machine))
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// Presence says whether the session's client still runs.
func (e Entry) Presence(machine history.Machine) history.Presence {
	if e.Store.Foreign {
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.OtherMachine}}
	}
	return e.Store.Presence(e.Session, machine)
}

// Enclosing returns the session from within which this program was run as a command, if it is one of a project's.
// A variable may be inherited from a session that has gone, so of several the latest counts.
func (c *Catalog) Enclosing(ctx context.Context, machine history.Machine, root string) (Entry, bool) {
	ids := c.CallerIDs(history.Caller{}, machine)
	for _, row := range clients.All() {
		if name := row.Start.SessionVariable; name != "" {
			ids = append(ids, c.env.Get(name))
		}
	}
	var found []Entry
	for _, id := range slices.Compact(slices.DeleteFunc(ids, func(id string) bool { return !history.ValidID(id) })) {
		listed := c.List(ctx, "", history.Scope{IDPrefix: id, Roots: []string{root}}).Entries
		found = append(found, slices.DeleteFunc(listed, func(entry Entry) bool { return entry.ID != id || entry.Expired })...)
	}
	if len(found) == 0 {
		return Entry{}, false
	}
	return latestFirst(found)[0], true
}
