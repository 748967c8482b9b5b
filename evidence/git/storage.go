package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// largePackIndex is the size from which starting git is cheaper than go-git, which loads pack indexes whole.
const largePackIndex = 1 << 20

var errUnsupported = errors.New("go-git cannot read this repository's format")

// sharedStorage keeps go-git's pack indexes and object cache from one question to the next.
type sharedStorage struct {
	mu      sync.Mutex // go-git's storage is not safe for concurrent use
	storage *filesystem.Storage
}

func (r *Repo) newStorage() *filesystem.Storage {
	files := dotgit.NewRepositoryFilesystem(osfs.New(r.gitDir), osfs.New(r.commonDir))
	return filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(4*cache.MiByte), filesystem.Options{AlternatesFS: osfs.New("/")})
}

// withinLimit runs read, and abandons it at the time limit: go-git would block for good on a FIFO.
func withinLimit[T any](ctx context.Context, r *Repo, read func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	var none T
	ctx, stop := r.limit.start(ctx)
	defer stop()
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	done := make(chan answer, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- answer{err: errUnsupported}
			}
		}()
		value, err := read()
		done <- answer{value, err}
	}()
	select {
	case got := <-done:
		return got.value, got.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// withGoGit is withinLimit for a read that needs go-git to understand the repository.
func withGoGit[T any](ctx context.Context, r *Repo, read func() (T, error)) (T, error) {
	// go-git would silently truncate these ids, or find no refs.
	if r.extension("objectformat") == "sha256" || r.usesReftable() {
		var none T
		return none, errUnsupported
	}
	return withinLimit(ctx, r, read)
}

func (r *Repo) usesReftable() bool { return r.extension("refstorage") == "reftable" }

// readObjects answers a question about objects with go-git, and with the git
// program where go-git fails or would be slower.
func readObjects[T any](ctx context.Context, r *Repo, fromStorage func(*filesystem.Storage) (T, error), fromGit func() (T, error)) (T, error) {
	if r.hasLargePacks() {
		if value, err := fromGit(); err == nil || gaveUp(err) {
			return value, err
		}
	}
	value, err := withGoGit(ctx, r, func() (T, error) {
		r.objects.mu.Lock()
		defer r.objects.mu.Unlock()
		if r.objects.storage == nil {
			r.objects.storage = r.newStorage()
		}
		return fromStorage(r.objects.storage)
	})
	if err == nil || gaveUp(err) {
		return value, err
	}
	return fromGit()
}

func (r *Repo) hasLargePacks() bool {
	entries, _ := os.ReadDir(filepath.Join(r.commonDir, "objects", "pack"))
	var size int64
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".idx" {
			continue
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size > largePackIndex
}
