package recovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/trajectory"
)

const maxLinks = 6

// thread is a session that has been read, with the earlier sessions that it took over from.
type thread struct {
	entry
	trail     *trajectory.Trail
	report    history.Report
	chain     []link // itself first
	placement trajectory.Placement
	checkout  *checkout // nil if its project is not on this machine
	related   bool      // it belongs to the caller's workspace
	moved     bool      // its recorded paths are not this machine's
	outside   []string  // files that it edited outside its checkout
	score     float64
	signal    string
}

// link is one session of a chain.
type link struct {
	entry
	handover trajectory.Handover
}

func (t *thread) lastActivity() time.Time { return cmp.Or(t.trail.LastActivity, t.Modified) }

// read folds a session. If it proves to have taken over from another, it is
// folded again with that one's events spliced in at the handover.
func (c *catalog) read(ctx context.Context, e entry, query string) *thread {
	t := &thread{entry: e, chain: []link{{entry: e}}}
	t.fold(ctx, query)
	for last := t; last.trail.Handover.SessionID != "" && len(t.chain) < maxLinks; {
		handover := last.trail.Handover
		earlier := c.lookUp(ctx, handover.Client, handover.SessionID)
		if len(earlier) != 1 {
			c.problems = append(c.problems, "session "+handover.SessionID+", which this work was taken over from, is no longer on disk")
			break
		}
		if t.includes(earlier[0].ID) {
			break
		}
		t.chain[len(t.chain)-1].handover = handover
		t.chain = append(t.chain, link{entry: earlier[0]})
		last = &thread{entry: earlier[0], chain: []link{{entry: earlier[0]}}}
		last.fold(ctx, "")
	}
	if len(t.chain) > 1 {
		t.fold(ctx, query)
	}
	c.place(ctx, t)
	return t
}

// includes reports whether a session is part of this thread, as a link or the base of a fork.
func (t *thread) includes(id string) bool {
	return slices.Contains(t.report.Bases, id) || slices.ContainsFunc(t.chain, func(l link) bool { return l.ID == id })
}

func (t *thread) fold(ctx context.Context, query string) {
	fold := trajectory.NewFold(t.Dir, query)
	t.report = replay(ctx, t.chain, 0, fold.Add, fold.Splice)
	t.trail = fold.Finish()
}

// replay sends a chain's events in order, and calls splice wherever they pass from one session to another.
func replay(ctx context.Context, chain []link, depth int, visit func(*history.Event, trajectory.Moment), splice func(dir string, takesOver bool)) history.Report {
	current := chain[depth]
	counter := trajectory.Counter{Link: depth}
	var earlier history.Report
	report := current.store.Read(ctx, current.Session, func(event *history.Event) {
		at := counter.Next(event)
		if depth+1 < len(chain) && current.handover.Begins(at) {
			splice(chain[depth+1].Dir, false)
			earlier = replay(ctx, chain, depth+1, visit, splice)
			splice(current.Dir, true)
		}
		visit(event, at)
	})
	report.Bases = append(report.Bases, earlier.Bases...)
	report.Problems = append(report.Problems, earlier.Problems...)
	return report
}
