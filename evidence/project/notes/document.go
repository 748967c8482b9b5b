package notes

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
)

// Why a file of the workspace is not quoted.
var (
	errGitFile    = errors.New("git's own files are not documents")
	errSecretFile = errors.New("may hold credentials, so it is not opened")
	ErrIgnored    = errors.New("git ignores it, so it may be private and is not opened")
)

// workingDocument matches the paths of the plans, handoffs, streams and indexes that results name. People often have git ignore them.
var workingDocument = text.Regexp(`(?i)(?:^|[/_.-])(?:plans?|progress|findings|tasks|todo|handoffs?|handover|recover|context|index|openspec)(?:[/_.-].*)?\.md$|/progress\.json$|ctx/manifest\.yaml$`)

// MayQuote returns the reason why a file in the workspace must not be quoted,
// or nil. The tools may run unasked, so they keep to what a project shares.
// A file that is missing or outside is left for its reader to complain of.
func MayQuote(ctx context.Context, env host.Env, ws host.Workspace, file string) error {
	resolved, err := files.Confine(ws.Root, file)
	if err != nil {
		return nil
	}
	rel, _ := files.Within(files.Resolve(ws.Root), resolved)
	switch {
	case slices.Contains(foldedParts(rel), ".git"):
		return errGitFile
	case redact.IsSecretFile(file) || redact.IsSecretFile(resolved):
		return errSecretFile
	case isWorkingDocument(rel):
		return nil
	}
	if repo := git.Open(env, ws); repo != nil && len(repo.Ignored(ctx, rel)) > 0 {
		return ErrIgnored
	}
	return nil
}

func isWorkingDocument(rel string) bool {
	isInstruction := hasInstructionName(rel) && strings.HasPrefix(fold(path.Ext(rel)), ".md")
	return isInstruction || slices.Contains(clients.Instructions(), path.Base(rel)) || workingDocument().MatchString(rel)
}

// Part is consecutive lines of a file, counted from 1.
type Part struct {
	Text        string
	First, Last int
	Total       int // lines in the file
}

// Selector names a part by Heading or by Lines ("12", "12-40" or "12-"). Empty, it names the whole file.
type Selector struct{ Heading, Lines string }

// ReadPart returns a part of the file at path, which is absolute or relative to
// root and cannot leave it. The file is redacted whole first, since a few lines
// of a private key look like any other text. An error starts with the argument
// at fault: path, heading or lines.
func ReadPart(root, path string, want Selector) (Part, error) {
	file, err := files.Read(root, path)
	if err != nil {
		return Part{}, fmt.Errorf("path: %.200s: %s", path, files.Reason(err))
	}
	redacted := redact.Lines(file.Text)
	lines := strings.Split(strings.TrimSuffix(redacted, "\n"), "\n")
	first := 1
	last := len(lines)
	switch {
	case want.Heading != "" && want.Lines != "":
		err = errors.New("heading: give a heading or lines, not both")
	case want.Heading != "":
		first, last, err = sectionRange(text.Outline(redacted), want.Heading, len(lines))
	case want.Lines != "":
		first, last, err = lineRange(want.Lines, len(lines))
	}
	if err != nil {
		return Part{}, err
	}
	return Part{Text: strings.Join(lines[first-1:last], "\n"), First: first, Last: last, Total: len(lines)}, nil
}

// lineRange reads "12", "12-40" or "12-". An end past the file's is taken for its last line.
func lineRange(text string, total int) (first, last int, err error) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(text, " ", ""), "-")
	first, err = strconv.Atoi(from)
	last = first
	if isRange && to == "" {
		last = max(total, first)
	} else if isRange && err == nil {
		last, err = strconv.Atoi(to)
	}
	if err != nil || first < 1 || last < first {
		return 0, 0, fmt.Errorf("lines: want a range such as 12-40, got %.40q", text)
	}
	if first > total {
		return 0, 0, fmt.Errorf("lines: the file has only %d", total)
	}
	return first, min(last, total), nil
}

// sectionRange prefers the whole heading, then its opening words, then any part of it.
func sectionRange(blocks []text.Block, heading string, total int) (first, last int, err error) {
	headings := slices.DeleteFunc(blocks, func(b text.Block) bool { return b.Kind != text.Heading })
	want := text.Key(heading)
	for _, matches := range []func(key string) bool{
		func(key string) bool { return key == want },
		func(key string) bool { return strings.HasPrefix(key, want+" ") },
		func(key string) bool { return want != "" && strings.Contains(key+" ", want+" ") },
	} {
		if at := slices.IndexFunc(headings, func(b text.Block) bool { return matches(text.Key(b.Text)) }); at >= 0 {
			if next := at + 1 + len(text.Section(headings, at)); next < len(headings) {
				total = max(headings[next].Line-1, headings[at].Line)
			}
			return headings[at].Line, total, nil
		}
	}
	if len(headings) == 0 {
		return 0, 0, errors.New("heading: the file has no headings; give lines")
	}
	var titles []string
	for _, block := range headings[:min(len(headings), 40)] {
		titles = append(titles, block.Text)
	}
	return 0, 0, fmt.Errorf("heading: %q not found; the file has: %s", text.FirstWords(heading, 80), text.FirstWords(strings.Join(titles, "; "), 600))
}
