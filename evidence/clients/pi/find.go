package pi

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	agent := cmp.Or(kit.WithHome(s.home, s.home.Var("PI_CODING_AGENT_DIR")), filepath.Join(s.home.Dir, ".pi", "agent"))
	listing := history.Listing{Root: filepath.Join(agent, "sessions"), Installed: kit.Installed(agent)}
	folders := kit.ConfiguredFolders(s.home, scope, s.home.Var("PI_CODING_AGENT_SESSION_DIR"))
	if listing.Installed {
		setting := kit.Setting(filepath.Join(agent, "settings.json"), "sessionDir")
		folders = append(folders, kit.ConfiguredFolders(s.home, scope, setting)...)
		folders = append(folders, listing.Root)
	}
	for _, folder := range folders {
		findUnder(ctx, folder, scope, &listing)
	}
	listing.Installed = listing.Installed || len(listing.Sessions) > 0
	listing.Sessions = kit.NewestCopies(listing.Sessions)
	return listing
}

// findUnder looks in a folder of sessions, and in its project folders, which are named like --srv-app--.
func findUnder(ctx context.Context, root string, scope history.Scope, listing *history.Listing) {
	walker := kit.Walker{Root: root, Listing: listing}
	files, projects := walker.List(ctx, root)
	for _, project := range projects {
		if strings.HasPrefix(filepath.Base(project), "--") {
			logs, _ := walker.List(ctx, project)
			files = append(files, logs...)
		}
	}
	// A file's name ends with its id, which may itself hold any separator.
	files = slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(filepath.Base(file), scope.IDPrefix) })
	kit.AddFindings(listing, kit.InspectAll(ctx, files, func(file string) kit.Finding {
		return inspect(ctx, file, scope)
	})...)
}

func inspect(ctx context.Context, file string, scope history.Scope) kit.Finding {
	header, problems := readHeader(ctx, file)
	switch {
	case header.id == "":
		return kit.Finding{Problems: problems}
	case scope.AdmitsID(header.id) && scope.AdmitsDir(header.dir):
		return kit.Finding{Session: newSession(file, header)}
	}
	return kit.Finding{}
}

func newSession(file string, header header) history.Session {
	return history.Session{
		Client:   client,
		ID:       header.id,
		Path:     file,
		Dir:      header.dir,
		Modified: kit.LastTime(file),
		Resume:   "pi --session " + header.id,
	}
}

// header is the record that opens a session file.
type header struct {
	id      string
	dir     string
	started time.Time
	parent  string // the id of the session that it was made from
}

// readHeader returns a header without an id, and says why, if the file is not pi's.
func readHeader(ctx context.Context, file string) (found header, problems []string) {
	const lines = 2 // some forks of pi put a title first
	isEmpty := true
	problems = kit.ScanStart(ctx, file, lines, func(record jsonl.Value) bool {
		isEmpty = false
		found = headerOf(record)
		return found.id != ""
	})
	if found.id == "" && !isEmpty {
		problems = append(problems, file+": it does not begin with a session header")
	}
	return found, problems
}

func headerOf(record jsonl.Value) header {
	id := record.Get("id").Text()
	if !record.Get("type").Is("session") || !record.Get("timestamp").IsString() || !history.ValidID(id) {
		return header{}
	}
	return header{
		id:      id,
		dir:     record.Get("cwd").Text(),
		started: record.Get("timestamp").Time(),
		parent:  idIn(cmp.Or(record.Get("parentSession").Text(), record.Get("branchedFrom").Text())),
	}
}

// idIn takes the id from a path such as /x/2025-03-01T08-00-00-000Z_1a1a.jsonl. A bare id stays as it is.
func idIn(location string) string {
	name, isFile := strings.CutSuffix(path.Base(history.CleanPath(location)), ".jsonl")
	if !isFile {
		return location
	}
	if _, id, hasTime := strings.Cut(name, "Z_"); hasTime {
		return id
	}
	return name
}
