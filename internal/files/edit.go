package files

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Why a file cannot be edited.
var (
	ErrReadOnly = errors.New("it is read-only")
	ErrNotText  = errors.New("it holds bytes that are not text")
	ErrEncoding = errors.New("it is not in UTF-8 or UTF-16, so only ASCII can be written into it; convert it to UTF-8")
)

// Editable is a user's text file, open for changes by line. A line that no
// edit touches keeps its bytes, whatever the encoding and the line ends.
type Editable struct {
	// Guessed means that the encoding is unknown, so text outside ASCII may read wrongly.
	Guessed bool

	codec encoding.Encoding
	mode  fs.FileMode
	bom   []byte
	lines []line // the last has no end, and is empty if the file ends with a line break
}

type line struct {
	text string
	raw  []byte
	end  []byte // nil for a line that is to end like its neighbour
}

// Edit replaces the lines from From up to but not including To, counted from 0.
type Edit struct {
	From, To int
	Lines    []string
}

// Insertion is the edit that puts lines before the line at.
func Insertion(at int, lines ...string) Edit { return Edit{From: at, To: at, Lines: lines} }

// Replacement is the edit that puts lines, or nothing, in place of the line at.
func Replacement(at int, lines ...string) Edit { return Edit{From: at, To: at + 1, Lines: lines} }

// OpenEditable reads a file under root that may be written back: a regular file, no link, and not read-only.
func OpenEditable(root, path string) (*Editable, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	data, info, err := readBytes(root, path)
	if errors.Is(err, ErrOutside) {
		return nil, err
	}
	if link, linkErr := os.Lstat(path); linkErr == nil && !link.Mode().IsRegular() {
		return nil, errors.New("it is a link or not a regular file")
	}
	if err != nil {
		return nil, err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return nil, ErrReadOnly
	}
	file, err := NewEditable(data)
	if err != nil {
		return nil, err
	}
	file.mode = info.Mode().Perm()
	return file, nil
}

// NewEditable starts from a file's bytes.
func NewEditable(data []byte) (*Editable, error) {
	file := &Editable{Guessed: isGuess(data), codec: detect(data), mode: newFileMode}
	if bom := file.encode("\uFEFF"); len(bom) > 0 && bytes.HasPrefix(data, bom) {
		file.bom = bom
		data = data[len(bom):]
	}
	if len(data)%len(file.encode("\n")) != 0 {
		return nil, ErrNotText
	}
	file.lines = file.split(data)
	if strings.ContainsRune(file.Text(), 0) {
		return nil, ErrNotText
	}
	return file, nil
}

// encode returns nil for text that the encoding cannot hold.
func (e *Editable) encode(text string) []byte {
	data, _ := e.codec.NewEncoder().Bytes([]byte(text))
	return data
}

func (e *Editable) split(data []byte) []line {
	ends := [][]byte{e.encode("\r\n"), e.encode("\n"), e.encode("\r")}
	unit := len(ends[1])
	var lines []line
	add := func(raw, end []byte) {
		lines = append(lines, line{text: toUTF8(e.codec, raw), raw: raw, end: end})
	}
	start := 0
	for at := 0; at < len(data); at = max(at+unit, start) {
		for _, end := range ends {
			if bytes.HasPrefix(data[at:], end) {
				add(data[start:at], end)
				start = at + len(end)
				break
			}
		}
	}
	add(data[start:], nil)
	return lines
}

// Text returns the content as Read would.
func (e *Editable) Text() string {
	texts := make([]string, len(e.lines))
	for i, line := range e.lines {
		texts[i] = line.text
	}
	return strings.Join(texts, "\n")
}

// Apply makes all the edits or none. They are in order, do not overlap, and
// count lines as they were before the call.
func (e *Editable) Apply(edits ...Edit) error {
	var lines []line
	done := 0
	for _, edit := range edits {
		lines = append(lines, e.lines[done:edit.From]...)
		for i, text := range edit.Lines {
			if e.Guessed && utf8.RuneCountInString(text) != len(text) {
				return ErrEncoding
			}
			added := line{text: text, raw: e.encode(text)}
			if edit.From+i < edit.To {
				added.end = e.lines[edit.From+i].end
			}
			lines = append(lines, added)
		}
		done = edit.To
	}
	e.lines = append(lines, e.lines[done:]...)
	return nil
}

// Bytes returns the file as it would be written.
func (e *Editable) Bytes() []byte {
	data := bytes.Clone(e.bom)
	end := e.firstLineEnd()
	for i, line := range e.lines {
		data = append(data, line.raw...)
		if line.end != nil {
			end = line.end
		}
		if i < len(e.lines)-1 {
			data = append(data, end...)
		}
	}
	return data
}

func (e *Editable) firstLineEnd() []byte {
	for _, line := range e.lines {
		if line.end != nil {
			return line.end
		}
	}
	return e.encode("\n")
}

// Save is Write for the edited content. A copy at a new path is no more readable than the original.
func (e *Editable) Save(root, path string) error {
	data := e.Bytes()
	if len(data) > maxSize {
		return ErrTooLarge
	}
	return write(root, path, data, ReplaceOptions{NewMode: e.mode})
}
