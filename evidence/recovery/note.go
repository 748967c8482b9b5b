package recovery

import (
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/schemas"
)

// noteToGoBy returns the recovery note that stands in for a transcript, or nil. That is the
// one that the caller names, or else the workspace's, if its session is later than any here.
func (s *lookup) noteToGoBy(request Request, best *decide.Profile) *notes.Note {
	if request.Transcript != "" && best == nil {
		return notes.Open(s.Workspace, request.Transcript)
	}
	isNarrowed := request.Anchors != Anchors{}
	if isNarrowed || !request.Evidence.Include(schemas.EvidenceHandoffs) {
		return nil
	}
	found, _ := s.checkouts.Here.Notes() // inspecting the workspace names what could not be read
	at := slices.IndexFunc(found, func(note notes.Note) bool { return note.Saved != nil && !s.hasAsLateAs(note.Saved) })
	if at < 0 {
		return nil
	}
	return &found[at]
}

// hasAsLateAs reports whether a note's own session was read, or later work.
func (s *lookup) hasAsLateAs(note *notes.Saved) bool {
	return slices.ContainsFunc(s.others, func(other *decide.Profile) bool {
		active := other.LastActive.Truncate(time.Second) // as the note has it
		return active.Equal(note.LastActive) || active.After(note.LastActive) && other.RealWork
	})
}

// goBy makes a recovery note the first of the notes, and checks its files.
func (f *Findings) goBy(ctx context.Context, place *checkout.Checkout, note notes.Note) {
	f.Carried = note.Saved
	f.Notes = slices.Insert(slices.DeleteFunc(slices.Clone(f.Notes), func(other notes.Note) bool { return other.Path == note.Path }), 0, note)
	f.Files, f.LacksCommit = place.InspectNote(ctx, note.Saved)
	if f.Repository != nil {
		f.Repository.OtherChanges = slices.DeleteFunc(f.Repository.OtherChanges, func(change git.Change) bool {
			return change.Path == note.Path || slices.ContainsFunc(f.Files, func(file checkout.File) bool { return file.Path == change.Path })
		})
	}
}
