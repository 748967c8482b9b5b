package search

import "context"

// ReadAlone reads one session without those that it took over from, so that all of it is that session's own work.
func ReadAlone(ctx context.Context, entry Entry) *Thread {
	return record(ctx, Chain{{Entry: entry}}, "")
}
