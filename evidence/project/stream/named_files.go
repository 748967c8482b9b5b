package stream

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/project/notes"
	"mcp-recover/internal/files"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

var testScripts = []string{"scripts/test", "scripts/tests", "script/test", "script/tests", "test.sh"}

// fillFiles checks the files that the stream names against the disk.
func (l loader) fillFiles() {
	l.HotFiles = l.filesOf(hotSection, hotFilesRead, maxExcerpt)
	l.ThinkingArtifacts = l.filesOf(artifactsSection, artifactsRead, maxSummary)
	l.TestScript = text.Clip(l.field(refsSection, "test script"), maxText)
	for _, script := range slices.Backward(testScripts) {
		path := filepath.Join(l.project, script)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			l.TestScript = l.ws.Rel(path)
		}
	}
	if !l.full {
		return
	}
	resources := []string{l.field(projectSection, "ref")}
	if change := l.field(openSpecSection, "active"); change != "" {
		for _, name := range []string{"proposal", "tasks"} {
			resources = append(resources, cmp.Or(l.field(openSpecSection, name), l.existing(l.project, "openspec/changes/"+change+"/"+name+".md")))
		}
	}
	manifest := cmp.Or(l.field(projectSection, "manifest"), l.header["manifest"], l.existing(l.store, "ctx/manifest.yaml"), l.existing(l.project, ".ctx/manifest.yaml"))
	for _, path := range append(resources, manifest) {
		if path != "" {
			l.Resources = append(l.Resources, l.inspect(path, "", maxExcerpt))
		}
	}
}

// existing returns "" unless the file is there, and in the workspace.
func (l loader) existing(folder, name string) string {
	path := filepath.Join(folder, name)
	if _, err := files.Confine(l.ws.Root, path); err != nil {
		return ""
	}
	return path
}

// filesOf reads up to count of a section's files on a full load. One that cannot be read does not use up a place.
func (l loader) filesOf(name section, count, limit int) []schemas.NamedFile {
	var found []schemas.NamedFile
	for _, e := range firstOf(l, essentialFirst(l.entries(name))) {
		path, note := e.pathAndNote()
		isYAMLKey := e.fenced && e.kind != bulletLine && e.group == ""
		if path == "" || isYAMLKey {
			continue
		}
		if count == 0 || !l.full {
			limit = 0
		}
		file := l.inspect(path, note, limit)
		if file.Excerpt != "" {
			count--
		}
		found = append(found, file)
	}
	return found
}

// elsewhere matches a path under the home folder, a variable, another drive or a URL.
var elsewhere = text.Regexp(`^(?:~|\$|%\w+%|[A-Za-z]:[\\/]|\w+://)`)

// inspect reads up to limit bytes of a file. One outside the workspace is named and not touched.
func (l loader) inspect(written, note string, limit int) schemas.NamedFile {
	file := schemas.NamedFile{Path: text.Clip(written, maxText), Note: text.Clip(note, maxText)}
	path := filepath.Clean(written)
	if !filepath.IsAbs(written) {
		if file.Outside = elsewhere().MatchString(written); file.Outside {
			return file
		}
		name := strings.ReplaceAll(written, `\`, "/")
		path = cmp.Or(l.existing(l.project, name), l.existing(l.ws.Root, name), filepath.Join(l.project, name))
	}
	resolved, err := files.Confine(l.ws.Root, path)
	if file.Outside = errors.Is(err, files.ErrOutside); file.Outside {
		return file
	}
	if _, inside := files.Within(l.ws.Root, path); !inside {
		path = cmp.Or(resolved, path)
	}
	file.Path = text.Clip(l.ws.Rel(path), maxText)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(written, "*{,") {
		file.Exists = new(false)
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return file
	}
	file.Exists = new(true)
	file.Changed = info.ModTime().After(l.since)
	if limit == 0 || info.IsDir() {
		return file
	}
	// Streams are often ignored together with the notes that they name.
	if err := l.mayQuote(resolved); err != nil && (!errors.Is(err, notes.ErrIgnored) || filepath.Ext(resolved) != ".md") {
		l.remarks.Skip(file.Path, err)
		return file
	}
	content, _ := l.ws.Read(resolved, l.remarks)
	file.Excerpt = text.Clip(strings.TrimSpace(redact.Lines(content.Text)), limit)
	return file
}
