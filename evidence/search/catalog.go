// Package search lists and reads the sessions of every client, in this
// machine's home folder and in any others that the user names.
package search

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Store is one client's history in one home folder.
type Store struct {
	history.Source
	Foreign bool // it is another machine's or profile's
}

// Entry is a session that was found and not yet read.
type Entry struct {
	history.Session
	Store Store
}

// Titled returns the entry with its title, which a listing may have left out.
func (e Entry) Titled(ctx context.Context) Entry {
	if titler, ok := e.Store.Source.(history.Titler); ok && e.Title == "" {
		e.Session = titler.Titled(ctx, e.Session)
	}
	return e
}

// Catalog is one call's view of all histories.
type Catalog struct {
	Stores []Store
	// Problems names the home folders that could not be used.
	Problems []history.Problem
	// Observe is asked whenever Read starts on a thread's events, also anew. It may return nil.
	Observe func(Entry) timeline.Observer
	// Secrets learns the secrets of every thread that is read.
	Secrets *Secrets

	env host.Env
}

// NewCatalog opens this machine's home folder and the other ones given.
func NewCatalog(env host.Env, otherHomes []string) *Catalog {
	c := &Catalog{env: env, Secrets: &Secrets{}, Observe: func(Entry) timeline.Observer { return nil }}
	if env.Home == "" {
		c.Problems = append(c.Problems, history.Problem{Kind: history.HomeUnset})
	} else {
		c.add(history.Home{Dir: env.Home, Env: env})
	}
	for _, dir := range otherHomes {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			c.Problems = append(c.Problems, history.Problem{Kind: history.NoSuchHome, Path: dir})
		} else if files.Resolve(dir) != files.Resolve(env.Home) {
			c.add(history.Home{Dir: dir, Foreign: true, Env: env})
		}
	}
	return c
}

func (c *Catalog) add(home history.Home) {
	for _, source := range clients.Sources(home) {
		c.Stores = append(c.Stores, Store{source, home.Foreign})
	}
}

// Found is the outcome of asking every store.
type Found struct {
	Entries []Entry // the latest first
	// Listings has one listing for each of the catalog's stores.
	Listings []history.Listing
	Searched []Place
	Problems []history.Problem
}

// Place is a file or a folder that was searched. One in the home folder begins with "~".
type Place struct {
	Path     string
	Sessions int
	IsAbsent bool
}

// List asks every store at once. An empty client means all of them.
func (c *Catalog) List(ctx context.Context, client schemas.Client, scope history.Scope) Found {
	found := Found{Listings: make([]history.Listing, len(c.Stores))}
	scope = scope.Remembering()
	var group sync.WaitGroup
	for i, store := range c.Stores {
		if client == "" || store.Client() == client {
			group.Go(func() { found.Listings[i] = store.find(ctx, scope) })
		}
	}
	group.Wait()
	var absent []Place
	for i, listing := range found.Listings {
		found.Problems = append(found.Problems, listing.Problems...)
		for _, session := range listing.Sessions {
			found.Entries = append(found.Entries, Entry{session, c.Stores[i]})
		}
		if listing.Installed {
			found.Searched = append(found.Searched, Place{Path: c.fromHome(listing.Root), Sessions: len(listing.Sessions)})
		} else if listing.Root != "" && !c.Stores[i].Foreign {
			absent = append(absent, Place{Path: c.fromHome(listing.Root), IsAbsent: true})
		}
	}
	found.Entries = latestFirst(found.Entries)
	if len(found.Entries) == 0 {
		found.Searched = append(found.Searched, absent...)
	}
	return found
}

// Others returns the sessions of this machine's home that a listing left out of scope. scope is safe
// for concurrent use, and wanted has the last word: it is asked about each client's latest sessions first.
func (c *Catalog) Others(ctx context.Context, found Found, scope history.Scope, wanted func(client schemas.Client, dir string) bool) []Entry {
	var entries []Entry
	for i, listing := range found.Listings {
		store := c.Stores[i]
		isWanted := func(dir string) bool { return scope.AdmitsDir(dir) && wanted(store.Client(), dir) }
		var sessions []history.Session
		switch {
		case store.Foreign || !listing.Installed:
		case listing.Others != nil:
			sessions = listing.Others(scope.Since, isWanted)
		default:
			sessions = store.find(ctx, scope).Sessions
			slices.SortStableFunc(sessions, func(a, b history.Session) int { return b.Modified.Compare(a.Modified) })
			sessions = slices.DeleteFunc(sessions, func(session history.Session) bool { return !isWanted(session.Dir) })
		}
		for _, session := range sessions {
			if !session.Expired && !session.Modified.Before(scope.Since) {
				entries = append(entries, Entry{session, store})
			}
		}
	}
	return latestFirst(entries)
}

// find keeps a fault in one store from hiding the others. A foreign home is
// listed whole, since its paths may differ from this machine's.
func (s Store) find(ctx context.Context, scope history.Scope) (listing history.Listing) {
	defer func() {
		if recover() != nil {
			listing = history.Listing{Problems: []history.Problem{{Kind: history.Unlisted, Cause: string(s.Client())}}}
		}
	}()
	if s.Foreign {
		scope.Roots, scope.Folders = nil, nil
	}
	return s.Find(ctx, scope)
}

// latestFirst also drops the older copy of a session that is in two homes.
func latestFirst(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Modified.Compare(a.Modified) })
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(entry Entry) bool {
		isCopy := seen[entry.ID]
		seen[entry.ID] = true
		return isCopy
	})
}

// ByID finds sessions in any project: the one with this id, or else all that it is a prefix of.
func (c *Catalog) ByID(ctx context.Context, client schemas.Client, id string) Found {
	found := c.List(ctx, client, history.Scope{IDPrefix: id})
	if exact := slices.IndexFunc(found.Entries, func(entry Entry) bool { return entry.ID == id }); exact >= 0 {
		found.Entries = found.Entries[exact : exact+1]
	}
	return found
}

// ByName is ByID for what a person typed, which may also be a session's title in any letter case.
func (c *Catalog) ByName(ctx context.Context, client schemas.Client, name string) Found {
	if history.ValidID(name) {
		if found := c.ByID(ctx, client, name); len(found.Entries) > 0 {
			return found
		}
	}
	found := c.List(ctx, client, history.Scope{})
	found.Entries = slices.DeleteFunc(found.Entries, func(entry Entry) bool { return !strings.EqualFold(entry.Titled(ctx).Title, name) })
	return found
}

// One returns the only entry, or an error fit to show.
func (f Found) One(id string) (Entry, error) {
	switch {
	case len(f.Entries) == 1:
		return f.Entries[0], nil
	case len(f.Entries) > 1:
		return Entry{}, fmt.Errorf("%d sessions fit; give the whole session_id", len(f.Entries))
	}
	return Entry{}, &MissingError{id, f.Problems}
}

// MissingError says that no session has an id, or that a file holds none. One of its Problems may be why.
type MissingError struct {
	ID       string
	Problems []history.Problem
}

func (e *MissingError) Error() string {
	if e.ID == "" {
		return "no session was found"
	}
	return "no transcript of session " + e.ID + " was found"
}

func (c *Catalog) fromHome(path string) string {
	if rel, ok := files.Under(files.CleanPath(c.env.Home), files.CleanPath(path)); ok {
		return "~/" + rel
	}
	return path
}
