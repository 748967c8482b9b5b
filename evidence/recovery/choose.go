package recovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

const (
	maxRead       = 300
	maxCandidates = 5
	// callerPatience is how old an open call to the tool in hand can be and still be this call.
	callerPatience = 2 * time.Minute
)

// Anchors are what the caller knows of the thread.
type Anchors struct {
	SessionID  string
	Client     schemas.Client
	Query      string
	Since      time.Time
	Transcript string // absolute
}

func (a Anchors) namesOne() bool { return a.SessionID != "" || a.Transcript != "" }

// choice is the outcome of reading and ranking.
type choice struct {
	ranked []*thread // the likeliest first
	seen   []*thread // also those that are out of the running
	own    *thread   // the caller's, if it was found
	level  schemas.Level
	reason string
	tied   bool
}

func (c *catalog) candidates(ctx context.Context, anchors Anchors) []entry {
	var entries []entry
	switch {
	case anchors.Transcript != "":
		entries = c.recognize(ctx, anchors.Transcript)
		c.searched = append(c.searched, anchors.Transcript)
		if len(entries) == 0 {
			c.problems = append(c.problems, whyUnrecognized(anchors.Transcript))
		}
		if len(entries) > 1 { // a database of many projects
			entries = slices.DeleteFunc(entries, func(e entry) bool { return !strings.HasPrefix(e.ID, anchors.SessionID) })
		}
	case anchors.SessionID != "":
		scope := c.scope(ctx)
		scope.IDPrefix, scope.Roots = anchors.SessionID, nil
		entries = byID(c.search(ctx, anchors.Client, scope), anchors.SessionID)
	default:
		entries = c.search(ctx, anchors.Client, c.scope(ctx))
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.Modified.Before(anchors.Since) })
}

func whyUnrecognized(path string) string {
	problem := path + ": not a history file of a supported client (" + strings.Join(schemas.Client("").Values(), ", ") + ")"
	start, err := jsonl.Start(path, 6)
	switch {
	case err != nil:
		return path + ": " + textfile.Reason(err)
	case string(start) == "SQLite":
		return problem + ", or a database that cannot be read in place because it is locked or lacks its -shm file"
	}
	return problem
}

