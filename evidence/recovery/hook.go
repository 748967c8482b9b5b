package recovery

import (
	"context"
)

// Interrupted returns one line on recent unfinished work in the workspace that
// no client is still doing, or "". It quotes nothing from that work.
func Interrupted(ctx context.Context, setting Setting) string {
	return interruptedLine(ctx, newSearch(ctx, setting))
}

// TakenOver says what other agents have done with the caller's task since it was last
// told, or returns "" twice. It needs the caller's SessionID and Transcript, and does not redact.
func TakenOver(ctx context.Context, setting Setting) (toUser, toModel string) {
	setting.Histories = nil // a copy of a history shows no work on this machine's files
	return takeoverNotice(ctx, newSearch(ctx, setting))
}
