package codex

import (
	"context"
	"path/filepath"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// Find opens every rollout, since no folder or name tells its project.
func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: filepath.Join(s.root, "sessions"), Installed: kit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	files := withChildrenOf(s.rollouts(&listing), scope)
	sightings := kit.InspectAll(ctx, files, func(file rollout) sighting { return inspect(ctx, file.path, scope) })
	places := map[string]int{}
	for i, found := range sightings {
		if !scope.AdmitsID(files[i].thread) {
			continue
		}
		listing.Problems = append(listing.Problems, found.problems...)
		if found.meta == nil || found.isChild {
			continue
		}
		session := newSession(files[i].thread, files[i].path, found.dir)
		session.Modified = found.modified
		session.Unattended = found.unattended
		if at, wasRewound := places[session.ID]; wasRewound {
			listing.Sessions[at] = session
		} else {
			places[session.ID] = len(listing.Sessions)
			listing.Sessions = append(listing.Sessions, session)
		}
	}
	for _, found := range sightings { // a child can work on after its parent's last record
		if found.meta == nil || !found.isChild {
			continue
		}
		if at, isListed := places[found.topThread]; isListed {
			listing.Sessions[at].Modified = kit.Later(listing.Sessions[at].Modified, found.modified)
		}
	}
	if len(files) == 0 && scope.IDPrefix != "" {
		listing.Sessions = promptLog.Sessions(ctx, filepath.Join(s.root, "history.jsonl"), scope)
	}
	return listing
}

// withChildrenOf keeps the rollouts whose id is in scope, and those begun next, among which are their children.
func withChildrenOf(files []rollout, scope history.Scope) []rollout {
	const reach = 32
	kept := files[:0]
	left := 0
	for _, file := range files {
		if scope.AdmitsID(file.thread) {
			left = 1 + reach
		}
		if left > 0 {
			kept = append(kept, file)
			left--
		}
	}
	return kept
}

// sighting is what the start and the end of a rollout show. meta is nil unless it is in scope.
type sighting struct {
	*meta
	modified time.Time
	problems []string
}

func inspect(ctx context.Context, path string, scope history.Scope) sighting {
	edges, err := jsonl.OpenEdges(path, 1024)
	if err != nil {
		return sighting{problems: []string{kit.Problem(path, err)}}
	}
	defer edges.Close()
	start := edges.Start()
	if dir := jsonl.Peek(start, "cwd"); dir != "" && !scope.AdmitsDir(dir) {
		return sighting{}
	}
	found, isEnough := peekMeta(start)
	var problems []string
	if !isEnough {
		found, problems = readMeta(ctx, path)
	}
	switch {
	case found.dir == "" && len(start) > 0 && len(problems) == 0:
		return sighting{problems: []string{path + ": no session record at its start"}}
	case found.dir == "":
		return sighting{problems: problems}
	case !scope.AdmitsDir(found.dir):
		return sighting{}
	}
	return sighting{meta: new(found), modified: lastActivity(edges)}
}

// lastActivity passes over changes of settings. It falls back on the
// file's time, which a copy resets and which Windows leaves standing while the file is open.
func lastActivity(edges *jsonl.Edges) time.Time {
	for record := range edges.Backward() {
		payload := record.Get("payload")
		if !payload.Exists() { // release 0.29 dates no record
			break
		}
		isSetting := payload.Get("type").Is("thread_settings_applied") || payload.Get("type").Is("thread_name_updated")
		if at := record.Get("timestamp").Time(); !at.IsZero() && !isSetting {
			return at
		}
	}
	return edges.FileTime()
}
