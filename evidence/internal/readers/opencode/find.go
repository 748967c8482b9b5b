package opencode

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/sqlitefile"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: s.root, Installed: s.database != "" || sourcekit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	places := map[string]int{}
	for _, path := range s.databases(&listing) {
		sessions, err := findInDatabase(ctx, path, scope)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			listing.Problems = append(listing.Problems, sourcekit.Problem(path, err))
		}
		for _, session := range sessions {
			if at, seen := places[session.ID]; !seen {
				places[session.ID] = len(listing.Sessions)
				listing.Sessions = append(listing.Sessions, session)
			} else if session.Modified.After(listing.Sessions[at].Modified) {
				listing.Sessions[at] = session
			}
		}
	}
	// The client leaves the older files in place when it moves them into a database.
	projects := filepath.Join(s.root, "storage", "session")
	for _, project := range listing.ReadDir(projects) {
		if project.IsDir() {
			findInStorage(ctx, filepath.Join(projects, project.Name()), scope, places, &listing)
		}
	}
	return listing
}

// databases lists the file of every release channel.
func (s source) databases(listing *history.Listing) []string {
	var paths []string
	for _, entry := range listing.ReadDir(s.root) {
		if name := entry.Name(); name == "opencode.db" || strings.HasPrefix(name, "opencode-") && strings.HasSuffix(name, ".db") {
			paths = append(paths, filepath.Join(s.root, name))
		}
	}
	if s.database != "" && !slices.Contains(paths, s.database) {
		paths = append(paths, s.database)
	}
	return paths
}

// recheckedSessions is how many of the newest sessions have their time checked
// against their messages: a session's own time can lag by the length of a turn.
const recheckedSessions = 32

func findInDatabase(ctx context.Context, path string, scope history.Scope) ([]history.Session, error) {
	var found []session
	err := databaseFile(path).ReadSettled(ctx, func(file *sqlitefile.DB) (err error) {
		db := newDatabase(file)
		if found, err = db.threads(scope); err != nil {
			return err
		}
		slices.SortFunc(found, func(a, b session) int { return cmp.Compare(b.updated, a.updated) })
		for i := range min(len(found), recheckedSessions) {
			last, err := db.lastActive(found[i].id)
			if err != nil {
				return err
			}
			found[i].updated = max(found[i].updated, last)
		}
		return nil
	})
	var sessions []history.Session
	for _, session := range found {
		sessions = append(sessions, session.thread(path))
	}
	return sessions, err
}

func (d database) threads(scope history.Scope) (found []session, err error) {
	// The plus keeps SQLite from an index that nearly every row matches.
	query := "SELECT id, " + d.directory + ", time_updated FROM session WHERE +parent_id IS NULL"
	var args []driver.Value
	if scope.IDPrefix != "" {
		query, args = query+" AND id >= ?1 AND id < ?1 || '~'", []driver.Value{scope.IDPrefix}
	}
	admitted := map[string]bool{}
	err = d.Each(query, func(r sqlitefile.Row) error {
		thread := session{id: r.Text(0), dir: r.Text(1), updated: r.Int(2)}
		admits, judged := admitted[thread.dir]
		if !judged {
			admits = scope.AdmitsDir(thread.dir)
			admitted[thread.dir] = admits
		}
		if admits && history.ValidID(thread.id) {
			found = append(found, thread)
		}
		return nil
	}, args...)
	return found, err
}

func findInStorage(ctx context.Context, project string, scope history.Scope, known map[string]int, listing *history.Listing) {
	for _, entry := range listing.ReadDir(project) {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if _, moved := known[id]; moved || !isJSON || !entry.Type().IsRegular() || !scope.AdmitsID(id) || ctx.Err() != nil {
			continue
		}
		path := filepath.Join(project, entry.Name())
		found, ok := readSessionFile(path)
		if !ok {
			listing.Problems = append(listing.Problems, path+": not a readable session record")
			continue
		}
		root := storageOf(ctx, path).root
		if found.dir == "" {
			record, _ := jsonl.Parse(readFile(filepath.Join(root, "project", filepath.Base(project)+".json"), 1<<20))
			found.dir = record.Get("worktree").Text()
		}
		if found.parent != "" || !scope.AdmitsDir(found.dir) {
			continue
		}
		thread := found.thread(path)
		if info, err := os.Stat(filepath.Join(root, "message", found.id)); err == nil && info.ModTime().After(thread.Modified) {
			thread.Modified = info.ModTime()
		}
		listing.Sessions = append(listing.Sessions, thread)
	}
}
