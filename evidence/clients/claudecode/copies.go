package claudecode

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// copiesIn returns what the details of a result show of files.
func copiesIn(details jsonl.Value) []history.Copy {
	if read := details.Get("file"); read.Get("content").IsString() && read.Get("totalLines").Exists() {
		shown := history.Copy{Path: read.Get("filePath").Text(), Text: read.Get("content").Text, Shown: true, Lines: read.Get("numLines").Int()}
		if start := read.Get("startLine").Int(); start > 1 || shown.Lines != read.Get("totalLines").Int() {
			shown.Line = max(start, 1)
		}
		return []history.Copy{shown}
	}
	var copies []history.Copy
	for created := range details.Get("bashEditDiff", "createdFiles").Items() {
		copies = append(copies, history.Copy{Path: created.Text(), Before: true, Missing: true})
	}
	file := details.Get("filePath").Text()
	if file == "" {
		return copies
	}
	switch original := details.Get("originalFile"); {
	case details.Get("type").Is("create"):
		copies = append(copies, history.Copy{Path: file, Before: true, Missing: true})
	case len(original.Word()) > 0: // it is null for a long file
		copies = append(copies, history.Copy{Path: file, Before: true, Text: original.Text})
	}
	// What was written differs from the call if the user changed it, or the client kept a byte order mark.
	if content := details.Get("content"); content.IsString() && (details.Get("userModified").Bool() || bytes.HasPrefix(content.Word(), []byte("\uFEFF"))) {
		copies = append(copies, history.Copy{Path: file, Text: content.Text})
	}
	for hunk := range details.Get("structuredPatch").Items() {
		copies = append(copies, history.Copy{Path: file, Line: max(hunk.Get("newStart").Int(), 1), Text: func() string { return linesAfter(hunk) }})
	}
	return copies
}

func linesAfter(hunk jsonl.Value) string {
	var after strings.Builder
	for line := range hunk.Get("lines").Items() {
		if word := line.Word(); len(word) > 0 && (word[0] == ' ' || word[0] == '+') {
			after.WriteString(line.Text()[1:] + "\n")
		}
	}
	return after.String()
}

// numberedLine matches a line of a file as the model is shown it.
var numberedLine = text.Regexp(`^ *0*([1-9]\d*)(?:\t|→)`)

// excerptsIn reads the numbered lines that the model is shown of a file that has changed behind its back.
func excerptsIn(notice jsonl.Value) (copies []history.Copy) {
	var run []string
	first := 0
	closeRun := func(lines []string) {
		if len(lines) > 0 {
			joined := func() string { return strings.Join(lines, "\n") + "\n" }
			copies = append(copies, history.Copy{Path: notice.Get("filename").Text(), Shown: true, Line: first, Lines: len(lines), Text: joined})
		}
		run, first = nil, 0
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(notice.Get("snippet").Text(), "\n"), "\n") {
		if number := numberedLine().FindString(line); number != "" {
			first = cmp.Or(first, kit.NumberIn(number, numberedLine()))
			run = append(run, line[len(number):])
		} else {
			closeRun(run[:max(len(run)-1, 0)]) // the line before a gap may be cut
		}
	}
	closeRun(run)
	return copies
}

// unifiedDiff writes the client's list of hunks as text.
func unifiedDiff(hunks jsonl.Value) string {
	var diff strings.Builder
	for hunk := range hunks.Items() {
		fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n",
			hunk.Get("oldStart").Int(), hunk.Get("oldLines").Int(), hunk.Get("newStart").Int(), hunk.Get("newLines").Int())
		for line := range hunk.Get("lines").Items() {
			diff.WriteString(line.Text() + "\n")
		}
	}
	return diff.String()
}

// markCuts notes that replacing text by nothing also takes the line break after it.
func markCuts(edits []history.Edit) {
	for i, edit := range edits {
		switch {
		case edit.New != "" || edit.Old == "" || strings.HasSuffix(edit.Old, "\n"):
		case edit.Form == history.Replace:
			edits[i].Form = history.Cut
		case edit.Form == history.ReplaceAll:
			edits[i].Form = history.Sketch
		}
	}
}

// backupsIn returns the copies that a file-history record names. They lie in the folder of the session with this id.
func backupsIn(record jsonl.Value, root, id string) []history.Copy {
	var copies []history.Copy
	add := func(file string, backup jsonl.Value) {
		if parent := backup.Get("realParentDir").Text(); parent != "" {
			file = files.JoinPath(files.CleanPath(parent), path.Base(strings.ReplaceAll(file, `\`, "/")))
		}
		kept := history.Copy{Path: file, At: backup.Get("backupTime").Time(), Store: filepath.Join(root, "file-history", id)}
		kept.File = backup.Get("backupFileName").Text()
		kept.Missing = kept.File == ""
		// The first version is taken while the first edit's call is under way.
		kept.Before = backup.Get("version").Int() == 1
		copies = append(copies, kept)
	}
	if file := record.Get("trackingPath"); file.IsString() {
		add(file.Text(), record.Get("backup"))
	}
	for file, backup := range record.Get("snapshot", "trackedFileBackups").Fields() {
		add(file, backup)
	}
	return copies
}
