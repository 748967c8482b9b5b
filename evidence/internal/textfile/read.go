package textfile

import (
	"bytes"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const maxSize = 4 << 20

// File is a text file as valid UTF-8 with LF line ends and no BOM.
type File struct {
	Text     string
	Modified time.Time
	LineEnd  string // as the file has it: "\n" or "\r\n"
}

// Read loads a text file under root; path is absolute or relative to root.
func Read(root, path string) (File, error) {
	file, info, err := Open(root, path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	if info.Size() > maxSize {
		return File{}, ErrTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSize))
	if err != nil {
		return File{}, err
	}
	lineEnd := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	return File{Text: decode(data), Modified: info.ModTime(), LineEnd: lineEnd}, nil
}

func decode(data []byte) string {
	if codec := detect(data); codec != nil {
		if decoded, err := codec.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(data), "\uFFFD"), "\uFEFF")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// detect returns nil for UTF-8.
func detect(data []byte) encoding.Encoding {
	wide := len(data) >= 4
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), wide && data[0] != 0 && data[1] == 0 && data[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), wide && data[0] == 0 && data[1] != 0 && data[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case mostlyUTF8(data):
		return nil
	}
	return charmap.Windows1252
}

// mostlyUTF8 keeps one damaged byte from turning a whole UTF-8 file into Windows-1252.
func mostlyUTF8(data []byte) bool {
	if utf8.Valid(data) {
		return true
	}
	balance := 0
	for len(data) > 0 {
		char, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if char == utf8.RuneError {
			balance--
		}
		data = data[size:]
	}
	return balance >= 0
}
