package recovery

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/search"
	"mcp-recover/internal/files"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Own is the calling session as its transcript shows it.
type Own struct {
	Client         schemas.Client
	SessionID      string
	Findings       *Findings // of its files alone
	Directions     int       // prompts since its goal
	Edits          int       // calls that changed a file
	Compactions    int
	Started        time.Time
	Tokens, Window int // of its context; 0 where unknown
	Limit          history.Limit
	FailingCheck   string // the command of a check that failed and has not passed since
	OpenStep       string // a plan step that was begun and not ended
	AtBoundary     bool   // its last check passed with no edit since, or its plan is all done or not yet begun
	Problems       []string
}

// FindOwn reads the caller's session. The error says why there is none, in words fit for `skipped`.
func FindOwn(ctx context.Context, setting Setting) (*Own, error) {
	thread, err := newLookup(ctx, setting).findOwn(ctx)
	if err != nil {
		return nil, err
	}
	findings := &Findings{Thread: thread.Placed, Files: thread.InspectFiles(ctx, true)}
	var repo *checkout.Repository // only for what can have made its checks stale
	if thread.Checkout != nil && len(thread.Timeline.Runs) > 0 {
		repo = thread.Checkout.InspectRepository(ctx, thread.Placed, checkout.Activity{MovedHead: true})
	}
	findings.Task = thread.CheckedTask(ctx, findings.Files, repo)
	record := thread.Timeline
	own := &Own{
		Client: thread.Client, SessionID: thread.ID, Findings: findings, Directions: len(findings.Task.Directions),
		Problems: history.Sentences(thread.Report.Problems),
		Edits:    record.EditCalls, Compactions: record.Compactions, Started: record.Started,
		Tokens: record.Tokens, Window: record.Window, Limit: record.Limit, AtBoundary: findings.Task.AtBoundary(),
	}
	if check := findings.Task.OpenCheck(); check != nil && check.Failed() {
		own.FailingCheck = check.Command
	}
	if step := findings.Task.OpenStep(); step != nil && step.Status == schemas.StepInProgress {
		own.OpenStep = step.Text
	}
	return own, nil
}

// lately is how old a session's last record can be for it to hold this very call,
// or to be at work in a client that does not say which sessions it has open.
const lately = 2 * time.Minute

// errNotRecognised is returned when nothing tells which session is the caller's.
var errNotRecognised = errors.New("the calling session was not recognised; give its session id")

func (s *lookup) isOwn(thread *Thread) bool {
	if ids := s.callerIDs(); len(ids) > 0 {
		return slices.Contains(ids, thread.ID)
	}
	// The caller's client has already recorded the call that is being answered.
	mayBeCallers := s.own == nil && !thread.Store.Foreign && cmp.Or(s.Caller.Client, thread.Client) == thread.Client
	return mayBeCallers && thread.Timeline.Awaits(s.Caller.Meta["claudecode/toolUseId"], s.Caller.Tool, s.Env.Now().Add(-lately))
}

func (s *lookup) findOwn(ctx context.Context) (*Thread, error) {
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
		if mayBeLive && !entry.Store.Foreign && !s.hasRead(entry.ID) && ctx.Err() == nil {
			s.remember(s.read(ctx, entry, ""))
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
