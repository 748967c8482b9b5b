package search

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/redact"
)

// So many bytes before and after a suspect are searched for what gives it away.
const (
	lookBack  = 1536
	lookAhead = 1024
)

// sift judges each place where a thread's files hold a suspect, which is many times faster than reading
// it again. It reports false if some of the thread's text may not be in these files, or not as it is.
func (l *learner) sift(ctx context.Context, suspects *redact.Suspects) bool {
	if slices.ContainsFunc(l.chain, func(link Link) bool { return !slices.Contains(l.logs, link.Path) }) {
		return false
	}
	paths := slices.Clone(l.logs)
	for _, log := range l.logs {
		start := make([]byte, 2)
		if n, _ := files.ReadStart(log, start); n > 0 && string(start) != `{"` {
			return false // compressed, or in another encoding
		}
		paths = append(paths, filesBeside(log)...)
	}
	slices.Sort(paths)
	wereRead := testEach(stretchesOf(slices.Compact(paths)), func(part stretch) bool {
		isJSON := slices.Contains(l.logs, part.path) || strings.Contains(filepath.Ext(part.path), ".json")
		return part.read(ctx, lookBack+lookAhead, func(chunk []byte) bool {
			l.siftChunk(chunk, isJSON, suspects)
			return true
		}) == nil
	})
	return !slices.Contains(wereRead, false)
}

// stretchesOf divides long files, so that several cores can share one.
func stretchesOf(paths []string) (parts []stretch) {
	const longest = 8 << 20
	for _, path := range paths {
		rest := wholeFile(path)
		for info, err := os.Stat(path); err == nil && rest.from+longest < info.Size(); rest.from += longest {
			parts = append(parts, stretch{path, rest.from, rest.from + longest})
		}
		parts = append(parts, rest)
	}
	return parts
}

func (l *learner) siftChunk(chunk []byte, isJSON bool, suspects *redact.Suspects) {
	judged := 0
	for at := range suspects.Places(chunk) {
		if at < judged {
			continue
		}
		start, end := max(at-lookBack, 0), min(at+lookAhead, len(chunk))
		text := ""
		if isJSON {
			// The names of a log's own fields, such as "signature", say nothing of the thread's secrets.
			text, end = jsonl.StringAround(chunk, start, at, end)
		} else {
			text = string(chunk[start:end])
		}
		l.secrets.Learn(text)
		judged = min(end, at+lookAhead/2)
	}
}
