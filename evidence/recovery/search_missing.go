package recovery

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
)

// maxGlances is how many of each client's sessions of missing folders are looked into, the latest first.
// Those whose folder bears the project's name are not counted.
const maxGlances = 20

// readMissingFolders goes back only as far as a thread could be a rival of those that were found.
func (s *Search) readMissingFolders(ctx context.Context, found search.Found, anchors Anchors) {
	earliest := anchors.Since
	if anchors.Query != "" {
		s.readAll(ctx, s.sessionsOfMissingFolders(ctx, found, earliest), anchors, false)
		return
	}
	if settled := decide.RankAll(profilesOf(s.eligible())).SettledBefore(); settled.After(earliest) {
		earliest = settled
	}
	s.readUntilSettled(ctx, s.sessionsOfMissingFolders(ctx, found, earliest), anchors)
}

// sessionsOfMissingFolders lists the sessions since a time that a listing left out and that may be this project's, though
// their folder is not on this machine: those of a container, of WSL, of a removed worktree, and from before a rename.
func (s *Search) sessionsOfMissingFolders(ctx context.Context, found search.Found, earliest time.Time) []search.Entry {
	here := s.Checkouts.Here
	name := strings.ToLower(filepath.Base(here.Root))
	bearsName := func(dir string) bool { return strings.Contains(strings.ToLower(dir), name) }
	unread := 0
	entries := s.Catalog.Others(ctx, found, history.Scope{Since: earliest, Folders: here.MayStandFor}, func() func(string) bool {
		glances := 0
		return func(dir string) bool {
			switch {
			case bearsName(dir):
			case glances == maxGlances:
				unread++
				return false
			default:
				glances++
			}
			return true
		}
	})
	if unread > 0 {
		s.Searched = append(s.Searched, fmt.Sprintf("%d older session(s) of folders that no longer exist were not read", unread))
	}
	isOurs := map[string]bool{}
	return slices.DeleteFunc(entries, func(entry search.Entry) bool {
		mayOwn := isOurs[entry.Dir] || here.MayOwn(ctx, entry)
		isOurs[entry.Dir] = mayOwn && bearsName(entry.Dir) // a folder such as /app is shared by many projects' containers
		return !mayOwn
	})
}
