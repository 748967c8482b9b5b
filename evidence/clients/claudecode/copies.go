package claudecode

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// copiesIn returns what the details of a result show of files.
func copiesIn(details jsonl.Value) []history.Copy {
	if read := details.Get("file"); read.Get("content").IsString() && read.Get("totalLines").Exists() {
		shown := history.Copy{Path: read.Get("filePath").Text(), Text: read.Get("content").Text, Shown: true}
		if start := read.Get("startLine").Int(); start > 1 || read.Get("numLines").Int() != read.Get("totalLines").Int() {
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
	if content := details.Get("content"); content.IsString() && details.Get("userModified").Bool() {
		copies = append(copies, history.Copy{Path: file, Text: content.Text})
	}
	for hunk := range details.Get("structuredPatch").Items() {
		copies = append(copies, history.Copy{Path: file, Line: max(hunk.Get("newStart").Int(), 1), Text: func() string { return linesAfter(hunk) }})
	}
	return copies
}

func linesAfter(hunk jsonl.Value) string {
	var text strings.Builder
	for line := range hunk.Get("lines").Items() {
		if word := line.Word(); len(word) > 0 && (word[0] == ' ' || word[0] == '+') {
			text.WriteString(line.Text()[1:] + "\n")
		}
	}
	return text.String()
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
