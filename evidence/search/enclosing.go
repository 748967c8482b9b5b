package search

import (
	"context"
	"slices"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
)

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
