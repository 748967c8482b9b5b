package notes

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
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
	unlock, err := files.Lock(context.Background(), d.root)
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
	note := frame(markdown)
	file, err := files.OpenEditable(d.root, d.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return files.NewText(note), nil
	}
	if err != nil {
		return nil, err
	}
	edit, err := replaceNote(strings.Split(file.Text(), "\n"), note)
	if err != nil {
		return nil, err
	}
	file.Apply(edit)
	return file, nil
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
