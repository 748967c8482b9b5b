package render

import (
	"strconv"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

var remarkWords = map[host.RemarkKind]string{
	host.Unread:        "{path}: {reason}",
	host.EmptyFile:     "{path}: the file is empty",
	host.OtherTools:    "{path}: not progress-tracker's",
	host.NoRepository:  "git: not a repository, so the branch and uncommitted changes are unknown",
	host.IndexesUnread: "{path}: {count} more INDEX.md, from {found} on",

	host.StreamEmpty:     "the file is empty",
	host.SaveUndated:     "the saved: time is missing or unreadable, so the file's own time is used",
	host.LoadedArchived:  "loaded from done/: this stream is archived ({found})",
	host.StatusMissing:   "loaded from done/: this stream is archived (status unknown)",
	host.NotArchived:     "this stream's status is {found}, though it is not in done/",
	host.HeaderDiffers:   "the file is named {found} but its header says stream: {other}; confirm that it is the one meant",
	host.StreamStale:     "saved {count} days ago; confirm that it still applies",
	host.NoNextTasks:     "the stream has no next tasks",
	host.SectionCut:      "a section has {count} entries; the first {limit} are given",
	host.BranchDiffers:   "saved on branch {found}; the checkout is on {other}",
	host.HeadDetached:    "saved on branch {found}; the checkout is on a detached HEAD",
	host.CommitsUnknown:  "commits since the save are unknown: {reason}",
	host.TextKept:        "{found} holds other text besides its list, which was kept; edit the file to remove it",
	host.SecretsWithheld: "secrets were replaced by [redacted]",
	host.StreamsUnlisted: "{count} older streams are not listed",
	host.NotInIndex:      "INDEX.md does not list this stream, so it may be out of date",
	host.IndexStatus:     "INDEX.md gives the status as {found}, the file as {other}",
	host.IndexLater:      "INDEX.md records a later save ({found}) than this file holds",
	host.IndexOrphans:    "{path} lists streams that have no file: {found}",
	host.IndexNotUpdated: "{path} was not updated: {reason}",

	host.PlanCut:         "{path} is over {limit} KB; only that much was read",
	host.NoPhases:        "{path} has no phases or checklist; read it whole",
	host.PhasesCut:       "{path} has more phases or items than the {limit} that were read",
	host.ItemsCut:        "{path} has more than {limit} unfinished items; the first are listed",
	host.OpenPhasesCut:   "{path} has more than {limit} open phases; the first are listed",
	host.SeveralActive:   "{path} marks {count} phases as in progress",
	host.ItemsLeftBehind: "{path} has unchecked items in finished phases ({count})",
	host.FinishedYetOpen: "{path} says at the top that the task is finished, yet a phase is open",
	host.PhaseGuessed:    "{path} gives the current phase no status or checkbox, so it is a guess",
	host.NewerPlanOpen:   "{path} is newer than the plan shown and also has open work",
	host.NewerPlanChosen: "{path} has no open phase, so the newer {found} is shown",

	host.PhaseWithoutFeature: "workflow_state has the phase {found}, but no feature is being worked on",
	host.ChangesUnknown:      "whether there are uncommitted changes is unknown: {reason}",
	host.NoPlanPath:          "no plan path is recorded",
	host.PlanMisplaced:       "the plan must be an .md file under docs/plans/ or docs/superpowers/plans/, with no .. in its path",
	host.PlanUnread:          "plan file: {reason}",
	host.HeadingMissing:      "no {found} heading",
	host.HeadingAdvised:      "no {found} heading (advisory)",
	host.NoTaskNumber:        "completed_tasks holds an entry that is no task number; it was ignored",
	host.TooManyDone:         "{count} tasks are recorded as done, but the plan has only {limit} of them",

	host.BadVariable:   "{found} is not a whole number above 0; using {count}",
	host.CounterUnread: "{reason}; counted as 0",
	host.OtherCounters: "other sessions have counters here; give the session id of one: {found}",
}

// AddRemarks puts each remark among a result's skipped sources or its warnings.
func AddRemarks(notes *schemas.Notes, remarks host.Remarks) {
	for _, remark := range remarks {
		if remark.Kind.IsSkip() {
			notes.Skipped = append(notes.Skipped, wordRemark(remark))
		} else {
			notes.Warnings = append(notes.Warnings, wordRemark(remark))
		}
	}
}

func wordRemark(r host.Remark) string {
	reason := ""
	if r.Err != nil {
		reason = files.Reason(r.Err)
	}
	return strings.NewReplacer("{path}", r.Path, "{found}", r.Found, "{other}", r.Other, "{reason}", reason,
		"{count}", strconv.Itoa(r.Count), "{limit}", strconv.Itoa(r.Limit)).Replace(remarkWords[r.Kind])
}
