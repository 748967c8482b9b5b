package recovery

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/restore"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Restore finds a thread and judges its files, or only those in paths. It writes nothing.
func Restore(ctx context.Context, setting Setting, anchors Anchors, paths []string) (*restore.Outcome, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	s := newLookup(ctx, setting)
	s.prefetch()
	// One session's journal is kept as it is read: the named one's, or else the latest's, which is mostly the one chosen.
	watched := anchors.SessionID
	journals := map[string]*restore.Journal{}
	s.catalog.Observe = func(entry search.Entry) timeline.Observer {
		if watched = cmp.Or(watched, entry.ID); !strings.HasPrefix(entry.ID, watched) {
			return nil
		}
		journals = map[string]*restore.Journal{entry.ID: restore.NewJournal()}
		return journals[entry.ID].Add
	}

	thread, rivals, err := s.threadToRestore(ctx, anchors)
	if thread == nil {
		return &restore.Outcome{Rivals: rivals}, cmp.Or(ctx.Err(), err)
	}
	if !thread.BelongsHere() {
		return nil, fmt.Errorf("session %s worked in %s; restore it with that folder as the workspace", thread.ID, thread.Dir)
	}
	journal := journals[thread.ID]
	if journal == nil {
		journal = journalOf(ctx, thread)
	}
	findings := inspectThread(ctx, s, thread, Witnesses{schemas.EvidenceRepo})
	result := &restore.Outcome{Thread: thread, Files: restore.Plan(ctx, s.Env, journal, thread, findings.Files, paths)}
	if conversation := findings.Liveness.Conversation; conversation.Status == schemas.LiveActive && thread != s.own {
		result.LiveWork = conversation.Signs
	} else if workspace := findings.Liveness.Workspace; workspace.Status == schemas.LiveActive {
		result.LiveWork = workspace.Signs
	}
	return result, ctx.Err()
}

func journalOf(ctx context.Context, thread *checkout.Placed) *restore.Journal {
	journal := restore.NewJournal()
	thread.Observe(ctx, journal.Add)
	return journal
}

// recogniseRestored finds, among the files that were written after the thread stopped, those that are exactly as it
// left them, as after a restore or a `git stash pop`. The thread is read again only for one that shows its edits, and was not written whole.
func (f *Findings) recogniseRestored(ctx context.Context, env host.Env) {
	suspects := map[string]*checkout.File{}
	for i, file := range f.Files {
		if file.State != schemas.FileChangedSince || !file.ShowsEdits || file.OtherRoot != "" || f.Repository == nil {
			continue
		}
		if left, isKnown := file.LastWhole(); !isKnown {
			suspects[file.Path] = &f.Files[i]
		} else if now, _, err := files.ReadBytes(f.Thread.Checkout.Root, file.Path); err == nil && string(now) == left {
			f.Files[i].State = schemas.FileUncommitted
		}
	}
	if len(suspects) == 0 {
		return
	}
	for _, verdict := range restore.Plan(ctx, env, journalOf(ctx, f.Thread), f.Thread, f.Files, slices.Collect(maps.Keys(suspects))) {
		if file := suspects[verdict.Path]; file != nil && verdict.IsAsLeft {
			file.State = schemas.FileUncommitted
		}
	}
}

// threadToRestore never goes by which thread has lost edits: a second run would then go on to an older one.
func (s *lookup) threadToRestore(ctx context.Context, anchors Anchors) (*checkout.Placed, []history.Session, error) {
	choice := s.choose(ctx, anchors)
	switch {
	case s.namesOwn(anchors), !anchors.NamesOne() && s.own != nil && len(s.own.Files) > 0:
		return s.own, nil, nil
	case choice.Tied:
		var rivals []history.Session
		for _, rank := range choice.Rivals {
			rivals = append(rivals, rank.Session)
		}
		return nil, rivals, nil
	case choice.Best() != nil:
		for _, rank := range choice.Ranks { // a later session may only have asked where the work went
			if thread := s.load(ctx, rank.Profile); len(thread.Files) > 0 {
				return thread, nil, nil
			}
		}
		return s.load(ctx, choice.Best()), nil, nil
	case anchors.NamesOne():
		_, err := s.find(ctx, anchors).One(cmp.Or(anchors.SessionID, anchors.Transcript))
		return nil, nil, err
	}
	return nil, nil, nil
}
