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
	Held       timeline.Traces
	Exists     bool
	Unreadable bool
	// Modified is when it was last written, or, if it is gone, when its folder last changed. It is zero in a copy.
	Modified time.Time
	// ByOwnCommand is true if a command of the thread's was running then.
	ByOwnCommand bool

	GitKnown bool
	Dirty    bool
	InHead   bool
	// Committed is the time of the last commit that changed it, if that was made since the thread began.
	Committed time.Time
	// Elsewhere names a stash or a branch that holds the edits, if one was found.
	Elsewhere string
}

// FileVerdict is what has become of a file's edits.
type FileVerdict struct {
	State schemas.FileState
	// Irrelevant is true if nothing shows that the thread changed the file, so that it is no part of the work.
	Irrelevant bool
	// Lost is true if someone other than the thread took the edits out of the working tree.
	Lost bool
}

// JudgeFile weighs content above time: a checkout or a formatter changes a file's time and not its edits.
// stopped is the thread's last activity.
func JudgeFile(s Sighting, stopped time.Time) FileVerdict {
	writtenLater := s.Exists && s.Modified.After(stopped.Add(task.ClockSlack))
	verdict := FileVerdict{State: s.state(writtenLater), Irrelevant: s.showsNoChange(writtenLater)}
	isGone := verdict.State == schemas.FileMissing || verdict.State == schemas.FileReverted
	verdict.Lost = isGone && !s.undidItself(writtenLater)
	if s.Elsewhere != "" {
		verdict.State = schemas.FileMissing
		verdict.Lost = true
	}
	isBack := writtenLater && s.InHead && !s.Dirty // as git has it, though the thread removed or moved it
	verdict.Lost = verdict.Lost && (!s.Deleted || isBack) && !s.Incidental && !verdict.Irrelevant
	return verdict
}

// LacksEdits reports whether the working tree does not show the edits, so that it is worth looking elsewhere.
func (s Sighting) LacksEdits() bool {
	if s.Deleted || s.Incidental || s.Unreadable || s.Edits.TakenBack {
		return false
	}
	return !s.Exists || s.editsAreGone() || s.isAsBefore()
}

// IsHeldBy reports whether another version of the file, with these traces, holds the edits.
func (s Sighting) IsHeldBy(version timeline.Traces) bool {
	switch {
	case len(s.Edits.Added) > 0:
		return version.Added*2 > len(s.Edits.Added) && (version.Passage || version != s.Held)
	case len(s.Edits.Removed) > 0:
		return version.Removed == 0
	}
	return !s.Exists || version.Passage && !s.Held.Passage
}

func (s Sighting) showsNoChange(writtenLater bool) bool {
	if s.Dirty || !s.Committed.IsZero() || s.Elsewhere != "" {
		return false
	}
	writtenBefore := !s.Modified.IsZero() && s.Modified.Add(task.ClockSlack).Before(s.Began)
	neverWritten := writtenBefore && s.InHead && (s.Held.Added < max(len(s.Edits.Added), 1) || s.isAsBefore())
	neverThere := s.Unproven && !s.Exists
	matchedNothing := s.Unproven && s.Edits.IsEmpty() && s.isAsBefore() && !writtenLater
	return s.Incidental || neverWritten || neverThere || matchedNothing
}

// isAsBefore is git's proof that the last edit is gone: the file is as HEAD has it, and no commit has changed it since.
// The edit's whole text outweighs that, since a commit can be dated by another clock.
func (s Sighting) isAsBefore() bool {
	if !s.GitKnown || !s.InHead || s.Dirty || s.Began.IsZero() || s.Committed.Add(task.ClockSlack).After(s.Began) {
		return false
	}
	showsEdits := !s.Edits.IsEmpty() && s.Held.Passage && s.Held.Added == len(s.Edits.Added) && !s.oldLinesAreBack()
	return !showsEdits || s.Rewritten
}

// editsAreGone needs most added lines gone or the old ones back, since a few common lines can survive a revert.
func (s Sighting) editsAreGone() bool {
	added := len(s.Edits.Added)
	if added > 0 && s.Held.Added*2 < added {
		return true
	}
	return s.oldLinesAreBack() && (s.Held.Added < added || added == 0 && !s.Dirty)
}

func (s Sighting) oldLinesAreBack() bool {
	return len(s.Edits.Removed) > 0 && s.Held.Removed == len(s.Edits.Removed)
}

// undidItself reports whether edits that are gone went by the thread's own doing.
func (s Sighting) undidItself(writtenLater bool) bool {
	if s.Edits.TakenBack || s.Undone.Discarded && s.InHead || s.Undone.Cleaned && !s.InHead {
		return true
	}
	if !s.Exists {
		return s.Undone.MaybeGone || s.ByOwnCommand && s.Modified.After(s.Ended)
	}
	isAsItLeftIt := !s.Modified.IsZero() && !s.Modified.After(s.Ended.Add(task.ClockSlack)) && !s.editsAreGone()
	return !writtenLater && (s.Undone.Maybe || s.ByOwnCommand || isAsItLeftIt)
}

func (s Sighting) state(writtenLater bool) schemas.FileState {
	isClean := s.InHead && !s.Dirty
	isCopy := s.Modified.IsZero()
	gone := s.editsAreGone()
	hadOccasion := writtenLater || isCopy || s.Undone.Maybe || s.Undone.Discarded
	isAsCommitted := isClean && s.Held.Added == 0
	wasChanged := writtenLater || isCopy && gone
	switch {
	case s.Unreadable:
		return schemas.FileUnknown
	case s.Deleted && s.Exists:
		return schemas.FileReverted
	case s.Deleted && s.Dirty:
		return schemas.FileUncommitted
	case s.Deleted && !s.Committed.IsZero():
		return schemas.FileCommitted
	case !s.Exists:
		return schemas.FileMissing
	case s.isAsBefore() && !s.Committed.IsZero() && s.undidItself(writtenLater):
		return schemas.FileCommitted // its earlier edits are
	case s.isAsBefore(), gone && hadOccasion && (s.oldLinesAreBack() || isAsCommitted):
		return schemas.FileReverted
	case s.Held.Added < len(s.Edits.Added) && wasChanged, writtenLater && !isClean:
		return schemas.FileChangedSince
	case !s.GitKnown, isClean && writtenLater && s.Edits.IsEmpty():
		return schemas.FileUnknown // its commit and somebody else's look alike without the edit's content
	case gone && isAsCommitted:
		return schemas.FileReverted
	case isClean:
		return schemas.FileCommitted
	}
	return schemas.FileUncommitted
}

// IsMovedBack reports whether something tracked that the thread moved has since come back under its old name, as git has it.
func (s Sighting) IsMovedBack(stopped time.Time) bool {
	return s.Moved && s.Exists && s.InHead && !s.Dirty && s.Modified.After(stopped.Add(task.ClockSlack))
}
