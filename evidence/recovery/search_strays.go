package recovery

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
)

// maxGlances is how many sessions of missing folders are looked into, the latest first, unless their folder bears the project's name.
const maxGlances = 40

// sessionsOfMissingFolders lists the sessions since a time that may be this project's, though their folder is not on
// this machine: those of a container, of WSL, of a removed worktree, and from before a rename.
func (s *Search) sessionsOfMissingFolders(ctx context.Context, client schemas.Client, earliest time.Time) []search.Entry {
	scope := s.Scope()
	name := strings.ToLower(filepath.Base(s.Workspace.Root))
	isMissing := map[string]bool{}
	var found []search.Entry
	glances := 0
	for _, entry := range since(s.Catalog.List(ctx, client, history.Scope{Since: earliest}).Entries, earliest) {
		if entry.Store.Foreign || entry.Expired || entry.Dir == "" {
			continue
		}
		if _, known := isMissing[entry.Dir]; !known {
			isMissing[entry.Dir] = s.isGoneOrLeadsHere(entry.Dir) && !(checkout.IsGone(entry.Dir) && scope.AdmitsDir(entry.Dir))
		}
		if !isMissing[entry.Dir] {
			continue
		}
		bearsName := strings.Contains(strings.ToLower(entry.Dir), name)
		if !bearsName {
			glances++
		}
		if (bearsName || glances <= maxGlances) && s.Checkouts.Here.MayOwn(ctx, entry) {
			found = append(found, entry)
		}
	}
	if glances > maxGlances {
		s.Searched = append(s.Searched, fmt.Sprintf("%d older session(s) of folders that no longer exist were not read", glances-maxGlances))
	}
	return found
}
