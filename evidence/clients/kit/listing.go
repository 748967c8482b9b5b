package kit

import (
	"context"
	"runtime"
	"sync"
	"time"

	"mcp-recover/evidence/history"
)

// InspectAll calls inspect for each item, on several cores if there are many,
// and returns the results in order. Those after a cancellation are zero.
func InspectAll[Item, Result any](ctx context.Context, items []Item, inspect func(Item) Result) []Result {
	const itemsPerWorker = 64
	results := make([]Result, len(items))
	workers := min(runtime.GOMAXPROCS(0), 1+len(items)/itemsPerWorker)
	work := func(first int) {
		for i := first; i < len(items) && ctx.Err() == nil; i += workers {
			results[i] = inspect(items[i])
		}
	}
	var helpers sync.WaitGroup
	for first := 1; first < workers; first++ {
		helpers.Go(func() { work(first) })
	}
	work(0)
	helpers.Wait()
	return results
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// NewestCopies keeps one session per id. A copy that was left behind by a move lacks the later records.
func NewestCopies(sessions []history.Session) []history.Session {
	return newestOfEach(sessions, func(session *history.Session) *history.Session { return session })
}

// newestOfEach keeps the last of copies that are equally new.
func newestOfEach[T any](list []T, sessionOf func(*T) *history.Session) []T {
	places := make(map[string]int, len(list))
	kept := list[:0]
	for i := range list {
		session := sessionOf(&list[i])
		at, isCopy := places[session.ID]
		switch {
		case !isCopy:
			places[session.ID] = len(kept)
			kept = append(kept, list[i])
		case !session.Modified.Before(sessionOf(&kept[at]).Modified):
			kept[at] = list[i]
		}
	}
	return kept
}
