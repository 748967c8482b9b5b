package claudecode

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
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
	var text strings.Builder
	for line := range hunk.Get("lines").Items() {
		if word := line.Word(); len(word) > 0 && (word[0] == ' ' || word[0] == '+') {
			text.WriteString(line.Text()[1:] + "\n")
		}
	}
	return text.String()
}

// excerptsIn reads the numbered lines that the model is shown of a file that has changed behind its back.
func excerptsIn(notice jsonl.Value) []history.Copy {
	var copies []history.Copy
	file := notice.Get("filename").Text()
	lines := strings.Split(strings.TrimSuffix(notice.Get("snippet").Text(), "\n"), "\n")
	var run []string
	first := 0
	for i, line := range lines {
		number, text, isNumbered := cutLineNumber(line)
		if isNumbered {
			first = cmp.Or(first, number)
			run = append(run, text+"\n")
		} else if len(run) > 0 {
			run = run[:len(run)-1] // the line before a gap may be cut
		}
		if excerpt := run; !isNumbered || i == len(lines)-1 {
			if len(excerpt) > 0 {
				copies = append(copies, history.Copy{Path: file, Shown: true, Line: first, Lines: len(run), Text: func() string { return strings.Join(excerpt, "") }})
			}
			run, first = nil, 0
		}
	}
	return copies
}

func cutLineNumber(line string) (number int, text string, found bool) {
	line = strings.TrimLeft(line, " ")
	text = strings.TrimLeft(line, "0123456789")
	number, _ = strconv.Atoi(line[:len(line)-len(text)])
	for _, mark := range []string{"\t", "→"} {
		if rest, isMarked := strings.CutPrefix(text, mark); isMarked {
			return number, rest, number > 0
		}
	}
	return 0, "", false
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
