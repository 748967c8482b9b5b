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

// Find lists the sessions that anchors admit, the latest first.
func (s *Search) Find(ctx context.Context, anchors Anchors) search.Found {
	var found search.Found
	switch {
	case anchors.Transcript != "":
		found = s.Catalog.InFile(ctx, anchors.Transcript, anchors.SessionID)
	case anchors.SessionID != "":
		found = s.Catalog.ByName(ctx, anchors.Client, anchors.SessionID)
	default:
		found = s.Catalog.List(ctx, anchors.Client, s.Scope())
	}
	found.Entries = since(found.Entries, anchors.Since)
	return found
}

func since(entries []search.Entry, earliest time.Time) []search.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry search.Entry) bool { return entry.Modified.Before(earliest) })
}

// Choose reads sessions, the latest first, until no older one could be a rival.
func (s *Search) Choose(ctx context.Context, anchors Anchors) Outcome {
	found := s.Find(ctx, anchors)
	s.Searched = append(s.Searched, found.Searched...)
	s.Problems = append(s.Problems, found.Problems...)
	isNamed := anchors.NamesOne() && (len(found.Entries) == 1 || anchors.SessionID != "")
	if isNamed || anchors.Query != "" {
		s.readAll(ctx, found.Entries, anchors, isNamed)
	} else {
		s.readUntilSettled(ctx, found.Entries, anchors)
	}
	if !anchors.NamesOne() {
		s.readMissingFolders(ctx, found, anchors)
	}
	if anchors.NamesOne() || anchors.Client != "" || !anchors.Since.IsZero() {
		s.ReadNeighbours(ctx)
	} else {
		s.readNeighbours(ctx, found.Entries)
	}
	candidates := s.eligible()
	anchoring := decide.Anchoring{Named: isNamed, HasQuery: anchors.Query != ""}
	if s.Own != nil {
		anchoring.OwnCutAt = s.Own.Task.EarlierCutAt().Time
	}
	return Outcome{decide.Choose(profilesOf(candidates), anchoring), candidates}
}

// ChooseOwn makes the caller's own thread the one chosen.
func (s *Search) ChooseOwn() Outcome {
	own := candidateOf(s.Own)
	own.thread = s.Own
	return Outcome{decide.Choose([]*decide.Profile{&own.Profile}, decide.Anchoring{Named: true}), []*Candidate{own}}
}

func (s *Search) readAll(ctx context.Context, entries []search.Entry, anchors Anchors, isNamed bool) {
	for _, entry := range entries {
		s.consider(ctx, entry, anchors, isNamed)
	}
}

// readUntilSettled takes people's sessions first, so that no number of scripted ones can bury them.
func (s *Search) readUntilSettled(ctx context.Context, entries []search.Entry, anchors Anchors) {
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
		s.Searched = append(s.Searched, fmt.Sprintf("%d less likely session(s) were not read", unread))
	}
}

func (s *Search) consider(ctx context.Context, entry search.Entry, anchors Anchors, isNamed bool) {
	isPartOfOther := slices.ContainsFunc(s.others, func(other *Candidate) bool { return other.isEligible && slices.Contains(other.sessions, entry.ID) })
	if ctx.Err() != nil || isPartOfOther || s.hasRead(entry.ID) {
		return
	}
	thread := s.Read(ctx, entry, anchors.Query)
	if !isNamed && !thread.BelongsHere() && !s.isOwn(thread) {
		return
	}
	if candidate := s.remember(thread); candidate != nil {
		candidate.isEligible = thread.Task.HasEvidence() && !thread.LastActive().Before(anchors.Since)
		s.Problems = append(s.Problems, thread.Report.Problems...)
	}
}

// eligible returns the candidates, without those that a later one carries on.
func (s *Search) eligible() []*Candidate {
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
