// Package files reads and writes users' files: bounded, confined to a
// folder, and tolerant of how editors save them.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Why a file was not used. A missing file is fs.ErrNotExist.
var (
	ErrOutside    = errors.New("leads outside the allowed folder")
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("larger than the 4 MB limit")
	ErrTooLong    = errors.New("longer than the limit of 100,000 lines for Markdown")
	ErrNotText    = errors.New("not UTF-8 text") // in an encoding that nothing in it names, or no text at all
	ErrReadOnly   = errors.New("it is read-only")
)

// Open opens a regular file under root.
func Open(root, path string) (*os.File, fs.FileInfo, error) {
	resolved, err := Confine(root, path)
	if err != nil {
		return nil, nil, err
	}
	return OpenRegular(resolved)
}

// OpenRegular opens a file for reading, unconfined. It never blocks on a FIFO.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = ErrNotRegular
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// ReadStart fills buffer from the start of a file, as far as the file goes.
func ReadStart(path string, buffer []byte) (int, error) {
	file, _, err := OpenRegular(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := file.ReadAt(buffer, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// ReadDir lists a folder by name. Unlike os.ReadDir it resolves nothing outside root.
func ReadDir(root, path string) ([]fs.DirEntry, error) {
	resolved, err := Confine(root, path)
	if err != nil {
		return nil, err
	}
	return os.ReadDir(resolved)
}

// Find returns the existing path under dir that matches the slash-separated
// name, accepting other letter case and stray spaces in each part.
func Find(dir, name string) (string, bool) {
	for part := range strings.SplitSeq(name, "/") {
		if _, err := os.Lstat(filepath.Join(dir, part)); err != nil {
			entries, _ := os.ReadDir(dir)
			at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(strings.TrimSpace(entry.Name()), part) })
			if at < 0 {
				return "", false
			}
			part = entries[at].Name()
		}
		dir = filepath.Join(dir, part)
	}
	return dir, true
}

// Reason words an error from this package for a result, without the path.
func Reason(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "not found"
	}
	if errors.Is(err, fs.ErrPermission) {
		return "permission denied; check its permissions"
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

// MaxSize is the size of the largest file that is read.
const MaxSize = 4 << 20

// File is a text file as valid UTF-8 with LF line ends and no BOM.
type File struct {
	Path     string // as it was asked for
	Text     string
	Modified time.Time
}

// Read loads a text file under root; path is absolute or relative to root.
func Read(root, path string) (File, error) {
	data, info, err := ReadBytes(root, path)
	if err != nil {
		return File{}, err
	}
	text, err := Decode(data)
	if err != nil {
		return File{}, err
	}
	text = withLF(text)
	if isTooLong(path, strings.Count(text, "\n")) {
		return File{}, ErrTooLong
	}
	return File{Path: path, Text: text, Modified: info.ModTime()}, nil
}

// isTooLong bounds what parsing Markdown costs, which goes by its lines: about a kilobyte for each, however short.
func isTooLong(path string, lineEnds int) bool {
	const maxLines = 100_000
	return lineEnds > maxLines && strings.EqualFold(filepath.Ext(strings.TrimSpace(path)), ".md")
}

// ReadBytes is Read for a file of any content, as it is on disk.
func ReadBytes(root, path string) ([]byte, fs.FileInfo, error) {
	file, info, err := Open(root, path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if info.Size() > MaxSize {
		return nil, nil, ErrTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSize))
	return data, info, err
}

// Decode reads UTF-8, or UTF-16 with a byte order mark. Its error is ErrNotText, with the line at fault.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", ErrNotText
	}
	number := 0
	for line := range bytes.Lines(decoded) {
		number++
		if !utf8.Valid(line) {
			return "", fmt.Errorf("%w at line %d; save it as UTF-8", ErrNotText, number)
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return "", fmt.Errorf("%w at line %d, which holds a NUL byte; remove that, or save it as UTF-8", ErrNotText, number)
		}
	}
	return string(decoded), nil
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
