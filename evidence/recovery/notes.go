package recovery

import (
	"slices"

	"mcp-recover/evidence/handoff"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

func (r *recovery) addHandoffs(t *thread) {
	notes, skipped := handoff.Find(t.checkout.Workspace)
	r.addProblems(skipped)
	for _, note := range notes {
		entry := schemas.Handoff{Path: note.Path, ModifiedAt: schemas.Timestamp(note.Modified), Stale: t.workedAfter(note)}
		if note.Kind == handoff.Handoff {
			entry.Excerpt = note.Excerpt(300)
		}
		if r.result.Handoffs = append(r.result.Handoffs, entry); entry.Stale && note.Kind == handoff.Handoff {
			r.result.Conflicts = append(r.result.Conflicts, schemas.Conflict{
				Kind: schemas.ConflictStaleHandoff, Text: note.Path + " is older than the session's work; trust the transcript and the disk.",
			})
		}
	}
}

func (t *thread) workedAfter(note handoff.Note) bool {
	written := note.Modified.Add(clockSlack)
	if t.edited(note.Path) {
		return slices.ContainsFunc(t.trail.Files, func(file trajectory.File) bool { return file.Last.At.After(written) })
	}
	return t.trail.Worked && t.lastActivity().After(written)
}
