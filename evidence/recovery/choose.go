package recovery

import (
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"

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
func (s *lookup) choose(ctx context.Context, anchors Anchors) decide.Choice {
	s.willInspect = true
	found := s.find(ctx, anchors)
	s.Searched = found.Searched
	s.Problems = append(s.Problems, found.Problems...)
	isNamed := anchors.NamesOne() && (len(found.Entries) == 1 || anchors.SessionID != "")
	s.readLikely(ctx, found.Entries, anchors, isNamed)
	if !anchors.NamesOne() {
		s.readMissingFolders(ctx, found, anchors)
	}
	s.readNeighbours(ctx, "")
	anchoring := decide.Anchoring{Named: isNamed, HasQuery: anchors.Query != ""}
	if s.own != nil {
		anchoring.OwnCutAt = s.own.Task.EarlierCutAt().Time
	}
	return decide.Choose(s.candidates(), anchoring)
}

// Interrupted returns recent unfinished work in the workspace that no client is still doing, or nil.
// Every new session waits for it, so the sessions of missing folders are not looked into.
func Interrupted(ctx context.Context, setting Setting) *decide.Profile {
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
	best := decide.Choose(s.candidates(), decide.Anchoring{}).Best()
	wasInterrupted := best != nil && best.UsedTools && best.Cause != schemas.CauseNone && best.Placement != decide.Worktree
	if !wasInterrupted || s.isAtWork(best) {
		return nil
	}
	return best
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
	extraReads := 0
	var ranking decide.Ranking
	ranked := 0
	for _, unattended := range []bool{false, true} {
		group := slices.DeleteFunc(slices.Clone(entries), func(entry search.Entry) bool { return entry.Unattended != unattended })
		for i, entry := range group {
			// An older ranking only errs towards reading more, so a long list is not ranked at every step.
			if len(s.others) > ranked+ranked/16 {
				ranking = decide.RankAll(s.candidates())
				ranked = len(s.others)
			}
			isSettled := entry.Modified.Before(ranking.SettledBefore())
			mayBeUnfinished := ranking.Newest.Sub(entry.Modified) < unfinishedReach && extraReads < unfinishedReads
			isOutranked := unattended && i > 0 && ranking.PersonFirst
			if isOutranked || isSettled && !mayBeUnfinished {
				s.Unread += len(group) - i
				break
			}
			if isSettled {
				extraReads++
			}
			s.consider(ctx, entry, anchors, false)
		}
	}
}

func (s *lookup) consider(ctx context.Context, entry search.Entry, anchors Anchors, isNamed bool) {
	isPartOfOther := slices.ContainsFunc(s.eligible, func(other *decide.Profile) bool { return slices.Contains(other.Sessions, entry.ID) })
	if ctx.Err() != nil || isPartOfOther || s.hasRead(entry.ID) {
		return
	}
	thread := s.read(ctx, entry, anchors.Query)
	if s.recognise(thread) || !isNamed && !thread.BelongsHere() {
		return
	}
	if s.willInspect && len(s.others) == 0 { // the first is mostly the one chosen
		ahead(thread.Prefetch)
	}
	s.Problems = append(s.Problems, thread.Report.Problems...)
	if profile := s.remember(thread); thread.Task.HasEvidence() && !profile.LastActive.Before(anchors.Since) {
		s.eligible = append(s.eligible, profile)
	}
}

// candidates returns the eligible threads, without those that a later one carries on.
func (s *lookup) candidates() []*decide.Profile {
	carriedUntil := map[string]time.Time{}
	for _, heir := range s.eligible {
		for _, id := range heir.Sessions {
			if id != heir.ID && heir.LastActive.After(carriedUntil[id]) {
				carriedUntil[id] = heir.LastActive
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.eligible), func(p *decide.Profile) bool {
		until, isCarriedOn := carriedUntil[p.ID]
		return isCarriedOn && !p.LastActive.After(until)
	})
}

// Rival is the little that a report keeps of a thread other than the one recovered.
type Rival struct {
	decide.Rank
	Live       schemas.Live
	Goal       *task.Request
	Stage      schemas.Stage
	Start      task.Start
	LastAction *timeline.Call
}

func (s *lookup) rivalOf(thread *checkout.Placed) Rival {
	t := thread.Task
	return Rival{decide.Rank{Profile: profileOf(thread)}, s.statusOf(thread), t.Goal, t.Stage(), t.Start(), t.LastAction()}
}

func (s *lookup) rivalsOf(ctx context.Context, ranks []decide.Rank) []Rival {
	rivals := make([]Rival, len(ranks))
	for i, rank := range ranks {
		rivals[i] = s.rivalOf(s.load(ctx, rank.Profile))
		rivals[i].Rank = rank
	}
	return rivals
}