// callerIDs returns the ids that clients give for the calling session.
func (c *catalog) callerIDs() []string {
	ids := []string{c.Caller.SessionID}
	for _, s := range c.stores {
		if !s.foreign {
			ids = append(ids, s.Identify(c.Caller, c.Machine))
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// holdsThisCall recognises the caller by the call that is being answered, which its client has already recorded.
func (c *catalog) holdsThisCall(t *thread) bool {
	sameClient := c.Caller.Client == "" || c.Caller.Client == t.Client
	return sameClient && !t.store.foreign && t.trail.Awaits(c.Caller.Meta["claudecode/toolUseId"], c.Caller.Tool, c.Env.Now().Add(-callerPatience))
}

// choose reads sessions, the latest first, until no older one could be a rival.
func (c *catalog) choose(ctx context.Context, anchors Anchors) choice {
	var chosen choice
	entries, ownIDs := c.candidates(ctx, anchors), c.callerIDs()
	named := anchors.namesOne() && (len(entries) == 1 || anchors.SessionID != "")
	for i, e := range entries {
		if i == maxRead || anchors.Query == "" && !named && c.isSettled(chosen.ranked, e) || ctx.Err() != nil {
			c.searched = append(c.searched, fmt.Sprintf("stopped before %d older session(s)", len(entries)-i))
			break
		}
		if slices.ContainsFunc(chosen.ranked, func(t *thread) bool { return t.includes(e.ID) }) {
			continue
		}
		t := c.read(ctx, e, anchors.Query)
		switch {
		case chosen.takeAsOwn(c, t, ownIDs):
		case (t.related || named) && t.trail.HasEvidence() && !t.lastActivity().Before(anchors.Since):
			chosen.ranked = append(chosen.ranked, t)
		case t.related || named:
			c.problems = append(c.problems, t.report.Problems...)
		}
	}
	chosen.seen, chosen.ranked = chosen.ranked, withoutEarlierLinks(chosen.ranked)
	c.rank(chosen.ranked)
	chosen.applyQuery(anchors.Query)
	chosen.judge(named)
	return chosen
}

func (c *choice) takeAsOwn(in *catalog, t *thread, ownIDs []string) bool {
	isOwn := slices.Contains(ownIDs, t.ID) || len(ownIDs) == 0 && c.own == nil && in.holdsThisCall(t)
	if isOwn {
		c.own = t
	}
	return isOwn
}

func (c *choice) hasRead(id string) bool {
	return c.own != nil && c.own.ID == id || slices.ContainsFunc(c.seen, func(t *thread) bool { return t.ID == id })
}

func (c *catalog) isSettled(threads []*thread, next entry) bool {
	if !slices.ContainsFunc(threads, func(t *thread) bool { return t.trail.Worked && t.placement != trajectory.Worktree }) {
		return false
	}
	c.rank(threads)
	return trajectory.Ceiling(newestWork(threads).Sub(next.Modified)) < trajectory.RivalShare*threads[0].score
}

func withoutEarlierLinks(threads []*thread) []*thread {
	return slices.DeleteFunc(slices.Clone(threads), func(t *thread) bool {
		return slices.ContainsFunc(threads, func(heir *thread) bool {
			return heir != t && heir.includes(t.ID) && heir.lastActivity().After(t.lastActivity())
		})
	})
}

// newestWork leaves out other worktrees, whose later work must not bury this one's.
func newestWork(threads []*thread) (newest time.Time) {
	for _, t := range threads {
		if t.trail.Worked && t.placement != trajectory.Worktree && t.lastActivity().After(newest) {
			newest = t.lastActivity()
		}
	}
	if newest.IsZero() && len(threads) > 0 {
		return slices.MaxFunc(threads, func(a, b *thread) int { return a.lastActivity().Compare(b.lastActivity()) }).lastActivity()
	}
	return newest
}

func (c *catalog) rank(threads []*thread) {
	newest := newestWork(threads)
	for _, t := range threads {
		signals := trajectory.Signals{Placement: t.placement, Behind: newest.Sub(t.lastActivity()), Dirty: -1, Overtaken: isOvertaken(t, threads)}
		if t.checkout != nil && t.checkout.repo != nil && t.placement != trajectory.Worktree {
			signals.Dirty, signals.OtherBranch = t.dirtyFiles(), t.formerBranch() != ""
		}
		t.score, t.signal = trajectory.Score(t.trail, signals)
	}
	slices.SortStableFunc(threads, func(a, b *thread) int {
		return cmp.Or(cmp.Compare(tier(a), tier(b)), cmp.Compare(b.score, a.score), b.lastActivity().Compare(a.lastActivity()))
	})
}

// tier puts real work in this worktree before any in another.
func tier(t *thread) int {
	if t.trail.Worked && t.placement != trajectory.Worktree {
		return 0
	}
	return 1
}

func (t *thread) dirtyFiles() (dirty int) {
	status, err := t.checkout.status()
	if err != nil {
		return -1
	}
	for _, file := range t.trail.Files {
		if _, changed := status.Find(file.Path); changed {
			dirty++
		}
	}
	return dirty
}

func isOvertaken(t *thread, threads []*thread) bool {
	return len(t.trail.Files) > 0 && slices.ContainsFunc(threads, func(newer *thread) bool {
		return newer.checkout == t.checkout && newer.trail.Started.After(t.lastActivity()) && !slices.ContainsFunc(t.trail.Files, func(file trajectory.File) bool {
			return !newer.edited(file.Path)
		})
	})
}

// edited is false for a nil thread.
func (t *thread) edited(path string) bool {
	return t != nil && slices.ContainsFunc(t.trail.Files, func(file trajectory.File) bool { return file.Path == path })
}

// applyQuery keeps the threads that match best. If none matches, all stay, and the choice is in doubt.
func (c *choice) applyQuery(query string) {
	if query == "" || len(c.ranked) == 0 {
		return
	}
	best := slices.MaxFunc(c.ranked, func(a, b *thread) int { return cmp.Compare(a.trail.Match, b.trail.Match) }).trail.Match
	if best == 0 {
		c.level, c.reason = schemas.LevelLow, "no session matches the query, so this is only the likeliest one"
		return
	}
	c.ranked = slices.DeleteFunc(c.ranked, func(t *thread) bool { return t.trail.Match < best })
	if best < trajectory.MatchInOutput {
		c.level, c.reason = schemas.LevelMedium, "only scattered words of the query match"
	}
	for _, t := range c.ranked {
		t.signal = "matches the query; " + t.signal
	}
}

func (c *choice) judge(named bool) {
	if len(c.ranked) == 0 {
		return
	}
	best, share := c.ranked[0], 0.0
	if len(c.ranked) > 1 && tier(c.ranked[1]) == tier(best) {
		share = c.ranked[1].score / best.score
	}
	c.tied = share >= trajectory.TieShare || named && len(c.ranked) > 1
	switch {
	case best.Expired:
		c.level, c.reason = schemas.LevelLow, "its transcript has expired"
	case named && !c.tied:
		c.level, c.reason = schemas.LevelHigh, "you named the session"
	case c.level != "":
	case share >= trajectory.RivalShare || c.tied:
		c.level, c.reason = schemas.LevelMedium, "another session is also plausible"
	case best.placement == trajectory.Worktree:
		c.level, c.reason = schemas.LevelMedium, "it ran in another worktree"
	case !best.trail.Worked:
		c.level, c.reason = schemas.LevelMedium, "the session did no work"
	case c.ownIsNewer():
		c.level, c.reason = schemas.LevelMedium, "your own session was interrupted more recently"
	default:
		c.level, c.reason = schemas.LevelHigh, "no other session comes close"
	}
}

// ownIsNewer reports whether the latest interrupted work is the caller's own, as after a native resume.
func (c *choice) ownIsNewer() bool {
	if c.own == nil || c.own.trail.CutShortAt.IsZero() {
		return false
	}
	return len(c.ranked) == 0 || c.own.trail.CutShortAt.After(c.ranked[0].lastActivity())
}

// rivals returns the threads worth naming beside the best, with the best first, or none.
func (c *choice) rivals() []*thread {
	var rivals []*thread
	for _, t := range c.ranked {
		sibling := t.placement == trajectory.Worktree && !t.trail.Finished()
		if len(rivals) < maxCandidates && (len(rivals) == 0 || sibling || c.tied && len(rivals) == 1 || t.score >= trajectory.RivalShare*c.ranked[0].score) {
			rivals = append(rivals, t)
		}
	}
	if len(rivals) < 2 {
		return nil
	}
	return rivals
}
