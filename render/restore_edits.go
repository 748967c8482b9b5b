package render

import (
	"fmt"
	"slices"
	"strings"

	format "github.com/go-git/go-git/v5/plumbing/format/diff"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/restore"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// restoreReasons has %s where the reason's detail goes.
var restoreReasons = map[restore.ReasonKind]string{
	restore.NotRecorded:   "what `%s` did to it is not on record",
	restore.Rewritten:     "`%s` may have changed it",
	restore.Unfinished:    "it is not known whether `%s` made its change",
	restore.ChangedUnseen: "something that is not on record also changed it",
	restore.Unconfirmed:   "nothing shows whether a removal also took the line break after it",
	restore.OtherFolder:   "the shell may have been in another folder, and written %s",
	restore.LacksStart:    "changes that it had before the thread began are not on record",
	restore.FolderMoved:   "it was moved with its folder, and the record does not show all of that move",
	restore.Stashed:       "the thread itself put these edits in a stash",
	restore.Damaged:       "part of the transcript could not be read",
	restore.Misfit:        "an edit no longer has exactly one place in it",
	restore.NoBase:        "the record holds its edits, but no text to apply them to",
	restore.Clash:         "someone has since written the same place",
	restore.DeletedSince:  "someone has since deleted it; name it to bring it back",
	restore.Elsewhere:     "its edits are in %s; take them from there, or name the file to write them anyway",
	restore.MovedTo:       "it was moved to %s, which is not restored",
	restore.NotText:       "the file on disk is not UTF-8, and the client's copy is",
	restore.NotEdited:     "the thread left no edit of this file",
	restore.Outside:       "the path leaves the working tree",
	restore.TooLarge:      "it is larger than the 4 MB limit",
	restore.Unreadable:    "it cannot be read: %s",
	restore.NotWritten:    "not written: %s",
}

// restoreOrder puts first what needs the reader.
var restoreOrder = []schemas.RestoreState{
	schemas.RestoreRestored, schemas.RestoreRestorable, schemas.RestorePartial,
	schemas.RestoreConflict, schemas.RestoreUnrecoverable, schemas.RestorePresent,
}

// Restoration words a restoration. A preview shows the diff of each file that could be written.
func Restoration(found *restore.Outcome, isPreview bool, secrets *redact.Secrets) *schemas.Restoration {
	if found.Thread == nil {
		return withoutThread(found.Rivals)
	}
	thread := found.Thread
	result := &schemas.Restoration{Status: schemas.StatusOK, Client: thread.Client, SessionID: thread.ID}
	result.Root = thread.Checkout.Root
	result.Skipped = Problems(thread.Report.Problems)
	if len(thread.Outside) > 0 {
		result.Warnings = []string{"Edits outside the working tree are not restored: " + strings.Join(thread.Outside, ", ")}
	}
	for _, file := range found.Files {
		result.Files = append(result.Files, restoredFile(file, isPreview, secrets))
		if file.OnDisk != file.Rebuilt {
			result.LiveWork = evidenceOf(found.LiveWork)
		}
	}
	slices.SortStableFunc(result.Files, func(a, b schemas.RestoredFile) int {
		return slices.Index(restoreOrder, a.State) - slices.Index(restoreOrder, b.State)
	})
	if len(result.Files) == 0 {
		result.Status = schemas.StatusEmpty
	}
	result.Summary = restorationSummary(result, isPreview)
	return result
}

func withoutThread(rivals []history.Session) *schemas.Restoration {
	if len(rivals) == 0 {
		return &schemas.Restoration{Status: schemas.StatusEmpty, Summary: "No session with work of its own was found for this workspace."}
	}
	question := &schemas.Question{Text: "Whose edits should be restored?"}
	for _, rival := range rivals {
		label := fmt.Sprintf("%s, last active %s", rival.Client, schemas.Timestamp(rival.Modified))
		question.Options = append(question.Options, schemas.Option{Label: label + If(rival.Title != "", ": "+rival.Title), Arguments: &schemas.Retry{SessionID: rival.ID}})
	}
	return &schemas.Restoration{Status: schemas.StatusNeedsInput, Summary: "Several sessions are about as likely. Nothing was written.", Question: question}
}

func restoredFile(file restore.File, isPreview bool, secrets *redact.Secrets) schemas.RestoredFile {
	const maxDetail = 80
	shown := schemas.RestoredFile{Path: file.Path, State: file.State, Basis: file.Basis, Written: file.IsWritten}
	shown.Reason = strings.Replace(restoreReasons[file.Reason.Kind], "%s", text.FirstWords(secrets.Text(file.Reason.Detail), maxDetail), 1)
	before, after := file.OnDisk, file.Rebuilt
	switch {
	case before == after:
		return shown
	case !before.Exists:
		shown.Action = schemas.ActionCreate
	case !after.Exists:
		shown.Action = schemas.ActionDelete
	default:
		shown.Action = schemas.ActionChange
	}
	changes := patchBetween(before.Text, after.Text)
	shown.Added, shown.Removed = changes.count(format.Add), changes.count(format.Delete)
	if isPreview && after.Exists && !redact.IsSecretFile(file.Path) {
		// A hunk can start in the middle of a secret, so the files are redacted whole.
		if safeBefore, safeAfter := redact.Lines(before.Text), redact.Lines(after.Text); safeBefore != before.Text || safeAfter != after.Text {
			changes = patchBetween(safeBefore, safeAfter)
		}
		shown.Diff = secrets.Withhold(changes.hunks())
	}
	return shown
}

func restorationSummary(result *schemas.Restoration, isPreview bool) string {
	var counts []string
	for _, state := range restoreOrder {
		if files := FilesInState(result, state); len(files) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(files), state))
		}
	}
	summary := "Files: " + strings.Join(counts, ", ") + "."
	switch {
	case len(counts) == 0:
		return "The thread left no edits in this working tree."
	case len(result.LiveWork) > 0:
		return summary + " Nothing is written while work is under way here."
	case isPreview && len(FilesInState(result, schemas.RestoreRestorable)) > 0:
		summary += " This is a preview; `apply` (--yes) writes the restorable ones."
	}
	if slices.ContainsFunc(FilesInState(result, schemas.RestorePartial), func(file schemas.RestoredFile) bool { return file.Action != "" && !file.Written }) {
		summary += " The known edits of a partial file are written only if it is named in `paths` (--path)."
	}
	return summary
}

