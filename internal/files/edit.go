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
// edit touches keeps its bytes, whatever the encoding and the line ends.
type Editable struct {
	codec    encoding.Encoding
	mode     fs.FileMode
	firstEnd string // for a line that is added at the top
	lines    []line // the last has no end, and is empty if the file ends with a line break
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

// NewText starts a new file of these lines, in UTF-8.
func NewText(lines []string) *Editable {
	return &Editable{codec: unicode.UTF8, mode: newFileMode, firstEnd: "\n", lines: splitLines(strings.Join(lines, "\n") + "\n")}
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
