package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrReadOnly is returned for a file that its owner has protected from writing.
var ErrReadOnly = errors.New("it is read-only")

// Editable is a user's text file, open for changes by line. A line that no
// edit touches keeps its bytes, whatever the encoding and the line ends.
type Editable struct {
	codec encoding.Encoding
	mode  fs.FileMode
	lines []line // the last has no end, and is empty if the file ends with a line break
}

type line struct {
	text string
	end  string // "" for a line that is to end like its neighbour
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
	data, info, err := ReadBytes(root, path)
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

// marked are the encodings that a byte order mark names. Each writes its mark again.
var marked = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// NewEditable starts from a file's bytes. It refuses any that it could not write back as they are.
func NewEditable(data []byte) (*Editable, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	file := &Editable{codec: unicode.UTF8, mode: newFileMode, lines: splitLines(text)}
	for mark, codec := range marked {
		if bytes.HasPrefix(data, []byte(mark)) {
			file.codec = codec
		}
	}
	if !bytes.Equal(file.Bytes(), data) {
		return nil, fmt.Errorf("%w, and its UTF-16 is damaged", ErrNotText)
	}
	return file, nil
}

func splitLines(text string) []line {
	var lines []line
	for {
		at := strings.IndexAny(text, "\r\n")
		if at < 0 {
			return append(lines, line{text: text})
		}
		end := text[at : at+1]
		if strings.HasPrefix(text[at:], "\r\n") {
			end = "\r\n"
		}
		lines = append(lines, line{text[:at], end})
		text = text[at+len(end):]
	}
}

// Text returns the content as Read would.
func (e *Editable) Text() string {
	texts := make([]string, len(e.lines))
	for i, line := range e.lines {
		texts[i] = line.text
	}
	return strings.Join(texts, "\n")
}

// Apply makes some edits. They are in order, do not overlap, and
// count lines as they were before the call.
func (e *Editable) Apply(edits ...Edit) {
	var lines []line
	done := 0
	for _, edit := range edits {
		lines = append(lines, e.lines[done:edit.From]...)
		for i, text := range edit.Lines {
			added := line{text: text}
			if edit.From+i < edit.To {
				added.end = e.lines[edit.From+i].end
			}
			lines = append(lines, added)
		}
		done = edit.To
	}
	e.lines = append(lines, e.lines[done:]...)
}

// Bytes returns the file as it would be written.
func (e *Editable) Bytes() []byte {
	var text []byte
	end := cmp.Or(e.firstLineEnd(), "\n")
	for i, line := range e.lines {
		text = append(text, line.text...)
		end = cmp.Or(line.end, end)
		if i < len(e.lines)-1 {
			text = append(text, end...)
		}
	}
	data, _ := e.codec.NewEncoder().Bytes(text) // Unicode holds any text
	return data
}

func (e *Editable) firstLineEnd() string {
	for _, line := range e.lines {
		if line.end != "" {
			return line.end
		}
	}
	return ""
}

// Save is Write for the edited content. A copy at a new path is no more readable than the original.
func (e *Editable) Save(root, path string) error {
	data := e.Bytes()
	if len(data) > MaxSize {
		return ErrTooLarge
	}
	return write(root, path, data, ReplaceOptions{NewMode: e.mode})
}