// FilesInState returns those of a restoration's files that are in one state.
func FilesInState(result *schemas.Restoration, state schemas.RestoreState) []schemas.RestoredFile {
	return slices.DeleteFunc(slices.Clone(result.Files), func(file schemas.RestoredFile) bool { return file.State != state })
}

// RestorationCuts halves the longest diff again and again, and then drops files from the end, where the present ones are.
func RestorationCuts(result *schemas.Restoration) []Cut {
	const shortest = 200
	halveDiffs := func() bool {
		longest := 0
		for _, file := range result.Files {
			longest = max(longest, len(file.Diff))
		}
		for i, file := range result.Files {
			if longest < shortest {
				result.Files[i].Diff = ""
			} else if len(file.Diff) > longest/2 {
				result.Files[i].Diff = file.Diff[:strings.LastIndexByte(file.Diff[:longest/2], '\n')+1] + text.Ellipsis
			}
		}
		return longest > 0
	}
	return []Cut{{"files.diff", halveDiffs}, KeepFirst("files", &result.Files, 0)}
}

// RestorationText returns a restoration for a pipe: the diffs, and then a line for each file.
func RestorationText(result *schemas.Restoration) *Page {
	var p Page
	for _, file := range result.Files {
		p.say(If(file.Diff != "", fmt.Sprintf("--- %s\n+++ %[1]s\n%s", Line(file.Path), file.Diff)))
	}
	for _, file := range result.Files {
		p.line(Join("; ", Remark("- "+file.Path+": "+string(file.State), string(file.Basis)), file.Reason))
	}
	p.line(result.Summary)
	p.list("Under way", result.LiveWork...)
	p.question(result.Question)
	p.notes(result.Notes)
	return &p
}
