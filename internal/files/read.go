package files

import (
	"bytes"
	"io"
	"io/fs"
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
	Guessed  bool // the encoding is unknown, so text outside ASCII may read wrongly
}

// Read loads a text file under root; path is absolute or relative to root.
func Read(root, path string) (File, error) {
	data, info, err := readBytes(root, path)
	if err != nil {
		return File{}, err
	}
	return File{Text: decode(data), Modified: info.ModTime(), Guessed: isGuess(data)}, nil
}

func readBytes(root, path string) ([]byte, fs.FileInfo, error) {
	file, info, err := Open(root, path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if info.Size() > maxSize {
		return nil, nil, ErrTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSize))
	return data, info, err
}

func decode(data []byte) string {
	text := strings.TrimPrefix(toUTF8(detect(data), data), "\uFEFF")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func toUTF8(codec encoding.Encoding, data []byte) string {
	if codec != unicode.UTF8 {
		if decoded, err := codec.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	return strings.ToValidUTF8(string(data), "\uFFFD")
}

// detect returns an encoding that treats a BOM as any other character.
func detect(data []byte) encoding.Encoding {
	if order, ok := utf16Order(data); ok {
		return unicode.UTF16(order, unicode.IgnoreBOM)
	}
	if mostlyUTF8(data) {
		return unicode.UTF8
	}
	return charmap.Windows1252
}

// utf16Order knows UTF-16 by its BOM, or by the zero bytes in its first two characters.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return unicode.BigEndian, true
	case len(data) < 4:
		return order, false
	case data[0] == 0:
		return unicode.BigEndian, data[1] != 0 && data[2] == 0
	}
	return unicode.LittleEndian, data[1] == 0 && data[3] == 0
}

func isGuess(data []byte) bool {
	_, wide := utf16Order(data)
	return !wide && !utf8.Valid(data)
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
