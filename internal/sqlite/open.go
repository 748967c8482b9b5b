// Package sqlite reads another program's SQLite database, live or after a
// crash, without changing or creating any file beside it.
package sqlite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mcp-recover/internal/files"
)

// Why a database gave no reliable answer.
var (
	ErrNeedsRecovery = errors.New("it has an unfinished log and cannot be read in place; open it once in its own client")
	ErrChanged       = errors.New("it changed while it was read; try again")
	ErrCutShort      = errors.New("it is cut short or not a database")
	ErrLocked        = errors.New("another process has locked it; try again")
)

// File is a database and what may be done with it.
type File struct {
	Path    string
	Tables  []string // a query that reads any other table fails
	MayCopy bool     // it holds no credentials, so a private copy may be recovered and read
}

// Read calls use once. After ErrChanged, what use saw may be wrong.
func (f File) Read(ctx context.Context, use func(*DB) error) error {
	// SQLite looks for the side files beside the link's target.
	path, err := files.ResolveExisting(f.Path)
	if err != nil {
		return err
	}
	path, absErr := filepath.Abs(path)
	before, statErr := os.Stat(path)
	sizes, err := sideFiles(path)
	if err := cmp.Or(absErr, statErr, err); err != nil {
		return err
	}
	_, hasLog := sizes["-wal"]
	_, hasIndex := sizes["-shm"]
	switch {
	case hasLog && hasIndex:
		return f.connect(ctx, path, "mode=ro&readonly_shm=1&_pragma=busy_timeout(1000)", use)
	case sizes["-wal"] == 0 && sizes["-journal"] == 0:
		// Any other way of opening a closed WAL database leaves side files behind.
		err = f.connect(ctx, path, "mode=ro&immutable=1", func(db *DB) error {
			// SQLite would fill the last page of a broken copy with zeros.
			if page, err := db.One("PRAGMA page_size"); err != nil || before.Size()%max(page.Int(0), 1) != 0 {
				return cmp.Or(err, ErrCutShort)
			}
			return use(db)
		})
	case f.MayCopy:
		err = f.readCopy(ctx, path, use)
	default:
		return ErrNeedsRecovery
	}
	// Neither way took a lock, so only the file's age can tell that no writer came between.
	if after, statErr := os.Stat(path); statErr != nil || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
		return ErrChanged
	}
	return err
}

// ReadSettled is Read for a use that can start over when a writer interferes.
func (f File) ReadSettled(ctx context.Context, use func(*DB) error) (err error) {
	for range 3 {
		if err = f.Read(ctx, use); !errors.Is(err, ErrChanged) {
			break
		}
	}
	return err
}

// sideFiles returns the sizes of those that a database has, by their suffix.
func sideFiles(path string) (map[string]int64, error) {
	sizes := map[string]int64{}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		switch info, err := os.Lstat(path + suffix); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular():
			return nil, files.ErrNotRegular
		default:
			sizes[suffix] = info.Size()
		}
	}
	return sizes, nil
}

func (f File) readCopy(ctx context.Context, path string, use func(*DB) error) error {
	dir, err := os.MkdirTemp("", "mcp-recover-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	private := filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if err := copyFile(path+suffix, private+suffix); err != nil && (suffix == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return f.connect(ctx, private, "mode=rw", use)
}

func copyFile(from, to string) error {
	const most = 256 << 20
	input, info, err := files.OpenRegular(from)
	if err != nil {
		return err
	}
	defer input.Close()
	if info.Size() > most {
		return ErrNeedsRecovery
	}
	output, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(output, io.LimitReader(input, most))
	return errors.Join(err, output.Close())
}
