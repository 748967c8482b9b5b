package liveness

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// unsettledFor is how lately a file must have been written to be watched for another write.
	unsettledFor = 1200 * time.Millisecond
	pollEvery    = 50 * time.Millisecond
)

// Changing returns a file that a stranger keeps writing, or "". It takes two
// writes to count, which may be to different files.
//
// dirty holds git's dirty paths, with a slash after an untracked folder; outside
// git it is "./". Files that have appeared beside them since are found too.
// Logs, databases and tools' state never count, nor do writes that explained
// accepts. It is asked only about files written a moment ago, and should accept
// the thread's, the caller's and those that git ignores; it may be nil.
//
// Changing waits, for up to unsettledFor, only if it finds a first write.
// cut is true if the folders hold more than maxWalked entries, of which the deepest were not looked at.
func Changing(ctx context.Context, root string, dirty []string, explained func(rel string, modified time.Time) bool) (file string, cut bool) {
	scanner := newScanner(root, dirty)
	// newestOf returns the latest of the writes that nothing explains.
	newestOf := func(writes map[string]time.Time) string {
		newestFirst := slices.SortedFunc(maps.Keys(writes), func(a, b string) int { return cmp.Or(writes[b].Compare(writes[a]), cmp.Compare(a, b)) })
		for _, rel := range newestFirst {
			if explained == nil || !explained(rel, writes[rel]) {
				return rel
			}
		}
		return ""
	}
	seen := scanner.recentWrites(ctx)
	first := newestOf(seen)
	if first == "" {
		return "", scanner.cut
	}
	firstAt := seen[first]
	file = poll(ctx, firstAt, func() string {
		writes := scanner.recentWrites(ctx)
		maps.DeleteFunc(writes, func(rel string, at time.Time) bool { return at.Equal(seen[rel]) || !at.After(firstAt) })
		maps.Copy(seen, writes)
		return newestOf(writes)
	})
	return file, scanner.cut
}

// poll repeats look until it finds something, or until unsettledFor has passed since lastWrite.
func poll(ctx context.Context, lastWrite time.Time, look func() string) string {
	deadline := time.Now().Add(min(time.Until(lastWrite.Add(unsettledFor)), unsettledFor))
	for time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return ""
		case <-time.After(pollEvery):
		}
		if found := look(); found != "" {
			return found
		}
	}
	return ""
}
