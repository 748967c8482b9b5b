package recovery

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
)

// maxGlances is how many sessions of missing folders are looked into, the latest first.
// Those whose folder bears the project's name are not counted.
const maxGlances = 40

// readMissingFolders goes back only as far as a thread could be a rival of those that were found.
func (s *Search) readMissingFolders(ctx context.Context, anchors Anchors) {
	earliest := anchors.Since
	if anchors.Query != "" {
		s.readAll(ctx, s.sessionsOfMissingFolders(ctx, anchors.Client, earliest), anchors, false)
		return
	}
	if settled := decide.RankAll(profilesOf(s.eligible())).SettledBefore(); settled.After(earliest) {
		earliest = settled
	}
	s.readUntilSettled(ctx, s.sessionsOfMissingFolders(ctx, anchors.Client, earliest), anchors)
}

// sessionsOfMissingFolders lists the sessions since a time that may be this project's, though their folder is not on
// this machine: those of a container, of WSL, of a removed worktree, and from before a rename.
func (s *Search) sessionsOfMissingFolders(ctx context.Context, client schemas.Client, earliest time.Time) []search.Entry {
	name := strings.ToLower(filepath.Base(s.Workspace.Root))
	isMissing := map[string]bool{}
	isOurs := map[string]bool{}
	var found []search.Entry
	glances := 0
	for _, entry := range since(s.Catalog.List(ctx, client, history.Scope{Since: earliest}).Entries, earliest) {
		if entry.Store.Foreign || entry.Expired || entry.Dir == "" {
			continue
		}
		if _, known := isMissing[entry.Dir]; !known {
			isMissing[entry.Dir] = s.Checkouts.Here.MayStandFor(entry.Dir)
		}
		if !isMissing[entry.Dir] {
			continue
		}
		bearsName := strings.Contains(strings.ToLower(entry.Dir), name)
		if !bearsName {
			glances++
		}
		if isOurs[entry.Dir] || (bearsName || glances <= maxGlances) && s.Checkouts.Here.MayOwn(ctx, entry) {
			found = append(found, entry)
			isOurs[entry.Dir] = bearsName // a folder such as /app is shared by many projects' containers
		}
	}
	if glances > maxGlances {
		s.Searched = append(s.Searched, fmt.Sprintf("%d older session(s) of folders that no longer exist were not read", glances-maxGlances))
	}
	return found
}
