package recovery

import (
	"cmp"
	"slices"
	"time"

	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

func (t *thread) workedHere() bool { return t.trail.RealWork() && t.placement != trajectory.Worktree }

func (c *catalog) isSettled(threads []*thread, next entry) bool {
	if !slices.ContainsFunc(threads, (*thread).workedHere) {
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
		if t.workedHere() && t.lastActivity().After(newest) {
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
	if t.workedHere() {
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
	case !best.trail.RealWork():
		c.level, c.reason = schemas.LevelMedium, "the session did no work"
	case c.ownIsNewer():
		c.level, c.reason = schemas.LevelMedium, "your own session was interrupted more recently"
	default:
		c.level, c.reason = schemas.LevelHigh, "no other session comes close"
	}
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
