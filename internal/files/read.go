package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 4 << 20

// ErrNotText is returned for a file in an encoding that nothing in it names, or that is no text at all.
var ErrNotText = errors.New("not UTF-8 text")

// File is a text file as valid UTF-8 with LF line ends and no BOM.
type File struct {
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
	return File{Text: withLF(text), Modified: info.ModTime()}, nil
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
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return "", fmt.Errorf("%w at line %d; save it as UTF-8", ErrNotText, number)
		}
	}
	return string(decoded), nil
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
