package recovery

import (
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/task"
	"mcp-recover/schemas"
)

// Witnesses is the evidence that the caller wants used. An empty list means all.
type Witnesses []schemas.Evidence

// Include reports whether a kind of evidence is wanted.
func (w Witnesses) Include(kind schemas.Evidence) bool {
	return len(w) == 0 || slices.Contains(w, kind)
}

// Findings is everything that was found out about one thread.
type Findings struct {
	// Thread and Task are nil where there is no transcript. Task takes file times into account.
	Thread *checkout.Placed
	Task   *task.Task

	Files         []checkout.File
	Caller        checkout.Activity
	Repository    *checkout.Repository // nil outside git, or if it was not asked for
	RecentCommits []git.Commit         // only where there is no transcript
	GitTimedOut   bool

	Instructions []string
	Images       []schemas.Image
	Notes        []notes.Note
	// Carried is set where the first of Notes stands in for a transcript. LacksCommit then says that its commit is not in this repository.
	Carried     *notes.Saved
	LacksCommit bool
	Scratch     []schemas.Scratch
	Skipped     host.Remarks // the notes that could not be read

	Liveness liveness.Report
	// MayResume lists the thread's sessions that are still open at a usage limit, in a client that goes on by itself at the reset.
	MayResume []history.Session
}

func inspectThread(ctx context.Context, s *lookup, thread *checkout.Placed, witnesses Witnesses) *Findings {
	f := &Findings{Thread: thread, Caller: callerIn(s, thread.Checkout)}
	f.Files = thread.InspectFiles(ctx, witnesses.Include(schemas.EvidenceRepo))
	place := thread.Checkout
	if place == nil {
		place = s.checkouts.Here
	} else {
		f.lookAround(ctx, s, place, witnesses)
	}
	if witnesses.Include(schemas.EvidenceScratch) && !thread.Store.Foreign {
		f.Scratch = inventory(thread)
	}
	if witnesses.Include(schemas.EvidenceTranscript) {
		f.recogniseRestored(ctx, s.Env)
	}
	f.Task = thread.CheckedTask(ctx, f.Files, f.Repository)
	f.Images = imagesOf(thread)
	f.addLiveness(ctx, s, place)
	f.GitTimedOut = place.Repo != nil && place.Repo.TimedOut()
	return f
}

// inspectWorkspace inspects the caller's workspace where there is no transcript to go by.
// note may be nil.
func inspectWorkspace(ctx context.Context, s *lookup, witnesses Witnesses, note *notes.Note) *Findings {
	const recentCommits = 3
	here := s.checkouts.Here
	f := &Findings{Caller: callerIn(s, here)}
	f.lookAround(ctx, s, here, witnesses)
	if note != nil {
		f.goBy(ctx, here, *note)
	}
	if f.Repository != nil {
		f.RecentCommits, _ = here.Repo.Log(ctx, time.Time{}, recentCommits)
	}
	if f.HasTraces() {
		f.addLiveness(ctx, s, here)
	}
	return f
}

// HasTraces reports whether notes or git show that some work was under way.
func (f *Findings) HasTraces() bool {
	repo := f.Repository
	inGit := repo != nil && (len(repo.OtherChanges) > 0 || repo.Operation != "" || repo.Unmerged)
	return inGit || len(f.Notes) > 0
}

func (f *Findings) lookAround(ctx context.Context, s *lookup, place *checkout.Checkout, witnesses Witnesses) {
	f.Instructions = instructions(s.Env, place, f.Thread)
	if witnesses.Include(schemas.EvidenceRepo) {
		f.Repository = place.InspectRepository(ctx, f.Thread, f.Caller)
	}
	if witnesses.Include(schemas.EvidenceHandoffs) {
		f.Notes, f.Skipped = place.Notes()
	}
}

func callerIn(s *lookup, place *checkout.Checkout) checkout.Activity {
	if s.own == nil || s.own.Checkout != place {
		return checkout.Activity{}
	}
	return checkout.Activity{Files: pathsOf(s.own.Files), MovedHead: s.own.Timeline.MovedHead}
}
