package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
)

// maxLinks is how many sessions of one chain of handovers are read.
const maxLinks = 6

// Chain is a session and the earlier sessions that it took over from, itself first.
type Chain []Link

// Link is one session of a chain.
type Link struct {
	Entry
	takeover timeline.Recovery // at which it took over from the next link
}

// Thread is a chain that has been read.
type Thread struct {
	Entry
	Chain    Chain
	Timeline *timeline.Timeline
	Report   history.Report
	Match    Match // with the query
}

// LastActive returns the time of the thread's last event, or else of its file.
func (t *Thread) LastActive() time.Time { return cmp.Or(t.Timeline.LastActivity, t.Modified) }

// Sessions lists the ids of all sessions that are part of the thread, as links or as the bases of a fork.
func (t *Thread) Sessions() []string {
	ids := slices.Clone(t.Report.Bases)
	for _, link := range t.Chain {
		ids = append(ids, link.ID)
	}
	return ids
}

// Read reads a session and scores it against a query, which may be empty. If it
// proves to have taken over from another, both are read again as one.
func (c *Catalog) Read(ctx context.Context, entry Entry, queryText string) *Thread {
	thread := c.record(ctx, Chain{{Entry: entry}}, queryText, c.Observe(entry))
	chain := thread.Chain
	var problems []string
	for takeover := task.Predecessor(thread.Timeline); takeover != nil; {
		earlier, err := c.ByID(ctx, takeover.Client, takeover.SessionID).One(takeover.SessionID)
		if err != nil {
			problems = append(problems, "session "+takeover.SessionID+", which this work was taken over from, is no longer on disk")
			break
		}
		if slices.ContainsFunc(chain, func(link Link) bool { return link.ID == earlier.ID }) || slices.Contains(thread.Report.Bases, earlier.ID) {
			break
		}
		if len(chain) == maxLinks {
			problems = append(problems, "session "+earlier.ID+" and any before it, which this work was taken over from, were not read")
			break
		}
		chain[len(chain)-1].takeover = *takeover
		chain = append(chain, Link{Entry: earlier})
		takeover = task.Predecessor(c.ReadAlone(ctx, earlier).Timeline)
	}
	if len(chain) > 1 {
		thread = c.record(ctx, chain, queryText, c.Observe(entry))
	}
	thread.Report.Problems = append(thread.Report.Problems, problems...)
	return thread
}

// ReadAlone reads one session without those that it took over from, so that all of it is that session's own work.
func (c *Catalog) ReadAlone(ctx context.Context, entry Entry) *Thread {
	return c.record(ctx, Chain{{Entry: entry}}, "", nil)
}

// record keeps a fault in one reader from hiding the other sessions.
func (c *Catalog) record(ctx context.Context, chain Chain, queryText string, observer timeline.Observer) (thread *Thread) {
	thread = &Thread{Entry: chain[0].Entry, Chain: chain}
	recorder := timeline.NewRecorder(thread.Dir)
	recorder.Observer = observer
	matcher := matcher{Query: ParseQuery(queryText)}
	matcher.see(thread.Title, BestMatch)
	learner := c.newSecretLearner()
	defer func() {
		if recover() != nil {
			thread.Report.Problems = append(thread.Report.Problems, thread.Path+": it could not be read to its end")
		}
		thread.Timeline = recorder.Finish()
		thread.Match = matcher.best
	}()
	thread.Report = chain.replay(ctx, 0, func(event *history.Event, at timeline.Moment) {
		matcher.seeEvent(event)
		learner.see(event)
		recorder.Add(event, at)
	}, recorder.Splice)
	return thread
}

// Replay sends the chain's events in order.
func (c Chain) Replay(ctx context.Context, visit func(*history.Event, timeline.Moment)) {
	c.replay(ctx, 0, visit, func(string, bool) {})
}

// replay calls splice wherever the events pass from one session to another.
func (c Chain) replay(ctx context.Context, depth int, visit func(*history.Event, timeline.Moment), splice func(dir string, takesOver bool)) history.Report {
	link := c[depth]
	counter := timeline.Counter{Link: depth}
	var earlier history.Report
	report := link.Store.Read(ctx, link.Session, func(event *history.Event) {
		at := counter.Next(event)
		if depth+1 < len(c) && link.takeover.Begins(at) {
			splice(c[depth+1].Dir, false)
			earlier = c.replay(ctx, depth+1, visit, splice)
			splice(link.Dir, true)
		}
		visit(event, at)
	})
	report.Bases = append(report.Bases, earlier.Bases...)
	report.Problems = append(report.Problems, earlier.Problems...)
	return report
}
