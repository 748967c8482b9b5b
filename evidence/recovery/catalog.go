// Package recovery joins the collectors: it finds the thread that the caller
// means, checks it against the workspace and says what to do.
package recovery

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/internal/clients"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/workspace"
	"mcp-recover/schemas"
)

// Setting is the circumstances of one call.
type Setting struct {
	Env       host.Env
	Workspace workspace.Workspace
	Histories []string // other home folders
	Caller    history.Caller
	Machine   liveness.Machine // nil for this one
}

// store is one client's history in one home folder.
type store struct {
	history.Source
	foreign bool
}

// entry is a session that was found and not yet read.
type entry struct {
	history.Session
	store store
}

// catalog is one call's view of all histories. It is not safe for concurrent use.
type catalog struct {
	Setting
	stores    []store
	checkouts map[string]*checkout
	searched  []string
	problems  []string
}

func newCatalog(setting Setting) *catalog {
	c := &catalog{Setting: setting, checkouts: map[string]*checkout{}}
	if c.Machine == nil {
		c.Machine = liveness.Snapshot(c.Env.PID)
	}
	homes := []history.Home{{Dir: c.Env.Home, Env: c.Env}}
	if c.Env.Home == "" {
		homes, c.problems = nil, []string{"HOME is not set, so this machine's history was not searched"}
	}
	for _, dir := range c.Histories {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			c.problems = append(c.problems, "--history "+dir+": no such folder")
		} else if workspace.Resolve(dir) != workspace.Resolve(c.Env.Home) {
			homes = append(homes, history.Home{Dir: dir, Foreign: true, Env: c.Env})
		}
	}
	for _, home := range homes {
		for _, source := range clients.Sources(home) {
			c.stores = append(c.stores, store{source, home.Foreign})
		}
	}
	return c
}

// list asks every store at once. An empty client means all of them.
func (c *catalog) list(ctx context.Context, client schemas.Client, scope history.Scope) []history.Listing {
	listings := make([]history.Listing, len(c.stores))
	var group sync.WaitGroup
	for i, s := range c.stores {
		if client == "" || s.Client() == client {
			group.Go(func() { listings[i] = s.find(ctx, scope) })
		}
	}
	group.Wait()
	return listings
}

// find keeps a fault in one store from hiding the others. A foreign home is
// listed whole, since its paths may differ from this machine's.
func (s store) find(ctx context.Context, scope history.Scope) (listing history.Listing) {
	defer func() {
		if recover() != nil {
			listing = history.Listing{Problems: []string{string(s.Client()) + ": its history could not be listed"}}
		}
	}()
	if s.foreign {
		scope.Roots = nil
	}
	return s.Find(ctx, scope)
}

// entries returns the listed sessions, the latest first.
func (c *catalog) entries(listings []history.Listing) []entry {
	var entries []entry
	for i, listing := range listings {
		for _, session := range listing.Sessions {
			entries = append(entries, entry{session, c.stores[i]})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return b.Modified.Compare(a.Modified) })
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(e entry) bool {
		copied := seen[e.ID] // the same session in a second home
		seen[e.ID] = true
		return copied
	})
}

// search lists sessions and records where it looked.
func (c *catalog) search(ctx context.Context, client schemas.Client, scope history.Scope) []entry {
	listings := c.list(ctx, client, scope)
	var absent []string
	for _, listing := range listings {
		c.problems = append(c.problems, listing.Problems...)
		if listing.Installed {
			c.searched = append(c.searched, fmt.Sprintf("%s: %d session(s)", c.short(listing.Root), len(listing.Sessions)))
		} else if listing.Root != "" {
			absent = append(absent, c.short(listing.Root))
		}
	}
	entries := c.entries(listings)
	if len(entries) == 0 && len(absent) > 0 {
		c.searched = append(c.searched, "not present: "+strings.Join(absent, ", "))
	}
	return entries
}

// byID finds sessions in any project, an exact match before any that it is a prefix of.
func byID(entries []entry, id string) []entry {
	if at := slices.IndexFunc(entries, func(e entry) bool { return e.ID == id }); at >= 0 {
		return entries[at : at+1]
	}
	return entries
}

func (c *catalog) lookUp(ctx context.Context, client schemas.Client, id string) []entry {
	return byID(c.entries(c.list(ctx, client, history.Scope{IDPrefix: id})), id)
}

// recognize returns the sessions in a file. One that this machine's clients do not list counts as foreign.
func (c *catalog) recognize(ctx context.Context, path string) []entry {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, source := range clients.Sources(history.Home{Dir: c.Env.Home, Env: c.Env}) {
		var entries []entry
		for _, session := range source.Recognize(ctx, path) {
			if session.Modified.IsZero() {
				session.Modified = info.ModTime()
			}
			entries = append(entries, entry{session, store{source, true}})
		}
		if len(entries) == 0 {
			continue
		}
		listed := source.Find(ctx, history.Scope{IDPrefix: entries[0].ID}).Sessions
		local := slices.ContainsFunc(listed, func(s history.Session) bool { return workspace.Resolve(s.Path) == workspace.Resolve(path) })
		for i := range entries {
			entries[i].store.foreign = !local
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return b.Modified.Compare(a.Modified) })
		return entries
	}
	return nil
}

func (c *catalog) short(path string) string {
	if rel, ok := history.Under(history.CleanPath(c.Env.Home), history.CleanPath(path)); ok {
		return "~/" + rel
	}
	return path
}

// scope admits the sessions that may belong to the workspace.
func (c *catalog) scope(ctx context.Context) history.Scope {
	return history.Scope{Roots: c.checkout(ctx, c.Workspace).roots()}
}
