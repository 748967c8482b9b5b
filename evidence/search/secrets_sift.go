package search

import (
	"bytes"
	"context"
	"io/fs"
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
		paths = append(paths, filesIn(strings.TrimSuffix(log, logSuffix))...) // long outputs are kept there
	}
	slices.Sort(paths)
	return !slices.ContainsFunc(slices.Compact(paths), func(path string) bool { return !l.siftFile(ctx, path, suspects) })
}

func filesIn(folder string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder, path))
		}
		return nil
	})
	return paths
}

func (l *learner) siftFile(ctx context.Context, path string, suspects *redact.Suspects) bool {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	buffer, _ := spareChunks.Get().(*[chunkBytes]byte)
	defer spareChunks.Put(buffer)
	isLog := slices.Contains(l.logs, path)
	for offset := int64(0); offset < info.Size() && ctx.Err() == nil; offset += chunkBytes - lookBack - lookAhead {
		n, _ := file.ReadAt(buffer[:], offset)
		if isLog && offset == 0 && !bytes.HasPrefix(buffer[:n], []byte(`{"`)) {
			return false // compressed, or in another encoding
		}
		l.siftChunk(buffer[:n], isLog || strings.Contains(filepath.Ext(path), ".json"), suspects)
	}
	return true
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
			text, end = stringAround(chunk, start, at, end)
		} else {
			text = string(chunk[start:end])
		}
		l.secrets.Learn(text)
		judged = min(end, at+lookAhead/2)
	}
}

// stringAround decodes as much of the JSON string around an offset as lies between two others, and returns where that ends.
func stringAround(data []byte, floor, at, limit int) (text string, end int) {
	start := at
	for {
		start = floor + bytes.LastIndexByte(data[floor:start], '"')
		if start < floor || !isEscaped(data, start) {
			break
		}
	}
	for end = at; end < limit && (data[end] != '"' || isEscaped(data, end)); {
		end++
	}
	content := bytes.TrimRight(data[start+1:end], `\`)
	if start < floor { // the cut may have fallen inside an escape
		content = bytes.TrimLeft(content, `\"`)
	}
	if bytes.IndexByte(content, '\\') < 0 {
		return string(content), end
	}
	decoded, _ := jsonl.Parse(slices.Concat([]byte(`"`), content, []byte(`"`)))
	return decoded.Text(), end
}

func isEscaped(data []byte, at int) bool { return (at-len(bytes.TrimRight(data[:at], `\`)))%2 == 1 }
