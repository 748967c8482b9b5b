package claudecode

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// maxEarlierFiles bounds how far a conversation is followed back; what lies before is not read.
const maxEarlierFiles = 16

// transcripts lists the thread's transcripts in the order to read them. A compaction
// or an approved plan can carry a conversation into a new file with a new id;
// the earlier files come first, and are named as bases.
func (r *reader) transcripts(ctx context.Context) []string {
	var earlier []string
	own := []string{r.Session.Path}
	for _, part := range r.Session.Parts {
		if filepath.Base(part) == filepath.Base(r.Session.Path) {
			own = append(own, part)
		} else {
			earlier = append(earlier, part)
		}
	}
	paths := slices.Concat(earlier, own)
	for i := 0; i < maxEarlierFiles && !r.ReadsTail(); i++ {
		before := r.fileBefore(ctx, paths[0])
		if before == "" || slices.Contains(paths, before) {
			break
		}
		paths = slices.Insert(paths, 0, before)
	}
	for _, path := range paths[:len(paths)-len(own)] {
		r.Base(kit.Stem(path))
	}
	return paths
}

// fileBefore returns the transcript beside path whose conversation it goes on from, or "".
// A file that went on by itself afterwards was forked, and is not read.
func (r *reader) fileBefore(ctx context.Context, path string) string {
	first := kit.Look(ctx, path, openingOf)
	if first.session != kit.Stem(path) && first.session != r.Session.ID && history.ValidID(first.session) {
		return r.copiedFrom(ctx, path, first)
	}
	if first.follows == "" {
		return ""
	}
	others := transcriptsAmong(kit.Glob(filepath.Dir(path), "*.jsonl"))
	ends := kit.InspectAll(ctx, others, func(other string) bool { return other != path && endsWith(ctx, other, first.follows) })
	if at := slices.Index(ends, true); at >= 0 {
		return others[at]
	}
	return ""
}

// copiedFrom is fileBefore for a file that opens with records of another session.
func (r *reader) copiedFrom(ctx context.Context, path string, first opening) string {
	session := first.session
	r.Base(session)
	before := filepath.Join(filepath.Dir(path), session+".jsonl")
	if info, err := os.Lstat(before); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	joint := "" // the last record of the other session's
	_, _ = jsonl.ScanFile(ctx, path, func(record jsonl.Record) bool {
		if !isConversation(record.Value) {
			return true
		}
		isCopy := record.Get("sessionId").Is(session)
		if isCopy {
			joint = record.Get("uuid").Text()
		}
		return isCopy
	})
	if endsWith(ctx, before, joint, first.follows) {
		return before
	}
	return ""
}

// endsWith reports whether one of the records is in a transcript, with no reply of the agent's after it.
func endsWith(ctx context.Context, path string, uuids ...string) bool {
	isSought := func(record jsonl.Value) bool { return slices.ContainsFunc(uuids, record.Get("uuid").Is) }
	settles := func(record jsonl.Value) bool {
		return isSought(record) || record.Get("type").Is("assistant") && !record.Get("message", "model").Is("<synthetic>")
	}
	return kit.Look(ctx, path, func(file *kit.File) bool { return isSought(file.Last("", 8<<20, settles)) })
}
