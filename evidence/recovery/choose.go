package recovery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
)

const (
	// Once no older thread can be a rival, a few more are read to find work that was left unfinished.
	unfinishedReach = 7 * 24 * time.Hour
	unfinishedReads = 8
	// greetingReach is how old unfinished work can be for a new session to be told of it unasked.
	greetingReach = 48 * time.Hour
)

// Anchors are what the caller knows of the thread.
type Anchors struct {
	SessionID  string
	Client     schemas.Client
	Query      string
	Since      time.Time
	Transcript string // absolute
}

// NamesOne reports whether the anchors point at one session.
func (a Anchors) NamesOne() bool { return a.SessionID != "" || a.Transcript != "" }

// Outcome is the result of reading and ranking. The ranks' indexes are into Candidates.
type Outcome struct {
	decide.Choice
	Candidates []*Candidate
}

// Best returns the likeliest thread, or nil if there is none.
func (o Outcome) Best() *Candidate {
	if len(o.Ranks) == 0 {
		return nil
	}
	return o.Candidates[o.Ranks[0].Index]
}

// find lists the sessions that anchors admit, the latest first.
func (s *lookup) find(ctx context.Context, anchors Anchors) search.Found {
	var found search.Found
	switch {
	case anchors.Transcript != "":
		found = s.catalog.InFile(ctx, anchors.Transcript, anchors.SessionID)
	case anchors.SessionID != "":
		found = s.catalog.ByName(ctx, anchors.Client, anchors.SessionID)
	default:
		found = s.list(ctx, anchors.Client)
	}
	found.Entries = since(found.Entries, anchors.Since)
	return found
}

func since(entries []search.Entry, earliest time.Time) []search.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry search.Entry) bool { return entry.Modified.Before(earliest) })
}

// choose reads sessions, the latest first, until no older one could be a rival.
func (s *lookup) choose(ctx context.Context, anchors Anchors) Outcome {
	found := s.find(ctx, anchors)
	s.searched = append(s.searched, found.Searched...)
	s.problems = append(s.problems, found.Problems...)
	isNamed := anchors.NamesOne() && (len(found.Entries) == 1 || anchors.SessionID != "")
	s.readLikely(ctx, found.Entries, anchors, isNamed)
	if !anchors.NamesOne() {
		s.readMissingFolders(ctx, found, anchors)
	}
	s.readNeighbours(ctx, "")
	return s.rank(decide.Anchoring{Named: isNamed, HasQuery: anchors.Query != ""})
}

// rank chooses among the threads that have been read.
func (s *lookup) rank(anchoring decide.Anchoring) Outcome {
	candidates := s.eligible()
	if s.own != nil {
		anchoring.OwnCutAt = s.own.Task.EarlierCutAt().Time
	}
	return Outcome{decide.Choose(profilesOf(candidates), anchoring), candidates}
}

// Interrupted returns recent unfinished work in the workspace that no client is still doing, or nil.
// Every new session waits for it, so the sessions of missing folders are not looked into.
func Interrupted(ctx context.Context, setting Setting) *Candidate {
	ctx, release := context.WithCancel(ctx)
	defer release()
	s := newLookup(ctx, setting)
	recent := Anchors{Since: s.Env.Now().Add(-greetingReach)}
	entries := s.find(ctx, recent).Entries
	if len(entries) == 0 {
		return nil
	}
	s.prefetch()
	s.readLikely(ctx, entries, recent, false)
	best := s.rank(decide.Anchoring{}).Best()
	if best == nil {
		return nil
	}
	profile := best.Profile
	wasInterrupted := profile.UsedTools && profile.Cause != schemas.CauseNone && profile.Placement != decide.Worktree
	if !wasInterrupted || s.isAtWork(best) {
		return nil
	}
	return best
}

// chooseOwn makes the caller's own thread the one chosen.
func (s *lookup) chooseOwn() Outcome {
	own := candidateOf(s.own)
	own.thread = s.own
	return Outcome{decide.Choose([]*decide.Profile{&own.Profile}, decide.Anchoring{Named: true}), []*Candidate{own}}
}

// readLikely reads all that a name or a query admits, and else as many as it takes to settle the choice.
// People's sessions come first, so that no number of scripted ones can bury them.
func (s *lookup) readLikely(ctx context.Context, entries []search.Entry, anchors Anchors, isNamed bool) {
	if isNamed || anchors.Query != "" {
		for _, entry := range entries {
			s.consider(ctx, entry, anchors, isNamed)
		}
		return
	}
	unread := 0
	extraReads := 0
	var ranking decide.Ranking
	ranked := 0
	for _, unattended := range []bool{false, true} {
		group := slices.DeleteFunc(slices.Clone(entries), func(entry search.Entry) bool { return entry.Unattended != unattended })
		for i, entry := range group {
			// An older ranking only errs towards reading more, so a long list is not ranked at every step.
			if len(s.others) > ranked+ranked/16 {
				ranking = decide.RankAll(profilesOf(s.eligible()))
				ranked = len(s.others)
			}
			isSettled := entry.Modified.Before(ranking.SettledBefore())
			mayBeUnfinished := ranking.Newest.Sub(entry.Modified) < unfinishedReach && extraReads < unfinishedReads
			isOutranked := unattended && i > 0 && ranking.PersonFirst
			if isOutranked || isSettled && !mayBeUnfinished {
				unread += len(group) - i
				break
			}
			if isSettled {
				extraReads++
			}
			s.consider(ctx, entry, anchors, false)
		}
	}
	if unread > 0 {
		s.searched = append(s.searched, fmt.Sprintf("%d less likely session(s) were not read", unread))
	}
}

func (s *lookup) consider(ctx context.Context, entry search.Entry, anchors Anchors, isNamed bool) {
	isPartOfOther := slices.ContainsFunc(s.others, func(other *Candidate) bool { return other.isEligible && slices.Contains(other.sessions, entry.ID) })
	if ctx.Err() != nil || isPartOfOther || s.hasRead(entry.ID) {
		return
	}
	thread := s.read(ctx, entry, anchors.Query)
	if !isNamed && !thread.BelongsHere() && !s.isOwn(thread) {
		return
	}
	if candidate := s.remember(thread); candidate != nil {
		candidate.isEligible = thread.Task.HasEvidence() && !thread.LastActive().Before(anchors.Since)
		s.problems = append(s.problems, thread.Report.Problems...)
	}
}

// eligible returns the candidates, without those that a later one carries on.
func (s *lookup) eligible() []*Candidate {
	heirs := map[string]*Candidate{}
	for _, heir := range s.others {
		for _, id := range heir.sessions {
			if heir.isEligible && id != heir.ID && (heirs[id] == nil || heir.Profile.LastActive.After(heirs[id].Profile.LastActive)) {
				heirs[id] = heir
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.others), func(c *Candidate) bool {
		return !c.isEligible || heirs[c.ID] != nil && !c.Profile.LastActive.After(heirs[c.ID].Profile.LastActive)
	})
}

func profilesOf(candidates []*Candidate) []*decide.Profile {
	profiles := make([]*decide.Profile, len(candidates))
	for i, candidate := range candidates {
		profiles[i] = &candidate.Profile
	}
	return profiles
}
