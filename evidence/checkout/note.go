package checkout

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"mcp-recover/evidence/project/notes"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// InspectNote sets the files of a recovery note against the disk. A note holds no
// content, so the disk can show that an edit is absent, but never that it is there.
func (c *Checkout) InspectNote(ctx context.Context, note *notes.Saved) (inspected []File, lacksCommit bool) {
	hasCommit := c.Repo != nil && c.Repo.HasCommit(ctx, note.Commit)
	status, statusErr := c.Status()
	var committedSince []string
	if hasCommit {
		committedSince = slices.Collect(c.Repo.ChangedSince(ctx, note.Commit))
	}
	for _, saved := range note.Files {
		var file File
		file.Path = saved.Path
		file.Deleted = saved.Deleted
		file.State = schemas.FileUnknown
		_, err := files.Confine(c.Root, saved.Path)
		_, isDirty := status.Find(saved.Path)
		isAsCommitted := hasCommit && statusErr == nil && !isDirty && !slices.Contains(committedSince, saved.Path)
		switch {
		case strings.ContainsAny(saved.Path, "<…"): // the note withholds part of the path
		case errors.Is(err, fs.ErrNotExist) && !saved.Deleted:
			file.State = schemas.FileMissing
		case err == nil && saved.IsUncommitted && isAsCommitted && len(c.Repo.Ignored(ctx, saved.Path)) == 0:
			file.State = schemas.FileReverted
		case err == nil && isDirty:
			file.State = schemas.FileUncommitted
		}
		file.Lost = saved.IsUncommitted && (file.State == schemas.FileMissing || file.State == schemas.FileReverted)
		inspected = append(inspected, file)
	}
	return inspected, note.Commit != "" && c.Repo != nil && statusErr == nil && !hasCommit
}
