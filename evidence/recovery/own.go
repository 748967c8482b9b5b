package recovery

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// FindOwn reads the caller's session, and inspects only its files. The error says why there is none.
func FindOwn(ctx context.Context, setting Setting) (*Findings, error) {
	thread, err := newLookup(ctx, setting).findOwn(ctx)
	if err != nil {
		return nil, err
	}
	findings := &Findings{Thread: thread, Files: thread.InspectFiles(ctx, true)}
	var repo *checkout.Repository // only for what can have made its checks stale
	if thread.Checkout != nil && len(thread.Timeline.Runs) > 0 {
		repo = thread.Checkout.InspectRepository(ctx, thread, checkout.Activity{MovedHead: true})
	}
	findings.Task = thread.CheckedTask(ctx, findings.Files, repo)
	return findings, nil
}

// lately is how old a session's last record can be for it to hold this very call,
// or to be at work in a client that does not say which sessions it has open.
const lately = 2 * time.Minute

// errNotRecognised is returned when nothing tells which session is the caller's.
var errNotRecognised = errors.New("the calling session was not recognised; give its session id")

// recognise reports whether a thread is the caller's own, and if so keeps it as that.
func (s *lookup) recognise(thread *checkout.Placed) bool {
	isOwn := slices.Contains(s.callerIDs(), thread.ID)
	if len(s.callerIDs()) == 0 && s.own == nil && !thread.Store.Foreign && cmp.Or(s.Caller.Client, thread.Client) == thread.Client {
		// The caller's client has already recorded the call that is being answered.
		isOwn = thread.Timeline.Awaits(s.Caller.Meta["claudecode/toolUseId"], s.Caller.Tool, s.Env.Now().Add(-lately))
	}
	if isOwn {
		s.own = thread
	}
	return isOwn
}

func (s *lookup) findOwn(ctx context.Context) (*checkout.Placed, error) {
	if entry, ok := s.catalog.OwnFile(ctx, s.Caller.Transcript); ok {
		return s.read(ctx, entry, ""), nil
	}
	if ids := s.callerIDs(); len(ids) > 0 {
		entry, err := s.catalog.ByID(ctx, "", ids[0]).One(ids[0])
		if err != nil {
			return nil, err
		}
		return s.read(ctx, entry, ""), nil
	}
	if s.Caller.Tool != "" {
		s.readNeighbours(ctx, s.Caller.Client)
	}
	if s.own != nil {
		return s.own, nil
	}
	// An unknown client is none of those whose sessions are open. A person at a terminal means the one that is.
	if live := s.liveEntries(s.list(ctx, s.Caller.Client).Entries); len(live) == 1 && (s.Caller.Tool == "" || s.Caller.Client != "") {
		if thread := s.read(ctx, live[0], ""); thread.BelongsHere() {
			return thread, nil
		}
	}
	return nil, errNotRecognised
}

// liveEntries returns the sessions that a client has open. Of a client that only shows that it runs here, that is its latest.
func (s *lookup) liveEntries(entries []search.Entry) []search.Entry {
	asked := map[schemas.Client]bool{}
	var live []search.Entry
	for _, entry := range entries {
		isLatest := !asked[entry.Client] && !entry.Store.Foreign
		asked[entry.Client] = asked[entry.Client] || isLatest
		if slices.Contains(s.openIDs(), entry.ID) || isLatest && isRunning(entry.Presence(s.Machine).State) {
			live = append(live, entry)
		}
	}
	return live
}

func isRunning(state history.State) bool { return state != history.Gone && state != history.Unknown }

// readNeighbours reads the workspace's sessions that bear on safety whatever the anchors say: the caller's, and any that may be at work.
func (s *lookup) readNeighbours(ctx context.Context, client schemas.Client) {
	open := slices.Concat(s.openIDs(), s.callerIDs())
	for _, entry := range s.list(ctx, client).Entries {
		mayBeLive := slices.Contains(open, entry.ID) || s.Env.Now().Sub(entry.Modified) < lately
		if !mayBeLive || entry.Store.Foreign || s.hasRead(entry.ID) || ctx.Err() != nil {
			continue
		}
		if thread := s.read(ctx, entry, ""); !s.recognise(thread) {
			s.remember(thread)
		}
	}
}

// namesOwn reports whether anchors point at the caller's own session.
func (s *lookup) namesOwn(anchors Anchors) bool {
	if s.own == nil {
		return false
	}
	if anchors.Transcript != "" {
		return files.Resolve(anchors.Transcript) == files.Resolve(s.own.Path)
	}
	return anchors.SessionID != "" && strings.HasPrefix(s.own.ID, anchors.SessionID)
}
