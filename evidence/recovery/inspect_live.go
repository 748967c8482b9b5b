package recovery

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

func (f *Findings) addLiveness(ctx context.Context, s *Search, place *checkout.Checkout) {
	scene := liveness.Scene{Root: place.Root}
	if place.Repo != nil {
		scene.Ignored = func(paths []string) []string { return place.Repo.Ignored(ctx, paths...) }
		for _, lock := range place.Repo.Locks() {
			scene.GitLocks = append(scene.GitLocks, place.Rel(lock))
		}
		scene.Tracked = func(paths []string) []string {
			tracked, _ := place.Repo.Tracked(ctx, paths...)
			return tracked
		}
	}
	f.Liveness.Conversation = schemas.Activity{Status: schemas.LiveUnknown, Evidence: []string{"no transcript to go by"}}
	sourceID := ""
	if f.Thread != nil {
		sourceID = f.Thread.ID
		f.addConversation(s, &scene)
	}
	for _, other := range s.AtWork(place.Root, sourceID) {
		if !f.isApartFrom(other) {
			scene.Busy = append(scene.Busy, fmt.Sprintf("another agent is at work here (%s session %s)", other.Client, other.ID))
			continue
		}
		edited := slices.Sorted(maps.Keys(other.Profile.Files))
		scene.Neighbours = append(scene.Neighbours, schemas.Caution{Kind: schemas.CautionOtherAgent, Client: other.Client, SessionID: other.ID, Files: edited})
	}
	scene.Changing = func(harmless func(string) bool) string { return f.changing(ctx, place, scene.StoppedAt, harmless) }
	found := liveness.Workspace(ctx, scene, s.Machine)
	f.Liveness.Workspace = found.Activity
	f.Liveness.Cautions = found.Cautions
	f.Liveness.GitLocks = found.GitLocks
	f.Warnings = append(f.Warnings, found.Warnings...)
}

// isApartFrom reports whether another agent's edits show that it works on something else. One without edits may be about to make any.
func (f *Findings) isApartFrom(other *Candidate) bool {
	if f.Thread == nil || len(other.Profile.Files) == 0 || slices.Contains(other.sessions, f.Thread.ID) {
		return false
	}
	return !slices.ContainsFunc(f.Thread.Files, func(file timeline.File) bool { return other.Profile.Files[file.Path] })
}

func (f *Findings) addConversation(s *Search, scene *liveness.Scene) {
	presence := f.Thread.Presence(s.Machine)
	f.Liveness.Conversation = liveness.Conversation(presence, f.Task.MidTurn(), s.Env.Now().Sub(f.Thread.LastActive()))
	scene.StoppedAt = f.Thread.LastActive()
	scene.Unanswered, scene.Background = f.Task.Unended()
	isOpen := presence.State == history.Idle || presence.State == history.Attached
	if isOpen && slices.ContainsFunc(f.Task.Children(), (*timeline.Child).IsOpen) {
		scene.Busy = append(scene.Busy, "a subagent of the thread has not ended, and its client is running")
	}
	for _, link := range f.Thread.Chain {
		if mayResume(link, s.Machine) {
			f.MayResume = append(f.MayResume, link.Session)
		}
	}
}

func mayResume(link search.Link, machine history.Machine) bool {
	client, _ := clients.Find(clients.All(), string(link.Client))
	if !client.ResumesAtReset || link.Ending == nil || link.Ending.Cause != schemas.CauseUsageLimit {
		return false
	}
	state := link.Presence(machine).State
	return state == history.Idle || state == history.Attached || state == history.RunsInFolder
}

// changing looks for a stranger's writes among the dirty files.
func (f *Findings) changing(ctx context.Context, place *checkout.Checkout, stopped time.Time, harmless func(rel string) bool) string {
	dirty := []string{"./"}
	if place.Repo != nil {
		status, _ := place.Status()
		dirty = nil
		for _, change := range status.Changes {
			dirty = append(dirty, change.Path)
		}
	}
	file, cut := liveness.Changing(ctx, place.Root, dirty, func(rel string, modified time.Time) bool {
		return !modified.After(stopped) || f.Caller.Files[rel] || harmless(rel)
	})
	if cut {
		f.Warnings = append(f.Warnings, "There are too many untracked files to watch them all for writes.")
	}
	return file
}
