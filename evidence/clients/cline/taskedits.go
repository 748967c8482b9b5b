package cline

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// editsIn reads what a tool record proposes for one file; there is at least one edit.
// Depending on the tool and the release, the record holds a patch, SEARCH/REPLACE
// blocks, a unified diff or the whole file, and only its shape tells which.
func editsIn(file jsonl.Value, op history.Op) []history.Edit {
	path := file.Get("path").Text()
	if op == history.Delete {
		return []history.Edit{{Path: path, Op: history.Delete}}
	}
	change := file.Get("diff").Ends(history.MaxOutput)
	for part := range file.Get("diffs").Items() {
		change += part.Get("content").Ends(history.MaxOutput) + "\n"
	}
	isDiff := change != "" || file.Get("diffStats").Exists()
	if change == "" {
		change = file.Get("content").Ends(history.MaxOutput)
	}
	if strings.HasPrefix(strings.TrimSpace(change), "*** Begin Patch") || strings.HasPrefix(change, "%%bash") {
		return patchEdits(path, change)
	}
	if edits := replacementsIn(path, change); len(edits) > 0 && op != history.Write {
		return edits
	}
	switch {
	case isDiff && (strings.HasPrefix(change, "@@ ") || strings.Contains(change, "\n@@ ")):
		edit := history.EditFromDiff(path, change)
		if edit.Old == "" {
			edit.Op = op
		}
		return []history.Edit{edit}
	case isDiff || change == "":
		return []history.Edit{{Path: path}}
	}
	return []history.Edit{{Path: path, Op: history.Write, New: change}}
}

// patchEdits returns a patch's edit to one file. Each file has a record of its own, with the whole patch.
func patchEdits(path, patch string) []history.Edit {
	edits := history.EditsFromPatch(patch)
	at := slices.IndexFunc(edits, func(edit history.Edit) bool { return edit.Path == path })
	switch {
	case at < 0:
		return []history.Edit{{Path: path}}
	case at > 0 && strings.Contains(patch, "\n*** Move to: "+path+"\n"):
		return []history.Edit{edits[at], edits[at-1]} // with the deletion of its old name
	}
	return edits[at : at+1]
}

// The lines around a replacement: Cline's "------- SEARCH" and "+++++++ REPLACE", Roo's "<<<<<<< SEARCH" and ">>>>>>> REPLACE".
var (
	searchMark  = regexp.MustCompile(`^[-<]{3,} SEARCH>?$`)
	dividerMark = regexp.MustCompile(`^={3,}$`)
	replaceMark = regexp.MustCompile(`^[+>]{3,} REPLACE>?$`)
	lineHints   = regexp.MustCompile(`^(:(start|end)_line:.*\n)*(-------\n)?`) // Roo's, before the text to find
)

// replacementsIn reads the SEARCH/REPLACE blocks that are complete.
func replacementsIn(path, blocks string) []history.Edit {
	if !strings.Contains(blocks, " SEARCH") {
		return nil
	}
	var edits []history.Edit
	var old, replacement strings.Builder
	var into *strings.Builder
	for line := range strings.Lines(blocks) {
		switch mark := strings.TrimRight(line, "\r\n"); {
		case into == nil && searchMark.MatchString(mark):
			into = &old
		case into == &old && dividerMark.MatchString(mark):
			into = &replacement
		case into == &replacement && replaceMark.MatchString(mark):
			edits = append(edits, history.Edit{Path: path, Old: lineHints.ReplaceAllString(old.String(), ""), New: replacement.String()})
			old.Reset()
			replacement.Reset()
			into = nil
		case into != nil:
			into.WriteString(line)
		}
	}
	return edits
}

// appliedEdits is the list of saved edits in a task's metadata. It is the only
// witness of an edit after which the client stopped before its next request.
type appliedEdits struct {
	folder string
	files  jsonl.Value
	loaded bool
}

// has reports whether the agent saved a file between two times. A zero until is no bound.
func (a *appliedEdits) has(path string, since, until time.Time) bool {
	if !a.loaded {
		a.files = kit.ReadJSON(a.folder, metadataFile).Get("files_in_context")
		a.loaded = true
	}
	for file := range a.files.Items() {
		saved := kit.Later(kit.Millis(file.Get("cline_edit_date")), kit.Millis(file.Get("roo_edit_date")))
		inTime := !saved.Before(since) && (until.IsZero() || !saved.After(until))
		if inTime && slashed(file.Get("path").Text()) == slashed(path) {
			return true
		}
	}
	return false
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
