package recovery

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/restore"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Restore finds a thread and judges its files, or only those in paths. It writes nothing.
func Restore(ctx context.Context, setting Setting, anchors Anchors, paths []string) (*restore.Outcome, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	s := newSearch(ctx, setting)
	prefetch(s)
	watch := &watcher{wanted: anchors.SessionID}
	s.Catalog.Observe = watch.observe

	thread, rivals, err := s.threadToRestore(ctx, anchors)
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

// maxRereadBytes is the size of the largest transcript that a recovery reads a second time.
const maxRereadBytes = 64 << 20

// recogniseRestored finds, among the files that were written after the thread stopped,
// those that are exactly as it left them, as after a restore or a `git stash pop`.
func (f *Findings) recogniseRestored(ctx context.Context, s *Search) {
	var changed []string
	for _, file := range f.Files {
		if file.State == schemas.FileChangedSince && file.OtherRoot == "" {
			changed = append(changed, file.Path)
		}
	}
	if len(changed) == 0 || f.Repository == nil {
		return
	}
	if info, err := os.Stat(f.Thread.Path); err != nil || info.Size() > maxRereadBytes {
		return
	}
	watch, usual := &watcher{wanted: f.Thread.ID}, s.Catalog.Observe
	s.Catalog.Observe = watch.observe
	s.Catalog.Read(ctx, f.Thread.Entry, "")
	s.Catalog.Observe = usual
	for _, verdict := range restore.Plan(ctx, s.Env, watch.journal, f.Thread, f.Files, changed) {
		if at := slices.IndexFunc(f.Files, func(file checkout.File) bool { return file.Path == verdict.Path }); at >= 0 && verdict.IsAsLeft {
			f.Files[at].State = schemas.FileUncommitted
		}
	}
}

// threadToRestore never goes by which thread has lost edits: a second run would then go on to an older one.
func (s *Search) threadToRestore(ctx context.Context, anchors Anchors) (*Thread, []search.Entry, error) {
	outcome := s.Choose(ctx, anchors)
	switch {
	case s.NamesOwn(anchors), !anchors.NamesOne() && s.Own != nil && len(s.Own.Files) > 0:
		return s.Own, nil, nil
	case outcome.Tied:
		const most = 5
		var rivals []search.Entry
		for _, rank := range outcome.Ranks[:min(len(outcome.Ranks), most)] {
			rivals = append(rivals, outcome.Candidates[rank.Index].Entry)
		}
		return nil, rivals, nil
	case outcome.Best() != nil:
		for _, rank := range outcome.Ranks { // a later session may only have asked where the work went
			if thread := s.Load(ctx, outcome.Candidates[rank.Index]); len(thread.Files) > 0 {
				return thread, nil, nil
			}
		}
		return s.Load(ctx, outcome.Best()), nil, nil
	case anchors.NamesOne():
		_, err := s.Find(ctx, anchors).One(cmp.Or(anchors.SessionID, anchors.Transcript))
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
