package opencode

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/sqlite"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: s.root, Installed: s.database != "" || kit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	var all []session
	for _, path := range s.databases(&listing) {
		found, err := findInDatabase(ctx, path, scope)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			listing.Problems = append(listing.Problems, kit.Problem(path, err))
		}
		all = mergeCopies(all, found)
	}
	all = append(all, s.findLegacy(ctx, scope, all, &listing)...)
	listing.Sessions = slices.Grow(listing.Sessions, len(all))
	for _, found := range all {
		listing.Sessions = append(listing.Sessions, s.product.thread(found, found.file))
	}
	return listing
}

// databases lists the file of every release channel.
func (s source) databases(listing *history.Listing) []string {
	var paths []string
	for _, entry := range listing.ReadDir(s.root) {
		if s.product.ownsDatabase(entry.Name()) {
			paths = append(paths, filepath.Join(s.root, entry.Name()))
		}
	}
	if s.database != "" && !slices.Contains(paths, s.database) {
		paths = append(paths, s.database)
	}
	return paths
}

func findInDatabase(ctx context.Context, path string, scope history.Scope) (found []session, err error) {
	err = databaseFile(path).ReadSettled(ctx, func(file *sqlite.DB) error {
		db, err := openDatabase(file)
		if err != nil {
			return err
		}
		found, err = db.threads(scope)
		return err
	})
	for i := range found {
		found[i].file = path
	}
	return found, err
}

// findLegacy lists the sessions that only the legacy files have. The client
// leaves the files in place when it moves their sessions into a database.
func (s source) findLegacy(ctx context.Context, scope history.Scope, inDatabases []session, listing *history.Listing) []session {
	folder := filepath.Join(s.root, "storage", "session")
	projects := listing.ReadDir(folder)
	if len(projects) == 0 {
		return nil
	}
	moved := map[string]bool{}
	for _, listed := range inDatabases {
		moved[listed.id] = true
	}
	var found []session
	for _, project := range projects {
		if project.IsDir() {
			files := legacyStore{ctx: ctx, project: filepath.Join(folder, project.Name())}
			found = append(found, files.threads(scope, moved, listing)...)
		}
	}
	return found
}
