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
	"mcp-recover/evidence/task"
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
	catalog   *search.Catalog
	checkouts *checkout.Set
	// callerIDs are those that the clients give for the calling session, and openIDs those that a process has open.
	callerIDs, openIDs func() []string
	listings           map[schemas.Client]search.Found

	own       *Thread      // the caller's thread, once it has been found
	others    []*Candidate // every other thread read so far
	heldBytes int
	// searched says where the lookup went and stopped, and problems what it could not read.
	searched []string
	problems []history.Problem
}

// Thread is a thread that has been read, placed and interpreted.
type Thread struct {
	*checkout.Placed
	Task *task.Task
}

// Candidate is what is remembered of every thread that was read.
type Candidate struct {
	search.Entry
	Profile decide.Profile
	MidTurn bool

	sessions   []string
	isEligible bool
	thread     *Thread // nil once it has been let go
}

func newLookup(ctx context.Context, setting Setting) *lookup {
	if setting.Machine == nil {
		setting.Machine = liveness.Snapshot(setting.Env.PID)
	}
	catalog := search.NewCatalog(setting.Env, setting.Histories)
	catalog.Secrets = cmp.Or(setting.Secrets, catalog.Secrets)
	return &lookup{
		Setting:   setting,
		catalog:   catalog,
		checkouts: checkout.NewSet(ctx, setting.Env, setting.Workspace),
		callerIDs: sync.OnceValue(func() []string { return catalog.CallerIDs(setting.Caller, setting.Machine) }),
		openIDs:   sync.OnceValue(func() []string { return catalog.OpenSessions(setting.Machine) }),
		listings:  map[schemas.Client]search.Found{},
		problems:  catalog.Problems,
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
func (s *lookup) read(ctx context.Context, entry search.Entry, query string) *Thread {
	placed := s.checkouts.Place(ctx, s.catalog.Read(ctx, entry, query))
	return &Thread{placed, placed.Task()}
}

// load returns a candidate's thread.
func (s *lookup) load(ctx context.Context, candidate *Candidate) *Thread {
	if candidate.thread != nil {
		return candidate.thread
	}
	return s.read(ctx, candidate.Entry, "")
}

// remember files a thread as the caller's own, in which case it returns nil, or as a candidate.
func (s *lookup) remember(thread *Thread) *Candidate {
	if s.isOwn(thread) {
		s.own = thread
		return nil
	}
	candidate := candidateOf(thread)
	if len(s.others) == 0 || s.heldBytes+thread.Timeline.Bytes <= maxHeldBytes {
		candidate.thread = thread
		s.heldBytes += thread.Timeline.Bytes
	}
	s.others = append(s.others, candidate)
	return candidate
}

func candidateOf(thread *Thread) *Candidate {
	profile := decide.ProfileOf(thread.Task)
	profile.LastActive = thread.LastActive()
	profile.Placement = thread.Placement
	profile.Unattended = thread.Unattended
	profile.Expired = thread.Expired
	profile.Match = thread.Match.Score
	if thread.Checkout != nil {
		profile.Checkout = thread.Checkout.Root
	}
	if thread.Checkout != nil && thread.Placement != decide.Worktree {
		profile.Dirty = thread.DirtyFiles()
		profile.OtherBranch = thread.FormerBranch() != ""
	}
	return &Candidate{Entry: thread.Entry, Profile: profile, MidTurn: thread.Task.MidTurn(), sessions: thread.Sessions()}
}

func (s *lookup) hasRead(id string) bool {
	return s.own != nil && s.own.ID == id || slices.ContainsFunc(s.others, func(other *Candidate) bool { return other.ID == id })
}

// isAtWork reports whether the client of a thread is working on a turn.
func (s *lookup) isAtWork(other *Candidate) bool {
	return liveness.Conversation(other.Presence(s.Machine), other.MidTurn, s.Env.Now().Sub(other.Profile.LastActive)).Status == schemas.LiveActive
}

func (s *lookup) activityOf(thread *Thread) liveness.Activity {
	return liveness.Conversation(thread.Presence(s.Machine), thread.Task.MidTurn(), s.Env.Now().Sub(thread.LastActive()))
}
