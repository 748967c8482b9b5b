package notes

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// A note lies between an opening line, which gives the format's version, and a
// closing line with a checksum. Format 1 has no closing line.
const (
	openingPrefix  = "<!-- mcp-recover note "
	closingPrefix  = "<!-- end of note "
	opening        = openingPrefix + "2 -->"
	formatOne      = openingPrefix + "1 -->"
	earlierHeading = "# Earlier note, superseded by the one above"
	earlierReason  = "It is kept because it may hold your own changes. Delete it when you no longer need it."
)

// frame returns the lines of a note, from its opening line to its closing line.
func frame(markdown string) []string {
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(strings.ToValidUTF8(markdown, "\uFFFD"))
	body := strings.Split(strings.TrimRight(markdown, "\n"), "\n")
	sum := checksum{sha256.New()}
	for _, line := range body {
		sum.add(line)
	}
	return slices.Concat([]string{opening}, body, []string{"", sum.closingLine()})
}

// checksum passes over blank lines and trailing spaces, which editors change unasked.
type checksum struct{ hash hash.Hash }

func (c checksum) add(line string) {
	if text := strings.TrimRight(line, " \t"); text != "" {
		c.hash.Write([]byte(text + "\n"))
	}
}

func (c checksum) closingLine() string {
	return fmt.Sprintf("%s%x; text below this line is kept -->", closingPrefix, c.hash.Sum(nil)[:6])
}

// replaceNote returns the edit that puts note in place of the one in lines, and loses nothing that a user wrote.
func replaceNote(lines, note []string) (files.Edit, error) {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, openingPrefix) })
	if start < 0 {
		return files.Edit{}, errors.New("a file that is not a recovery note is already there")
	}
	switch strings.TrimSpace(lines[start]) {
	case formatOne:
		// Nothing shows whether such a note was changed, so all of it stays.
		return files.Insertion(start, slices.Concat(note, []string{"", earlierHeading, "", earlierReason, ""})...), nil
	case opening:
		sum := checksum{sha256.New()}
		for at := start + 1; at < len(lines); at++ {
			if strings.HasPrefix(lines[at], "<!--") && strings.TrimSpace(lines[at]) == sum.closingLine() {
				return files.Edit{From: start, To: at + 1, Lines: note}, nil
			}
			sum.add(lines[at])
		}
	}
	return files.Edit{}, errors.New("the note there was edited, or written by a later version, and saving would lose that; choose another path, or ask the user to remove it")
}

// withoutSuperseded cuts off an earlier note that was kept below the current one.
func withoutSuperseded(text string) string {
	current, _, _ := strings.Cut(text, "\n"+earlierHeading+"\n")
	return current
}
