package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
)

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
	chain, problems := c.chainOf(ctx, thread)
	if len(chain) > 1 {
		thread = c.record(ctx, chain, queryText, c.Observe(entry))
	}
	thread.Chain = chain
	thread.Report.Problems = append(thread.Report.Problems, problems...)
	return thread
}

// ReadAlone reads one session without those that it took over from, so that all of it is that session's own work.
func (c *Catalog) ReadAlone(ctx context.Context, entry Entry) *Thread {
	return c.record(ctx, Chain{{Entry: entry}}, "", nil)
}

// record keeps a fault in one reader from hiding the other sessions.
func (c *Catalog) record(ctx context.Context, chain Chain, queryText string, observer timeline.Observer) (thread *Thread) {
	thread = &Thread{Entry: chain[0].Titled(ctx), Chain: chain}
	recorder := timeline.NewRecorder(thread.Dir)
	recorder.Observer = observer
	matcher := c.newMatcher(ParseQuery(queryText), thread.Title)
	learner := c.Secrets.newLearner(chain)
	defer func() {
		if recover() != nil {
			thread.Report.Problems = append(thread.Report.Problems, history.Problem{Kind: history.EndUnread, Path: thread.Path})
		}
		thread.Timeline = recorder.Finish()
		c.Secrets.keep(learner, thread.Report)
		thread.Match = c.confirm(ctx, chain, matcher)
	}()
	thread.Report = chain.replay(ctx, func(event *history.Event, at timeline.Moment) {
		matcher.seeEvent(event)
		learner.see(event)
		recorder.Add(event, at)
	}, recorder.EnterSession)
	return thread
}

// Observe shows an observer the events of a thread that has been read.
func (t *Thread) Observe(ctx context.Context, observer timeline.Observer) {
	defer func() { _ = recover() }() // the first reading has reported a reader's fault
	recorder := timeline.NewRecorder(t.Dir)
	recorder.Observer = observer
	t.Chain.replay(ctx, recorder.Add, recorder.EnterSession)
}
