package search

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

const (
	// longestLimit is how long a usage limit is taken to last if its reset is not on record. Some are weekly.
	longestLimit = 7 * 24 * time.Hour
	// quotaTailBytes is how much of a transcript's end is read for its last reply or limit.
	quotaTailBytes = 256 << 10
	// maxQuotaSessions is how many of a client's latest sessions are asked.
	maxQuotaSessions = 8
)

// Quota is a client's latest record of its account's usage.
type Quota struct {
	Client schemas.Client
	At     time.Time // of the record; zero if there is none
	// IsRefused is true if its last request met a usage limit.
	IsRefused bool
	history.Limit
}

// IsOut reports whether the client was refused, and the limit may still hold.
func (q Quota) IsOut(now time.Time) bool {
	return q.IsRefused && now.Before(cmp.Or(q.ResetsAt, q.At.Add(longestLimit)))
}

// See takes in a session's next event. undated is the time of one that has none.
func (q *Quota) See(event *history.Event, undated time.Time) {
	isEnd := event.Kind == history.TurnEnd
	switch {
	case event.Child != "":
		return
	case isEnd && event.Cause == schemas.CauseUsageLimit:
		if !event.Limit.ResetsAt.IsZero() || q.Percent < 100 {
			q.Limit = history.Limit{Percent: 100, ResetsAt: event.Limit.ResetsAt}
		}
		q.IsRefused = true
	case event.Kind == history.Usage && event.Limit.Percent > 0:
		q.Limit = event.Limit
	case event.Kind == history.Message, event.Kind == history.Call && event.Tool != history.Command:
		// Only a model can have done these; a command may be the user's own.
		if q.IsRefused {
			q.Limit = history.Limit{}
		}
		q.IsRefused = false
	default:
		return
	}
	q.At = cmp.Or(event.At, undated)
}

// Quotas returns the latest record of each of these clients, in any project of this machine's home folder.
func Quotas(ctx context.Context, env host.Env, clients ...schemas.Client) []Quota {
	own := NewCatalog(env, nil)
	since := env.Now().Add(-longestLimit)
	quotas := make([]Quota, len(clients))
	var group sync.WaitGroup
	for i, client := range clients {
		group.Go(func() {
			quotas[i] = latestQuota(ctx, own.List(ctx, client, history.Scope{Since: since}).Entries, since)
			quotas[i].Client = client
		})
	}
	group.Wait()
	return quotas
}

// latestQuota stops at the first session that is too old to hold a later record.
func latestQuota(ctx context.Context, latestFirst []Entry, since time.Time) (latest Quota) {
	for _, entry := range latestFirst[:min(len(latestFirst), maxQuotaSessions)] {
		if entry.Modified.Before(cmp.Or(latest.At, since)) {
			break
		}
		if quota := entry.Quota(ctx); quota.At.After(latest.At) {
			latest = quota
		}
	}
	return latest
}

// Quota returns the last record of one session.
func (e Entry) Quota(ctx context.Context) Quota {
	quota := Quota{Client: e.Client}
	e.ReadEnd(ctx, 0, func(event *history.Event) { quota.See(event, e.Modified) })
	return quota
}

// CanFollow reports whether ReadEnd reads only what was appended.
func (e Entry) CanFollow() bool {
	_, ok := e.Store.Source.(history.Follower)
	return ok
}

// ReadEnd sends the events after an offset that it has returned before, or the
// last ones if that is 0. A session that cannot be followed is sent whole.
func (e Entry) ReadEnd(ctx context.Context, offset int64, emit func(*history.Event)) (next int64) {
	defer func() { _ = recover() }() // A reader's fault leaves what was sent; a recovery names it.
	follower, ok := e.Store.Source.(history.Follower)
	if !ok {
		e.Store.Read(ctx, e.Session, emit)
		return 0
	}
	info, err := os.Stat(e.Path)
	switch {
	case err != nil || info.Size() == offset:
		return offset
	case offset == 0 || info.Size() < offset:
		offset = max(info.Size()-quotaTailBytes, 0)
	}
	return follower.ReadFrom(ctx, e.Session, offset, emit)
}
