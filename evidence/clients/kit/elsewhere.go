package kit

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/history"
)

// launchedElsewhere lists the files that a search left out of scope, the latest first.
func (l *Logs) launchedElsewhere(search *Search, looks []look) []dated {
	others := slices.Concat(InspectAll(search.ctx, search.Elsewhere, l.transcriptsIn)...)
	for i := range looks {
		if other := looks[i].elsewhere; other.path != "" {
			others = append(others, other)
		}
	}
	return latestFirst(others)
}

// transcriptsIn dates a folder's files as it lists them, which spares the system a walk along each path.
func (l *Logs) transcriptsIn(path string) (found []dated) {
	folder, err := os.Open(path + string(filepath.Separator)) // without the separator, a FIFO would block
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.Readdir(0)
	for _, entry := range entries {
		isSubagent, _ := filepath.Match(l.Siblings, entry.Name())
		if entry.Mode().IsRegular() && filepath.Ext(entry.Name()) == ".jsonl" && !isSubagent {
			found = append(found, dated{path: path + string(filepath.Separator) + entry.Name(), at: entry.ModTime()})
		}
	}
	return found
}

// resumedHere looks at the end of the latest sessions that were launched out of scope.
// To do that for all would cost more than the rest of the search.
func (l *Logs) resumedHere(search *Search, others []dated) []look {
	const most = 16
	return InspectAll(search.ctx, others[:min(len(others), most)], func(other dated) look {
		found := l.inspect(&File{Path: other.path, Scope: search.Scope, Listed: true, Elsewhere: true, ctx: search.ctx})
		found.problems = nil // they are another project's
		return found
	})
}

// among implements history.Listing.Others. earlier is what the search saw, of which only the subagents are used.
func (l *Logs) among(ctx context.Context, others []dated, since time.Time, wanted func(dir string) bool, earlier []look) []history.Session {
	open := func(other dated) look { return l.inspect(&File{Path: other.path, Listed: true, ctx: ctx}) }
	dirs := map[string]string{} // files that were left out unopened lie in one folder for each launch folder
	var chosen []dated
	for _, other := range others {
		if other.at.Before(since) {
			break
		}
		if folder := filepath.Dir(other.path); other.dir == "" {
			if dirs[folder] == "" {
				dirs[folder] = cmp.Or(open(other).Header, &Header{}).Dir
			}
			other.dir = dirs[folder]
		}
		if wanted(other.dir) {
			chosen = append(chosen, other)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	subagents := slices.DeleteFunc(slices.Clone(earlier), func(found look) bool { return found.Header == nil || found.Parent == "" })
	return l.sessionsOf(&Search{ctx: ctx}, append(subagents, InspectAll(ctx, chosen, open)...))
}
