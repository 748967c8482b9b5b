package recovery

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
)

// lately is how old a session's last record can be for it to hold this very call,
// or to be at work in a client that does not say which sessions it has open.
const lately = 2 * time.Minute

// ErrNotRecognised is returned when nothing tells which session is the caller's.
var ErrNotRecognised = errors.New("the calling session was not recognised; give its session id")

func (s *Search) callerIDs() []string {
	if !s.askedIDs {
		s.ownIDs = s.Catalog.CallerIDs(s.Caller, s.Machine)
		s.askedIDs = true
	}
	return s.ownIDs
}

func (s *Search) isOwn(thread *Thread) bool {
	if ids := s.callerIDs(); len(ids) > 0 {
		return slices.Contains(ids, thread.ID)
	}
	return s.Own == nil && s.holdsThisCall(thread)
}

// holdsThisCall recognises the caller by the call that is being answered, which its client has already recorded.
func (s *Search) holdsThisCall(thread *Thread) bool {
	if thread.Store.Foreign || s.Caller.Client != "" && s.Caller.Client != thread.Client {
		return false
	}
	return thread.Timeline.Awaits(s.Caller.Meta["claudecode/toolUseId"], s.Caller.Tool, s.Env.Now().Add(-lately))
}

// OwnWasCutAfter reports whether the caller's own work was interrupted after a time, as it is before a native resume.
func (s *Search) OwnWasCutAfter(other time.Time) bool {
	return s.Own != nil && s.Own.Task.EarlierCutAt().Time.After(other)
}

// FindOwn reads the caller's session. The error says why there is none, in words fit for `skipped`.
func (s *Search) FindOwn(ctx context.Context) (*Thread, error) {
	if entry, ok := s.Catalog.OwnFile(ctx, s.Caller.Transcript); ok {
		return s.Read(ctx, entry, ""), nil
	}
	if ids := s.callerIDs(); len(ids) > 0 {
		entry, err := s.Catalog.ByID(ctx, "", ids[0]).One(ids[0])
		if err != nil {
			return nil, err
		}
		return s.Read(ctx, entry, ""), nil
	}
	entries := s.Catalog.List(ctx, s.Caller.Client, s.Scope()).Entries
	if s.Caller.Tool != "" {
		s.readNeighbours(ctx, entries)
	}
	if s.Own != nil {
		return s.Own, nil
	}
	// An unknown client is none of those whose sessions are open. A person at a terminal means the one that is.
	if live := s.liveEntries(entries); len(live) == 1 && (s.Caller.Tool == "" || s.Caller.Client != "") {
		if thread := s.Read(ctx, live[0], ""); thread.BelongsHere() {
			return thread, nil
		}
	}
	return nil, ErrNotRecognised
}

// liveEntries returns the sessions that a client has open. Of a client that only shows that it runs here, that is its latest.
func (s *Search) liveEntries(entries []search.Entry) []search.Entry {
	open := s.Catalog.OpenSessions(s.Machine)
	asked := map[schemas.Client]bool{}
	var live []search.Entry
	for _, entry := range entries {
		isLatest := !asked[entry.Client] && !entry.Store.Foreign
		asked[entry.Client] = asked[entry.Client] || isLatest
		if slices.Contains(open, entry.ID) || isLatest && isRunning(entry.Presence(s.Machine).State) {
			live = append(live, entry)
		}
	}
	return live
}

func isRunning(state history.State) bool { return state != history.Gone && state != history.Unknown }

// ReadNeighbours reads the workspace's sessions that bear on safety whatever the anchors say: the caller's, and any that may be at work.
func (s *Search) ReadNeighbours(ctx context.Context) {
	s.readNeighbours(ctx, s.Catalog.List(ctx, "", s.Scope()).Entries)
}

func (s *Search) readNeighbours(ctx context.Context, entries []search.Entry) {
	open := slices.Concat(s.Catalog.OpenSessions(s.Machine), s.callerIDs())
	for _, entry := range entries {
		mayBeLive := slices.Contains(open, entry.ID) || s.Env.Now().Sub(entry.Modified) < lately
		if mayBeLive && !entry.Store.Foreign && !s.hasRead(entry.ID) && ctx.Err() == nil {
			s.remember(s.Read(ctx, entry, ""))
		}
	}
}

// AtWork returns the threads that were read, other than the one with this id, whose client is working in a checkout.
func (s *Search) AtWork(root, exceptID string) []*Candidate {
	var busy []*Candidate
	open := s.Catalog.OpenSessions(s.Machine)
	for _, other := range s.others {
		mayBeWorking := other.MidTurn || slices.Contains(open, other.ID)
		if other.ID == exceptID || other.Profile.Checkout != root || !mayBeWorking {
			continue
		}
		if s.Activity(other.Entry, other.MidTurn, other.Profile.LastActive).Status == schemas.LiveActive {
			busy = append(busy, other)
		}
	}
	return busy
}

// NamesOwn reports whether anchors point at the caller's own session.
func (s *Search) NamesOwn(anchors Anchors) bool {
	if s.Own == nil {
		return false
	}
	if anchors.Transcript != "" {
		return host.Resolve(anchors.Transcript) == host.Resolve(s.Own.Path)
	}
	return anchors.SessionID != "" && strings.HasPrefix(s.Own.ID, anchors.SessionID)
}
