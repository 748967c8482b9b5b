package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Editable is a user's text file, open for changes by line. A line that no
// change touches keeps its bytes, whatever the encoding and the line ends.
type Editable struct {
	codec    encoding.Encoding
	mode     fs.FileMode
	firstEnd string // for a line that is added at the top
	lines    []line // the last has no end, and is empty if the file ends with a line break
	inserted map[int][]string
}

type line struct {
	text     string
	end      string // "" for a line that is to end like its neighbour
	replaced bool
}

// NewText starts a new file, in UTF-8.
func NewText() *Editable {
	return &Editable{codec: unicode.UTF8, mode: newFileMode, firstEnd: "\n", lines: []line{{}}, inserted: map[int][]string{}}
}

// OpenEditable reads a file under root that may be written back: a regular file, no link, and not read-only.
func OpenEditable(root, path string) (*Editable, error) {
	data, info, err := ReadBytes(root, path)
	if errors.Is(err, ErrOutside) {
		return nil, err
	}
	if link, linkErr := os.Lstat(Absolute(root, path)); linkErr == nil && !link.Mode().IsRegular() {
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
	if isTooLong(path, len(file.lines)-1) {
		return nil, ErrTooLong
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
	file := NewText()
	file.lines = splitLines(text)
	file.firstEnd = cmp.Or(file.lines[0].end, "\n")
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
		lines = append(lines, line{text: text[:at], end: end})
		text = text[at+len(end):]
	}
}

// Insert puts lines before the line at, below any that were put there earlier.
// Lines count from 0, and keep their numbers until Apply.
func (e *Editable) Insert(at int, lines ...string) { e.inserted[at] = append(e.inserted[at], lines...) }

// Replace is Insert for lines, or nothing, that take the place of the line at.
func (e *Editable) Replace(at int, lines ...string) {
	e.Insert(at, lines...)
	e.lines[at].replaced = true
}

// Apply makes the changes that are waiting, and returns the content as Read would.
func (e *Editable) Apply() string {
	var lines []line
	var texts []string
	for at, old := range append(e.lines, line{replaced: true}) {
		for _, text := range e.inserted[at] {
			lines = append(lines, line{text: text, end: old.end})
		}
		texts = append(texts, e.inserted[at]...)
		if !old.replaced {
			lines = append(lines, old)
			texts = append(texts, old.text)
		}
	}
	e.lines = lines
	clear(e.inserted)
	return strings.Join(texts, "\n")
}

// Bytes returns the file as it would be written.
func (e *Editable) Bytes() []byte {
	e.Apply()
	var text []byte
	end := e.firstEnd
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

// Save is Write for the edited content. A copy at a new path is no more readable than the original.
func (e *Editable) Save(root, path string) error {
	data := e.Bytes()
	if len(data) > MaxSize {
		return ErrTooLarge
	}
	return write(root, path, data, ReplaceOptions{NewMode: e.mode})
}
