package stream

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/internal/files"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	hotFilesRead = 3
	maxRead      = 10
	maxExcerpt   = 6000
	maxSummary   = 1500
)

var testScripts = []string{"scripts/test", "scripts/tests", "script/test", "script/tests", "test.sh"}

// fileChecker checks the files that a stream names against the disk.
type fileChecker struct {
	ws       host.Workspace
	file     File
	since    time.Time
	full     bool
	mayQuote func(path string) error
	notes    *schemas.Notes
}

func (n fileChecker) fill(doc document, result *schemas.LoadedStream) {
	result.HotFiles = n.list(doc.entries(hotSection), hotFilesRead, maxExcerpt)
	result.ThinkingArtifacts = n.list(doc.entries(artifactsSection), maxRead, maxSummary)
	result.TestScript = text.Clip(cmp.Or(n.testScript(), doc.field(refsSection, "test script")), maxText)
	if n.full {
		for _, path := range n.resources(doc) {
			result.Resources = append(result.Resources, n.inspect(path, "", maxExcerpt))
		}
	}
}

// list reads up to count of the files on a full load. One that cannot be read does not use up a place.
func (n fileChecker) list(entries []entry, count, limit int) []schemas.NamedFile {
	var found []schemas.NamedFile
	for _, e := range firstEntries(essentialFirst(entries), n.notes) {
		path, note := e.pathAndNote()
		isYAMLKey := e.fenced && e.kind != bulletEntry && e.group == ""
		if path == "" || isYAMLKey {
			continue
		}
		if count == 0 || !n.full {
			limit = 0
		}
		file := n.inspect(path, note, limit)
		if file.Excerpt != "" {
			count--
		}
		found = append(found, file)
	}
	return found
}

// resources are the OpenSpec files that the stream names, and the manifest.
func (n fileChecker) resources(doc document) []string {
	var paths []string
	add := func(stated string, usual ...string) {
		for _, path := range usual {
			if _, err := files.Confine(n.ws.Root, path); err == nil && stated == "" {
				stated = path
			}
		}
		if stated != "" {
			paths = append(paths, stated)
		}
	}
	add(doc.field(projectSection, "ref"))
	if change := doc.field(openSpecSection, "active"); change != "" {
		folder := filepath.Join(n.file.project, "openspec", "changes", change)
		add(doc.field(openSpecSection, "proposal"), filepath.Join(folder, "proposal.md"))
		add(doc.field(openSpecSection, "tasks"), filepath.Join(folder, "tasks.md"))
	}
	add(cmp.Or(doc.field(projectSection, "manifest"), doc.header["manifest"]),
		filepath.Join(n.file.store, "ctx", "manifest.yaml"), filepath.Join(n.file.project, ".ctx", "manifest.yaml"))
	return paths
}

// elsewhere matches a path under the home folder, a variable, another drive or a URL.
var elsewhere = text.Regexp(`^(?:~|\$|%\w+%|[A-Za-z]:[\\/]|\w+://)`)

// inspect reads up to limit bytes of a file. One outside the workspace is named and not touched.
func (n fileChecker) inspect(written, note string, limit int) schemas.NamedFile {
	file := schemas.NamedFile{Path: text.Clip(written, maxText), Note: text.Clip(note, maxText)}
	if file.Outside = !filepath.IsAbs(written) && elsewhere().MatchString(written); file.Outside {
		return file
	}
	path := n.locate(written)
	resolved, err := files.Confine(n.ws.Root, path)
	if file.Outside = errors.Is(err, files.ErrOutside); file.Outside {
		return file
	}
	if _, inside := files.Within(n.ws.Root, path); !inside {
		path = resolved
	}
	file.Path = text.Clip(n.ws.Rel(path), maxText)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(written, "*{,") {
		file.Exists = new(false)
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return file
	}
	file.Exists = new(true)
	file.Changed = info.ModTime().After(n.since)
	if limit > 0 && !info.IsDir() {
		file.Excerpt = n.read(resolved, file.Path, limit)
	}
	return file
}

// locate takes a relative path from the stream's project, or else from the root.
func (n fileChecker) locate(written string) string {
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	written = strings.ReplaceAll(written, `\`, "/")
	for _, base := range []string{n.file.project, n.ws.Root} {
		if _, err := files.Confine(n.ws.Root, filepath.Join(base, written)); err == nil {
			return filepath.Join(base, written)
		}
	}
	return filepath.Join(n.file.project, written)
}

func (n fileChecker) read(path, shown string, limit int) string {
	// Streams are often ignored together with the notes that they name.
	if err := n.mayQuote(path); err != nil && (!errors.Is(err, notes.ErrIgnored) || filepath.Ext(path) != ".md") {
		n.notes.Skip(shown, err.Error())
		return ""
	}
	content, _ := n.ws.Read(path, n.notes)
	return text.Clip(strings.TrimSpace(redact.Lines(content.Text)), limit)
}

func (n fileChecker) testScript() string {
	for _, script := range testScripts {
		path := filepath.Join(n.file.project, script)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return n.ws.Rel(path)
		}
	}
	return ""
}
