package kit

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// Walker lists the folders of a client that keeps one log of JSON lines per session.
type Walker struct {
	Root    string // no link may lead out of it
	Listing *history.Listing
}

// List returns the paths of a folder's .jsonl files and of its subfolders.
func (w Walker) List(ctx context.Context, folder string) (logs, subfolders []string) {
	if ctx.Err() != nil {
		return nil, nil
	}
	for _, entry := range w.Listing.ReadDir(folder) {
		path := filepath.Join(folder, entry.Name())
		isLog := strings.HasSuffix(path, ".jsonl")
		isLink := entry.Type()&fs.ModeSymlink != 0
		switch {
		case isLink && !w.staysInside(path):
		case isLog:
			logs = append(logs, path)
		case isLink || entry.IsDir():
			subfolders = append(subfolders, path)
		}
	}
	return logs, subfolders
}

func (w Walker) staysInside(link string) bool {
	_, err := files.Confine(w.Root, link)
	if err != nil {
		w.Listing.Problems = append(w.Listing.Problems, Problem(link, err))
	}
	return err == nil
}

// Finding is what a look at one file gave: a session if its ID is set, or why there is none.
type Finding struct {
	Session  history.Session
	Problems []string
}

// AddFindings puts sessions and problems into a listing.
func AddFindings(listing *history.Listing, findings ...Finding) {
	for _, finding := range findings {
		listing.Problems = append(listing.Problems, finding.Problems...)
		if finding.Session.ID != "" {
			listing.Sessions = append(listing.Sessions, finding.Session)
		}
	}
}

// ByTimestamp is the Dater of a log whose records have an RFC 3339 "timestamp".
func ByTimestamp(edges *jsonl.Edges) time.Time {
	for record := range edges.Backward() {
		if at := record.Get("timestamp").Time(); !at.IsZero() {
			return at
		}
	}
	return edges.FileTime()
}

// LastTime dates the log at path ByTimestamp.
func LastTime(path string) time.Time { return Dater(ByTimestamp).OfFile(path) }

// DirInScope chooses the Dir of a session that may have moved: where it is now, unless only its first folder is in scope.
func DirInScope(scope history.Scope, first, now string) (dir string, admitted bool) {
	if now != "" && scope.AdmitsDir(now) {
		return now, true
	}
	return first, scope.AdmitsDir(first)
}

// NewestCopies keeps one session per id. A copy that was left behind by a move lacks the later records.
func NewestCopies(sessions []history.Session) []history.Session {
	slices.SortFunc(sessions, func(a, b history.Session) int {
		if a.ID != b.ID {
			return strings.Compare(a.ID, b.ID)
		}
		return b.Modified.Compare(a.Modified)
	})
	return slices.CompactFunc(sessions, func(a, b history.Session) bool { return a.ID == b.ID })
}
