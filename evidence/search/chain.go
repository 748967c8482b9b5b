package search

import (
	"context"
	"iter"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
)

// maxLinks is how many sessions of one chain of handovers are read.
const maxLinks = 6

// Chain is a session and the other sessions that the work has passed through, itself first.
// The work may have come back to a session, any number of times.
type Chain []Link

// Link is one session of a chain.
type Link struct {
	Entry
	// Ending is how its own last turn stopped, or nil if its record just breaks off.
	Ending    *timeline.Ending
	takeovers []timeline.Recovery
}

// Index returns the place of a session in the chain, which is the Link of its moments, or -1.
func (c Chain) Index(sessionID string) int {
	return slices.IndexFunc(c, func(link Link) bool { return link.ID == sessionID })
}

func linkOf(alone *Thread) Link {
	return Link{alone.Entry, alone.Timeline.LastTurn().Ending(), task.Takeovers(alone.Timeline)}
}

// chainOf follows every takeover of a session that was read alone, the latest first, and theirs in turn.
func (c *Catalog) chainOf(ctx context.Context, alone *Thread) (chain Chain, problems []history.Problem) {
	chain = Chain{linkOf(alone)}
	// A fork's bases are already part of its own record.
	asked := append([]string{alone.ID}, alone.Report.Bases...)
	for i := 0; i < len(chain); i++ {
		for _, takeover := range slices.Backward(chain[i].takeovers) {
			id := takeover.SessionID
			if slices.Contains(asked, id) {
				continue
			}
			asked = append(asked, id)
			switch earlier, err := c.ByID(ctx, takeover.Client, id).One(id); {
			case err != nil:
				problems = append(problems, history.Problem{Kind: history.EarlierGone, Cause: id})
			case len(chain) == maxLinks:
				problems = append(problems, history.Problem{Kind: history.EarlierUnread, Cause: id})
			default:
				chain = append(chain, linkOf(c.ReadAlone(ctx, earlier)))
			}
		}
	}
	return chain, problems
}

// Replay sends the chain's events in the order in which the work passed through its sessions.
func (c Chain) Replay(ctx context.Context, visit func(*history.Event, timeline.Moment)) {
	c.replay(ctx, visit, func(string, bool) {})
}

// replay calls enter wherever the events pass from one session to another.
func (c Chain) replay(ctx context.Context, visit func(*history.Event, timeline.Moment), enter func(dir string, isFirstTime bool)) history.Report {
	p := &player{chain: c, visit: visit, enter: enter, tracks: make([]track, len(c))}
	for i := range c {
		p.tracks[i].counter.Link = i
		if i > 0 {
			next, stop := iter.Pull(p.events(ctx, i))
			defer stop()
			p.tracks[i].next = next
		}
	}
	p.tracks[0].isPlaying = true
	for event := range p.events(ctx, 0) {
		p.send(0, event)
	}
	report := p.tracks[0].report
	for _, earlier := range p.tracks[1:] {
		report.Bases = append(report.Bases, earlier.report.Bases...)
		report.Logs = append(report.Logs, earlier.report.Logs...)
		report.Problems = append(report.Problems, earlier.report.Problems...)
	}
	return report
}

// player merges the sessions of a chain. Just before a takeover it plays what the other session had done by then.
type player struct {
	chain  Chain
	tracks []track
	visit  func(*history.Event, timeline.Moment)
	enter  func(dir string, isFirstTime bool)
}

// track is how far one session has been played.
type track struct {
	counter timeline.Counter
	report  history.Report
	next    func() (*history.Event, bool)
	// waiting has been read and not sent. It stays valid until next is called again.
	waiting   *history.Event
	hasBegun  bool
	isPlaying bool
}

func (p *player) events(ctx context.Context, index int) iter.Seq[*history.Event] {
	return func(yield func(*history.Event) bool) {
		link := p.chain[index]
		isWanted := true
		p.tracks[index].report = link.Store.Read(ctx, link.Session, func(event *history.Event) { isWanted = isWanted && yield(event) })
	}
}

func (p *player) send(index int, event *history.Event) {
	link := p.chain[index]
	at := p.tracks[index].counter.Next(event)
	for _, takeover := range link.takeovers {
		if !takeover.Begins(at) {
			continue
		}
		if from := p.chain.Index(takeover.SessionID); from >= 0 && !p.tracks[from].isPlaying {
			p.play(from, p.chain.endOfStint(takeover))
			p.enter(link.Dir, false)
		}
	}
	p.visit(event, at)
}

// play sends a session's events up to a time, or to its end if that is zero.
func (p *player) play(index int, until time.Time) {
	t := &p.tracks[index]
	p.enter(p.chain[index].Dir, !t.hasBegun)
	t.hasBegun = true
	t.isPlaying = true
	for {
		if t.waiting == nil {
			t.waiting, _ = t.next()
		}
		if t.waiting == nil || !until.IsZero() && t.waiting.Child == "" && t.waiting.At.After(until) {
			break
		}
		p.send(index, t.waiting)
		t.waiting = nil
	}
	t.isPlaying = false
}

// endOfStint returns the time of a takeover if the same session was taken over from again later, and else zero.
func (c Chain) endOfStint(takeover timeline.Recovery) time.Time {
	for _, link := range c {
		for _, other := range link.takeovers {
			if other.SessionID == takeover.SessionID && other.At.Time.After(takeover.At.Time) {
				return takeover.At.Time
			}
		}
	}
	return time.Time{}
}
