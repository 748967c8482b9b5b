package liveness

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// unsettledFor is how lately a file must have been written to be watched for another write.
	unsettledFor = 1200 * time.Millisecond
	pollEvery    = 50 * time.Millisecond
	// maxWalked is how many entries of folders one look takes in. The dirty paths themselves are not counted.
	maxWalked = 10_000
)

// scanner finds recent writes in and around the dirty paths.
type scanner struct {
	root    string
	files   []string
	held    []string        // files that count whatever their kind, since a stranger holds them open
	trees   []string        // untracked folders, walked whole
	parents map[string]bool // where a new file would not be among the dirty paths
	since   time.Time       // a write after this is recent
	cut     bool            // the folders hold more than maxWalked entries, of which the deepest were not looked at
}

func newScanner(root string, dirty, held []string) *scanner {
	s := &scanner{root: root, files: slices.Clone(held), held: held, parents: map[string]bool{".": true}, since: time.Now().Add(-unsettledFor)}
	for _, entry := range dirty {
		rel := path.Clean(entry)
		if inStateFolder(rel) {
			continue
		}
		if strings.HasSuffix(entry, "/") {
			s.trees = append(s.trees, rel)
		} else {
			s.files = append(s.files, rel)
		}
		s.parents[path.Dir(rel)] = true
	}
	return s
}

// changing returns a file that a stranger keeps writing, or "". It takes two writes to count, which may be to
// different files, and it waits for the second only if it finds a first. Logs, databases and tools' state do
// not count, nor do the writes that explained accepts, which is asked only about those of a moment ago.
func (s *scanner) changing(ctx context.Context, explained func(rel string, modified time.Time) bool) string {
	newestUnexplained := func(writes map[string]time.Time) string {
		for _, rel := range slices.SortedFunc(maps.Keys(writes), func(a, b string) int { return cmp.Or(writes[b].Compare(writes[a]), cmp.Compare(a, b)) }) {
			if !explained(rel, writes[rel]) {
				return rel
			}
		}
		return ""
	}
	seen := s.recentWrites(ctx)
	first := newestUnexplained(seen)
	if first == "" {
		return ""
	}
	firstAt := seen[first]
	deadline := time.Now().Add(unsettledFor + min(time.Until(firstAt), 0))
	for time.Now().Before(deadline) && ctx.Err() == nil {
		time.Sleep(pollEvery)
		writes := s.recentWrites(ctx)
		maps.DeleteFunc(writes, func(rel string, at time.Time) bool { return at.Equal(seen[rel]) || !at.After(firstAt) })
		maps.Copy(seen, writes)
		if second := newestUnexplained(writes); second != "" {
			return second
		}
	}
	return ""
}

// folder is one that waits to be listed.
type folder struct {
	rel   string
	whole bool // enter all its subfolders, not only those that have just gained or lost an entry
}

// recentWrites returns the modification times of the recently written files that could be somebody's work.
func (s *scanner) recentWrites(ctx context.Context) map[string]time.Time {
	writes := map[string]time.Time{}
	var queue []folder
	queued := map[string]bool{}
	enqueue := func(next folder) {
		if !queued[next.rel] && !inStateFolder(next.rel) {
			queued[next.rel] = true
			queue = append(queue, next)
		}
	}
	for _, rel := range s.trees {
		enqueue(folder{rel, true})
	}
	for _, rel := range s.files {
		if info, err := os.Lstat(s.absolute(rel)); err == nil && s.isRecentWork(rel, info) {
			writes[rel] = info.ModTime()
			enqueue(folder{rel: path.Dir(rel)}) // whoever wrote it may go on to its neighbours
		}
	}
	for rel := range s.parents {
		if info, err := os.Lstat(s.absolute(rel)); err == nil && s.isRecent(info) {
			enqueue(folder{rel: rel})
		}
	}
	// Breadth first, so that one huge tree does not hide the top of the others.
	left := maxWalked
	for i := 0; i < len(queue) && ctx.Err() == nil; i++ {
		entries := s.list(queue[i].rel, left)
		left -= len(entries)
		for _, info := range entries {
			rel := path.Join(queue[i].rel, info.Name())
			if info.IsDir() && (queue[i].whole || s.isRecent(info)) {
				enqueue(folder{rel, queue[i].whole})
			} else if s.isRecentWork(rel, info) {
				writes[rel] = info.ModTime()
			}
		}
	}
	return writes
}

// list returns up to most entries of a folder, and notes if there were more.
func (s *scanner) list(rel string, most int) []fs.FileInfo {
	if s.cut && most == 0 {
		return nil
	}
	// The trailing dot makes the call fail at once, not block, if the folder has become a FIFO.
	dir, err := os.Open(s.absolute(rel) + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.Readdir(most + 1)
	if len(entries) > most {
		s.cut = true
		return entries[:most]
	}
	return entries
}

func (s *scanner) absolute(rel string) string { return filepath.Join(s.root, filepath.FromSlash(rel)) }

// isRecent is false for a time far in the future, which an archive or a wrong clock left.
func (s *scanner) isRecent(info fs.FileInfo) bool {
	return info.ModTime().After(s.since) && time.Until(info.ModTime()) < unsettledFor
}

func (s *scanner) isRecentWork(rel string, info fs.FileInfo) bool {
	return info.Mode().IsRegular() && s.isRecent(info) && (MayBeWork(rel) || slices.Contains(s.held, rel))
}
