package notes

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// Destination is a checked place for a recovery note.
type Destination struct {
	Path      string // relative to the root, with forward slashes
	SeenByGit bool
	root      string
}

// Check accepts a path inside the workspace that no agent takes orders from,
// and that is free or holds an earlier note which can be replaced without loss.
func Check(ctx context.Context, env host.Env, ws host.Workspace, path string) (Destination, error) {
	path = filepath.Clean(files.Absolute(ws.Root, path))
	resolved := resolveLinks(path)
	d := Destination{Path: ws.Rel(path), root: ws.Root}
	switch {
	case !inWorkingTree(ws.Root, path) || !inWorkingTree(ws.Root, resolved):
		return d, errors.New("must lie inside the workspace and outside .git")
	case !strings.HasSuffix(strings.ToLower(path), ".md"):
		return d, errors.New("must end in .md, such as RECOVER.md")
	case isForAgents(env, ws, path, resolved):
		return d, errors.New("agents take files there for instructions; choose another path, such as RECOVER.md")
	}
	if _, err := d.edited(""); err != nil {
		return d, errors.New(files.Reason(err))
	}
	if repo := git.Open(env, ws); repo != nil {
		d.SeenByGit = len(repo.Ignored(ctx, ws.Rel(resolved))) == 0
	}
	return d, nil
}

// Write stores a note's Markdown atomically. It keeps whatever a user wrote
// into the file, or fails, also if that was written after Check.
func (d Destination) Write(markdown string) error {
	unlock, err := files.Lock(d.root)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := d.edited(markdown)
	if err == nil {
		err = file.Save(d.root, d.Path)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %s", d.Path, files.Reason(err))
	}
	return nil
}

// edited returns the file as it would be with markdown for its note.
func (d Destination) edited(markdown string) (*files.Editable, error) {
	file, err := files.OpenEditable(d.root, d.Path)
	if errors.Is(err, fs.ErrNotExist) {
		file = files.NewText()
		file.Insert(0, frame(markdown)...)
		return file, nil
	}
	if err != nil {
		return nil, err
	}
	return file, replaceNote(file, frame(markdown))
}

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
	markdown = strings.ReplaceAll(markdown, closingPrefix, `<\`+closingPrefix[1:]) // so that no quote ends the note
	body := strings.Split(strings.TrimRight(markdown, "\n"), "\n")
	return slices.Concat([]string{opening}, body, []string{"", closingLine(body)})
}

// closingLine's checksum passes over blank lines and trailing spaces, which editors change unasked.
func closingLine(body []string) string {
	sum := sha256.New()
	for _, line := range body {
		if line = strings.TrimRight(line, " \t"); line != "" {
			sum.Write([]byte(line + "\n"))
		}
	}
	return fmt.Sprintf("%s%x; text below this line is kept -->", closingPrefix, sum.Sum(nil)[:6])
}

// replaceNote puts note in place of the one in file, and loses nothing that a user wrote.
func replaceNote(file *files.Editable, note []string) error {
	lines := strings.Split(file.Apply(), "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, openingPrefix) })
	if start < 0 {
		return errors.New("a file that is not a recovery note is already there")
	}
	file.Insert(start, note...)
	old := lines[start:]
	end := slices.IndexFunc(old, func(line string) bool { return strings.HasPrefix(line, closingPrefix) })
	switch version := strings.TrimSpace(old[0]); {
	case version == formatOne:
		// Nothing shows whether such a note was changed, so all of it stays.
		file.Insert(start, "", earlierHeading, "", earlierReason, "")
	case version == opening && end > 0 && strings.TrimSpace(old[end]) == closingLine(old[1:end]):
		for at := range end + 1 {
			file.Replace(start + at)
		}
	default:
		return errors.New("the note there was edited, or written by a later version, and saving would lose that; choose another path, or ask the user to remove it")
	}
	return nil
}
