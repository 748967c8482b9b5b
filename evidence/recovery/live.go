package recovery

import (
	"context"
	"maps"
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

func (f *Findings) addLiveness(ctx context.Context, s *lookup, place *checkout.Checkout) {
	scene := liveness.Scene{Root: place.Root, CallersFiles: f.Caller.Files}
	status, _ := place.Status()
	for _, change := range status.Changes {
		scene.Dirty = append(scene.Dirty, change.Path)
	}
	if repo := place.Repo; repo == nil {
		scene.Dirty = []string{"./"}
	} else {
		scene.Ignored = func(paths []string) []string { return repo.Ignored(ctx, paths...) }
		scene.Tracked = func(paths []string) []string {
			tracked, _ := repo.Tracked(ctx, paths...)
			return tracked
		}
		for _, lock := range repo.Locks() {
			scene.GitLocks = append(scene.GitLocks, place.Rel(lock))
		}
	}
	conversation := liveness.Activity{Status: schemas.LiveUnknown, Signs: []history.Sign{{Kind: history.NoTranscript}}}
	sourceID := ""
	if f.Thread != nil {
		sourceID = f.Thread.ID
		conversation = f.judgeConversation(s, &scene)
	}
	for _, other := range s.others {
		mayBeWorking := other.MidTurn || slices.Contains(s.openIDs(), other.ID)
		if other.ID == sourceID || other.Checkout != place.Root || !mayBeWorking || !s.isAtWork(other) {
			continue
		}
		if !f.isApartFrom(other) {
			scene.Busy = append(scene.Busy, history.Sign{Kind: history.OtherAgent, Name: string(other.Client), Subject: other.ID})
			continue
		}
		edited := slices.Sorted(maps.Keys(other.Files))
		scene.Neighbours = append(scene.Neighbours, schemas.Caution{Kind: schemas.CautionOtherAgent, Client: other.Client, SessionID: other.ID, Files: edited})
	}
	f.Liveness = liveness.Workspace(ctx, scene, s.Machine)
	f.Liveness.Conversation = conversation
}

// isApartFrom reports whether another agent's edits show that it works on something else. One without edits may be about to make any.
func (f *Findings) isApartFrom(other *decide.Profile) bool {
	if f.Thread == nil || len(other.Files) == 0 || slices.Contains(other.Sessions, f.Thread.ID) {
		return false
	}
	return !slices.ContainsFunc(f.Thread.Files, func(file timeline.File) bool { return other.Files[file.Path] })
}

// judgeConversation also tells the scene what the thread may have left running.
func (f *Findings) judgeConversation(s *lookup, scene *liveness.Scene) liveness.Activity {
	presence := f.Thread.Presence(s.Machine)
	scene.StoppedAt = f.Thread.LastActive()
	scene.Unanswered, scene.Background = f.Task.Unended()
	isOpen := presence.State == history.Idle || presence.State == history.Attached
	if isOpen && slices.ContainsFunc(f.Task.Children(), (*timeline.Child).IsOpen) {
		scene.Busy = append(scene.Busy, history.Sign{Kind: history.OpenSubagent})
	}
	for _, link := range f.Thread.Chain {
		if mayResume(link, s.Machine) {
			f.MayResume = append(f.MayResume, link.Session)
		}
	}
	return liveness.Conversation(presence, f.Task.MidTurn(), s.Env.Now().Sub(f.Thread.LastActive()))
}

func mayResume(link search.Link, machine history.Machine) bool {
	client, _ := clients.Find(clients.All(), string(link.Client))
	if !client.ResumesAtReset || link.Ending == nil || link.Ending.Cause != schemas.CauseUsageLimit {
		return false
	}
	state := link.Presence(machine).State
	return state == history.Idle || state == history.Attached || state == history.RunsInFolder
}
