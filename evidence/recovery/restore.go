package recovery

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcp-recover/evidence/restore"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Restore finds a thread and judges its files, or only those in paths. It writes nothing.
func Restore(ctx context.Context, setting Setting, sessionID string, paths []string) (*restore.Outcome, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	s := newSearch(ctx, setting)
	prefetch(s)
	watch := &watcher{wanted: sessionID}
	s.Catalog.Observe = watch.observe

	thread, rivals, err := s.threadToRestore(ctx, sessionID)
	if thread == nil {
		return &restore.Outcome{Rivals: rivals}, cmp.Or(ctx.Err(), err)
	}
	isOwn := thread == s.Own
	if watch.read != thread.ID {
		watch.wanted = thread.ID
		thread = s.Read(ctx, thread.Entry, "")
	}
	if !thread.BelongsHere() {
		return nil, fmt.Errorf("session %s worked in %s; restore it with that folder as the workspace", thread.ID, thread.Dir)
	}
	findings := inspectThread(ctx, s, thread, Witnesses{schemas.EvidenceRepo})
	result := &restore.Outcome{Thread: thread.Placed, Files: restore.Plan(ctx, s.Env, watch.journal, thread.Placed, findings.Files, paths)}
	if conversation := findings.Liveness.Conversation; conversation.Status == schemas.LiveActive && !isOwn {
		result.LiveWork = conversation.Evidence
	} else if workspace := findings.Liveness.Workspace; workspace.Status == schemas.LiveActive {
		result.LiveWork = workspace.Evidence
	}
	return result, ctx.Err()
}

// threadToRestore never goes by which thread has lost edits: a second run would then go on to an older one.
func (s *Search) threadToRestore(ctx context.Context, sessionID string) (*Thread, []search.Entry, error) {
	anchors := Anchors{SessionID: sessionID}
	outcome := s.Choose(ctx, anchors)
	switch {
	case s.NamesOwn(anchors), sessionID == "" && s.Own != nil && len(s.Own.Files) > 0:
		return s.Own, nil, nil
	case outcome.Tied:
		const most = 5
		var rivals []search.Entry
		for _, rank := range outcome.Ranks[:min(len(outcome.Ranks), most)] {
			rivals = append(rivals, outcome.Candidates[rank.Index].Entry)
		}
		return nil, rivals, nil
	case outcome.Best() != nil:
		return s.Load(ctx, outcome.Best()), nil, nil
	case sessionID != "":
		_, err := s.Find(ctx, anchors).One(sessionID)
		return nil, nil, err
	}
	return nil, nil, nil
}

// watcher keeps a journal of one session as it is read: the named one, or else the latest, which is mostly the one chosen.
type watcher struct {
	wanted  string
	read    string
	journal *restore.Journal
}

func (w *watcher) observe(entry search.Entry) timeline.Observer {
	w.wanted = cmp.Or(w.wanted, entry.ID)
	if !strings.HasPrefix(entry.ID, w.wanted) {
		return nil
	}
	w.read, w.journal = entry.ID, restore.NewJournal()
	return w.journal.Add
}
