package recovery

import (
	"cmp"
	"context"
	"slices"
	"time"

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

// Search is one call's look through the histories. It is not safe for concurrent use.
type Search struct {
	Setting
	Catalog   *search.Catalog
	Checkouts *checkout.Set
	// Own is the caller's thread, once it has been found.
	Own *Thread
	// Searched says where the search looked and stopped, and Problems what it could not read.
	Searched []string
	Problems []string

	others    []*Candidate // every thread read so far but the caller's
	heldBytes int
	ownIDs    []string
	askedIDs  bool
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

// newSearch starts a search.
func newSearch(ctx context.Context, setting Setting) *Search {
	if setting.Machine == nil {
		setting.Machine = liveness.Snapshot(setting.Env.PID)
	}
	s := &Search{Setting: setting, Catalog: search.NewCatalog(setting.Env, setting.Histories)}
	s.Catalog.Secrets = cmp.Or(setting.Secrets, s.Catalog.Secrets)
	s.Checkouts = checkout.NewSet(ctx, setting.Env, setting.Workspace)
	s.Problems = s.Catalog.Problems
	return s
}

// Scope admits the sessions that may belong to the workspace.
func (s *Search) Scope() history.Scope { return history.Scope{Roots: s.Checkouts.Here.Roots()} }

// Read reads one session. query may be empty.
func (s *Search) Read(ctx context.Context, entry search.Entry, query string) *Thread {
	placed := s.Checkouts.Place(ctx, s.Catalog.Read(ctx, entry, query))
	return &Thread{placed, placed.Task()}
}

// Load returns a candidate's thread.
func (s *Search) Load(ctx context.Context, candidate *Candidate) *Thread {
	if candidate.thread != nil {
		return candidate.thread
	}
	return s.Read(ctx, candidate.Entry, "")
}

// remember files a thread as the caller's own, in which case it returns nil, or as a candidate.
func (s *Search) remember(thread *Thread) *Candidate {
	if s.isOwn(thread) {
		s.Own = thread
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

func (s *Search) hasRead(id string) bool {
	return s.Own != nil && s.Own.ID == id || slices.ContainsFunc(s.others, func(other *Candidate) bool { return other.ID == id })
}

// Activity says whether the client of a session is working on a turn.
func (s *Search) Activity(entry search.Entry, midTurn bool, lastActive time.Time) schemas.Activity {
	return liveness.Conversation(entry.Presence(s.Machine), midTurn, s.Env.Now().Sub(lastActive))
}

// ActivityOf is Activity for a thread.
func (s *Search) ActivityOf(thread *Thread) schemas.Activity {
	return s.Activity(thread.Entry, thread.Task.MidTurn(), thread.LastActive())
}
