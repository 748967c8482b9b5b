package codex

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

// rollout is one file, as its name describes it.
type rollout struct {
	path, name string
	thread     string
	own        string // the last id in the name; after a rewind it differs from thread
}

func parseName(dir, file string) (rollout, bool) {
	const prefix = "rollout-2006-01-02T15-04-05-"
	name, ok := strings.CutSuffix(strings.TrimSuffix(file, ".zst"), ".jsonl")
	if !ok || !strings.HasPrefix(name, "rollout-") || len(name) <= len(prefix) {
		return rollout{}, false
	}
	ids := name[len(prefix):]
	thread, _, _ := strings.Cut(ids, "_")
	own := ids[strings.LastIndex(ids, "_")+1:]
	return rollout{path: dir + string(filepath.Separator) + file, name: name, thread: thread, own: own}, history.ValidID(thread)
}

// rollouts lists every rollout, oldest name first. A plain file hides its compressed twin.
func (s source) rollouts(listing *history.Listing) []rollout {
	var found []rollout
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		for _, entry := range listing.ReadDir(dir) {
			if entry.IsDir() && depth > 0 {
				walk(filepath.Join(dir, entry.Name()), depth-1)
			} else if file, ok := parseName(dir, entry.Name()); ok && entry.Type()&fs.ModeSymlink == 0 {
				found = append(found, file)
			}
		}
	}
	walk(filepath.Join(s.root, "sessions"), 3)
	walk(filepath.Join(s.root, "archived_sessions"), 0)
	slices.SortStableFunc(found, func(a, b rollout) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(found, func(a, b rollout) bool { return a.name == b.name })
}
