package recovery

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
)

// maxGlances is how many of each client's sessions of missing folders are looked into, the latest first.
// Those whose folder bears the project's name are not counted.
const maxGlances = 20

// readMissingFolders goes back only as far as a thread could be a rival of those that were found.
func (s *lookup) readMissingFolders(ctx context.Context, found search.Found, anchors Anchors) {
	earliest := anchors.Since
	if settled := decide.RankAll(s.candidates()).SettledBefore(); settled.After(earliest) && anchors.Query == "" {
		earliest = settled
	}
	entries, mayOwn := s.ofMissingFolders(ctx, found, earliest)
	s.readLikely(ctx, slices.DeleteFunc(entries, func(entry search.Entry) bool { return !mayOwn(entry) }), anchors, false)
}

// ofMissingFolders lists the sessions since a time that a listing left out, and whose folder is not on this machine: those
// of a container, of WSL, of a removed worktree, and from before a rename. mayOwn looks into one, and is safe for concurrent use.
func (s *lookup) ofMissingFolders(ctx context.Context, found search.Found, earliest time.Time) (entries []search.Entry, mayOwn func(search.Entry) bool) {
	here := s.checkouts.Here
	name := strings.ToLower(filepath.Base(here.Root))
	bearsName := func(dir string) bool { return strings.Contains(strings.ToLower(dir), name) }
	glances := map[schemas.Client]int{}
	entries = s.catalog.Others(ctx, found, history.Scope{Since: earliest, Folders: here.MayStandFor}, func(client schemas.Client, dir string) bool {
		switch {
		case bearsName(dir):
		case glances[client] == maxGlances:
			s.UnreadMissing++
			return false
		default:
			glances[client]++
		}
		return true
	})
	var ours sync.Map
	return entries, func(entry search.Entry) bool {
		_, isOurs := ours.Load(entry.Dir)
		isOurs = isOurs || here.MayOwn(ctx, entry)
		if isOurs && bearsName(entry.Dir) { // a folder such as /app is shared by many projects' containers
			ours.Store(entry.Dir, true)
		}
		return isOurs
	}
}
