package recovery

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// maxHeldBytes bounds the timelines that stay in memory. Any other is read again if it is needed.
const maxHeldBytes = 8 << 20

// Setting is the circumstances of one call.
type Setting struct {
	Env       host.Env
	Workspace host.Workspace
	Histories []string // other home folders
	Caller    history.Caller
	Machine   liveness.Machine // nil for this one
	Secrets   *search.Secrets  // learns those of the threads that are read
}

// lookup is one call's look through the histories. Only read is safe for concurrent use.
type lookup struct {
	Setting
	Coverage
	catalog   *search.Catalog
	checkouts *checkout.Set
	// callerIDs are those that the clients give for the calling session, and openIDs those that a process has open.
	callerIDs, openIDs func() []string
	listings           map[schemas.Client]search.Found

	own       *checkout.Placed  // the caller's thread, once it has been found
	others    []*decide.Profile // every other thread read so far
	kept      map[*decide.Profile]kept
	eligible  []*decide.Profile // those of others that may be the one meant
	heldBytes int
	// willInspect is true if the thread that is chosen will be set against git.
	willInspect bool
}

// Coverage is where a lookup went, where it stopped, and what it could not read.
type Coverage struct {
	Root     string
	Searched []search.Place
	// Unread counts the sessions that were not needed, and UnreadMissing those of folders that no longer exist.
	Unread, UnreadMissing int
	Problems              []history.Problem
}

// kept leads from a profile back to its thread, which is nil once it has been let go.
type kept struct {
	search.Entry
	thread *checkout.Placed
}

func newLookup(ctx context.Context, setting Setting) *lookup {
	if setting.Machine == nil {
		setting.Machine = liveness.Snapshot(setting.Env.PID)
	}
	catalog := search.NewCatalog(setting.Env, setting.Histories)
	catalog.Secrets = cmp.Or(setting.Secrets, catalog.Secrets)
	return &lookup{
		Setting:   setting,
		Coverage:  Coverage{Root: setting.Workspace.Root, Problems: catalog.Problems},
		catalog:   catalog,
		checkouts: checkout.NewSet(ctx, setting.Env, setting.Workspace),
		callerIDs: sync.OnceValue(func() []string { return catalog.CallerIDs(setting.Caller, setting.Machine) }),
		openIDs:   sync.OnceValue(func() []string { return catalog.OpenSessions(setting.Machine) }),
		listings:  map[schemas.Client]search.Found{},
		kept:      map[*decide.Profile]kept{},
	}
}

// prefetch starts git, so that it runs while history is read.
func (s *lookup) prefetch() {
	here := s.checkouts.Here
	ahead(func() { _, _ = here.Status() })
	ahead(func() { _, _ = here.Head() })
}

// ahead starts work that runs only once. A panic is raised again in whoever asks for its result.
func ahead(work func()) {
	go func() {
		defer func() { _ = recover() }()
		work()
	}()
}

// scope admits the sessions that may belong to the workspace.
func (s *lookup) scope() history.Scope { return history.Scope{Roots: s.checkouts.Here.Roots()} }

// list returns the workspace's sessions of one client, or of all. The caller must not change them.
func (s *lookup) list(ctx context.Context, client schemas.Client) search.Found {
	if _, isListed := s.listings[client]; !isListed {
		s.listings[client] = s.catalog.List(ctx, client, s.scope())
	}
	return s.listings[client]
}

// read reads one session. query may be empty.
func (s *lookup) read(ctx context.Context, entry search.Entry, query string) *checkout.Placed {
	return s.checkouts.Place(ctx, s.catalog.Read(ctx, entry, query))
}

// load returns a thread that has been remembered.
func (s *lookup) load(ctx context.Context, profile *decide.Profile) *checkout.Placed {
	if thread := s.kept[profile].thread; thread != nil {
		return thread
	}
	return s.read(ctx, s.kept[profile].Entry, "")
}

// remember files a thread among the others.
func (s *lookup) remember(thread *checkout.Placed) *decide.Profile {
	profile := profileOf(thread)
	if thread.Checkout != nil && thread.Placement != decide.Worktree {
		profile.Dirty = thread.DirtyFiles()
		profile.OtherBranch = thread.FormerBranch() != ""
	}
	held := kept{Entry: thread.Entry}
	if len(s.others) == 0 || s.heldBytes+thread.Timeline.Bytes <= maxHeldBytes {
		held.thread = thread
		s.heldBytes += thread.Timeline.Bytes
	}
	s.kept[profile] = held
	s.others = append(s.others, profile)
	return profile
}

// profileOf fills in what a thread's own record shows.
func profileOf(thread *checkout.Placed) *decide.Profile {
	t := thread.Task
	profile := &decide.Profile{
		Session: thread.Session, Sessions: thread.Sessions(), Placement: thread.Placement, Match: thread.Match.Score,
		Cause: t.Ending.Cause, Finished: t.Finished(), MidTurn: t.MidTurn(), Started: t.Timeline.Started, LastActive: thread.LastActive(),
		UsedTools: t.Timeline.UsedTools, RealWork: t.IsRealWork(), HasRequest: t.HasRequest(), RanChecks: len(t.AllChecks) > 0,
		Files: pathsOf(thread.Files), Dirty: -1,
	}
	if thread.Checkout != nil {
		profile.Checkout = thread.Checkout.Root
	}
	return profile
}

func pathsOf(files []timeline.File) map[string]bool {
	paths := map[string]bool{}
	for _, file := range files {
		paths[file.Path] = true
	}
	return paths
}

func (s *lookup) hasRead(id string) bool {
	return s.own != nil && s.own.ID == id || slices.ContainsFunc(s.others, func(other *decide.Profile) bool { return other.ID == id })
}

// isAtWork reports whether the client of a remembered thread is working on a turn.
func (s *lookup) isAtWork(other *decide.Profile) bool {
	return liveness.Conversation(s.kept[other].Presence(s.Machine), other.MidTurn, s.Env.Now().Sub(other.LastActive)).Status == schemas.LiveActive
}

func (s *lookup) statusOf(thread *checkout.Placed) schemas.Live {
	return liveness.Conversation(thread.Presence(s.Machine), thread.Task.MidTurn(), s.Env.Now().Sub(thread.LastActive())).Status
}
