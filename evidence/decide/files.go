package decide

import (
	"time"

	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Sighting is what the disk and git show of one file that a thread edited.
type Sighting struct {
	timeline.File
	Edits      timeline.Fingerprint
	Exists     bool
	Unreadable bool
	Modified   time.Time
	// AddedHeld and RemovedHeld count the lines of Edits that the file holds.
	AddedHeld   int
	RemovedHeld int
	Dirty       bool
	Tracked     bool
	// Elsewhere names a stash or a branch that holds the edits, if one was found.
	Elsewhere string
}

// Circumstances is what bears on all of a thread's files alike.
type Circumstances struct {
	Stopped  time.Time // the thread's last activity
	GitKnown bool
	// Copied is true if the files were copied since, so that their times say nothing.
	Copied bool
}

// FileVerdict is what has become of a file's edits.
type FileVerdict struct {
	State schemas.FileState
	// Irrelevant is true if the thread's action left the file as git has it, so that it is no part of the work.
	Irrelevant bool
	// Lost is true if someone other than the thread took the edits out of the working tree.
	Lost bool
}

// JudgeFile weighs content above time: a checkout or a formatter changes a file's time and not its edits.
func JudgeFile(s Sighting, c Circumstances) FileVerdict {
	hasTime := s.Exists && !c.Copied
	writtenLater := hasTime && s.Modified.After(c.Stopped.Add(task.ClockSlack))
	writtenBefore := hasTime && s.Modified.Add(task.ClockSlack).Before(s.Last.Time)
	neverChanged := writtenBefore && s.Tracked && s.AddedHeld < max(len(s.Edits.Added), 1)
	verdict := FileVerdict{State: s.state(c, writtenLater), Irrelevant: !s.Dirty && (s.Incidental || neverChanged)}
	isGone := verdict.State == schemas.FileMissing || verdict.State == schemas.FileReverted
	if s.Elsewhere != "" {
		verdict.State = schemas.FileMissing
	}
	undidItself := s.MaybeUndone && !writtenLater && s.Elsewhere == ""
	isMeantToStay := !s.Deleted && !s.Incidental && !undidItself
	verdict.Lost = (isGone || s.Elsewhere != "") && isMeantToStay
	return verdict
}

// LacksEdits reports whether the working tree does not show the edits, so that it is worth looking elsewhere.
func (s Sighting) LacksEdits() bool {
	if s.Deleted || s.Incidental || s.Unreadable {
		return false
	}
	return !s.Exists || s.editsAreGone() || s.Edits.IsEmpty() && !s.Dirty
}

// editsAreGone needs most added lines gone or the old ones back, since a few common lines can survive a revert.
func (s Sighting) editsAreGone() bool {
	added := len(s.Edits.Added)
	if added > 0 && s.AddedHeld*2 < added {
		return true
	}
	return s.oldLinesAreBack() && (s.AddedHeld < added || added == 0 && !s.Dirty)
}

func (s Sighting) oldLinesAreBack() bool {
	return len(s.Edits.Removed) > 0 && s.RemovedHeld == len(s.Edits.Removed)
}

func (s Sighting) state(c Circumstances, writtenLater bool) schemas.FileState {
	holdsAll := s.AddedHeld == len(s.Edits.Added)
	gone := s.editsAreGone()
	hadOccasion := writtenLater || s.MaybeUndone || c.Copied
	isAsCommitted := s.Tracked && s.AddedHeld == 0
	wasChanged := writtenLater || c.Copied && gone
	switch {
	case s.Unreadable:
		return schemas.FileUnknown
	case s.Deleted && s.Exists:
		return schemas.FileReverted
	case s.Deleted && s.Dirty:
		return schemas.FileUncommitted
	case !s.Exists:
		return schemas.FileMissing
	case gone && hadOccasion && (s.oldLinesAreBack() || isAsCommitted):
		return schemas.FileReverted
	case !holdsAll && wasChanged, writtenLater && !s.Tracked:
		return schemas.FileChangedSince
	case !c.GitKnown, s.Tracked && writtenLater && s.Edits.IsEmpty():
		return schemas.FileUnknown // committed and reverted look alike without the edit's content
	case gone && isAsCommitted:
		return schemas.FileReverted
	case s.Tracked:
		return schemas.FileCommitted
	}
	return schemas.FileUncommitted
}
