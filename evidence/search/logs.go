package search

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"mcp-recover/internal/files"
)

const (
	logSuffix  = ".jsonl"
	chunkBytes = 128 << 10
)

var spareChunks = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// filesBeside lists where clients keep a session's subagents and long outputs: a folder named like its log.
func filesBeside(log string) (paths []string) {
	folder := strings.TrimSuffix(log, logSuffix)
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder, path))
		}
		return nil
	})
	return paths
}

// stretch is the bytes of a file between two offsets.
type stretch struct {
	path     string
	from, to int64
}

func wholeFile(path string) stretch { return stretch{path, 0, math.MaxInt64} }

// read visits the stretch in chunks until visit returns false. Each runs on into the next by overlap bytes.
func (s stretch) read(ctx context.Context, overlap int64, visit func(chunk []byte) bool) error {
	file, info, err := files.OpenRegular(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer, _ := spareChunks.Get().(*[chunkBytes]byte)
	defer spareChunks.Put(buffer)
	for offset := s.from; offset < min(s.to, info.Size()) && ctx.Err() == nil; offset += chunkBytes - overlap {
		n, _ := file.ReadAt(buffer[:min(info.Size()-offset, chunkBytes)], offset)
		if !visit(buffer[:n]) {
			break
		}
	}
	return nil
}

// testEach applies a test to every item, on all cores.
func testEach[T any](items []T, test func(T) bool) []bool {
	results := make([]bool, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i] = test(item)
			return nil
		})
	}
	_ = group.Wait() // none fails
	return results
}
