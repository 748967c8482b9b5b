package render

import (
	"cmp"
	"slices"

	"mcp-recover/schemas"
)

// recoveryParts gives every optional part of a recovery a place, so that cuts need no nil checks.
type recoveryParts struct {
	*schemas.Recovery
	past       *schemas.Past
	present    *schemas.Present
	future     *schemas.Future
	source     *schemas.Source
	git        *schemas.Git
	live       *schemas.Liveness
	confidence *schemas.Confidence
}

func partsOf(r *schemas.Recovery) recoveryParts {
	parts := recoveryParts{
		Recovery: r, past: cmp.Or(r.Past, &schemas.Past{}), present: cmp.Or(r.Present, &schemas.Present{}),
		future: cmp.Or(r.Future, &schemas.Future{}), source: cmp.Or(r.Source, &schemas.Source{}),
		live: cmp.Or(r.Liveness, &schemas.Liveness{}), confidence: cmp.Or(r.Confidence, &schemas.Confidence{}),
	}
	parts.git = cmp.Or(parts.present.Git, &schemas.Git{})
	return parts
}

func dropFinishedChildren(children *[]schemas.Child) Cut {
	return Cut{"past.children", func() bool {
		before := len(*children)
		*children = slices.DeleteFunc(*children, func(child schemas.Child) bool { return child.Finished })
		return len(*children) < before
	}}
}

// recoveryCuts lists the ways to shrink a recovery, the least harmful first. The
// mode, source, liveness, goal, interruption, last check, next step, conflicts
// and notice are shortened but never dropped. A cut without a name is not listed
// under `truncated`: it takes what the result repeats, or what cannot be fetched.
func recoveryCuts(recovery *schemas.Recovery) []Cut {
	r := partsOf(recovery)
	goal := cmp.Or(r.past.Goal, &schemas.Said{})
	question := cmp.Or(r.Question, &schemas.Question{})
	searchedKept := 0
	if r.Source == nil {
		searchedKept = 6 // then it is the answer
	}
	return []Cut{
		KeepLast("past.children", &r.past.Children, 8),
		KeepLast("past.files", &r.past.Files, 40),
		dropCautionFiles(r.live, 20),
		KeepFirst("liveness.cautions", &r.live.Cautions, 4),
		dropDoneSteps(&r.future.Plan, 12),
		KeepFirst("", &r.Searched, searchedKept),
		KeepFirst("", &r.Inaccessible, 0),
		KeepFirst("source.scratch", &r.source.Scratch, 0),
		KeepLast("", &r.past.EarlierGoals, 0),
		dropReplies(&r.past.UserDirections),
		Drop("", &r.present.LastWords),
		ShortenEach("handoffs", &r.Handoffs, 200, func(note *schemas.Handoff) *string { return &note.Excerpt }),
		KeepLast("past.children", &r.past.Children, 2),
		clearEach(&r.past.Files, func(file *schemas.File) *string { return &file.Ref }),
		KeepLast("past.files", &r.past.Files, 16),
		dropChecks("past.verifications", &r.past.Verifications, 2),
		KeepFirst("future.plan", &r.future.Plan, 12),
		KeepFirst("present.git.other_changes", &r.git.OtherChanges, 4),
		Drop("", &r.source.Transcript),
		Drop("", &r.confidence.Why),
		only(r.Root == r.source.Workspace, Drop("", &r.Root)),
		only(r.live.Conversation.Status == schemas.LiveInactive, KeepFirst("", &r.live.Conversation.Evidence, 0)),
		only(r.live.Workspace.Status == schemas.LiveInactive, KeepFirst("", &r.live.Workspace.Evidence, 0)),
		Drop("", &r.present.LastCompleted),
		KeepLast("past.user_directions", &r.past.UserDirections, 2),
		only(r.RecoveryType != schemas.NativeResume, Drop("", &r.source.ResumeCommand)),
		KeepLast("past.files", &r.past.Files, 8),
		dropDoneSteps(&r.future.Plan, 4),
		only(r.future.PlanSource == schemas.PlanProse, KeepFirst("future.plan", &r.future.Plan, 4)),
		KeepLast("past.user_directions", &r.past.UserDirections, 0),
		KeepLast("authorization", &r.Authorization, 1),
		dropFinishedChildren(&r.past.Children),
		KeepLast("past.files", &r.past.Files, 5),

		turnOf("conversation"),

		KeepFirst("candidates", &r.Candidates, 2),
		KeepFirst("other_unfinished", &r.OtherUnfinished, 1),
		dropDoneSteps(&r.future.Plan, 0),
		KeepFirst("future.plan", &r.future.Plan, 4),
		KeepFirst("handoffs", &r.Handoffs, 1),
		dropChecks("past.verifications", &r.past.Verifications, 1),
		dropFailingLines("past.verifications", &r.past.Verifications, 2),
		Drop("", &r.source.ResumeCommand),
		KeepFirst("inferences", &r.Inferences, 0),
		KeepLast("images", &r.Images, 0),
		KeepFirst("instructions", &r.Instructions, 4),
		dropCautionFiles(r.live, 3),
		KeepFirst("candidates", &r.Candidates, 0),
		KeepLast("past.children", &r.past.Children, 0),
		KeepLast("past.files", &r.past.Files, 3),
		KeepFirst("future.plan", &r.future.Plan, 0),
		Drop("present.git", &r.present.Git),
		KeepFirst("handoffs", &r.Handoffs, 0),
		KeepFirst("other_unfinished", &r.OtherUnfinished, 0),
		KeepLast("past.files", &r.past.Files, 0),
		dropFailingLines("past.verifications", &r.past.Verifications, 0),
		keepEnds("past.goal", &goal.Text, 160),
		KeepFirst("", &r.live.Conversation.Evidence, 0),
		KeepFirst("", &r.live.Workspace.Evidence, 1),
		KeepFirst("liveness.cautions", &r.live.Cautions, 1),
		dropCautionFiles(r.live, 1),
		KeepFirst("skipped", &r.Skipped, 1),
		Drop("future.success_check", &r.future.SuccessCheck),
		Drop("present.in_progress", &r.present.InProgress),
		ShortenEach("conflicts", &r.Conflicts, 60, func(conflict *schemas.Conflict) *string { return &conflict.Text }),
		KeepFirst("future.open_questions", &r.future.OpenQuestions, 0),
		KeepFirst("instructions", &r.Instructions, 1),
		KeepLast("past.verifications", &r.past.Verifications, 1),
		Drop("", &r.Root),
		Drop("", &r.future.PlanFile),
		KeepFirst("source.continues", &r.source.Continues, 0),
		KeepFirst("warnings", &r.Warnings, 1),
		KeepFirst("searched", &r.Searched, 2),
		KeepFirst("question.options", &question.Options, 2),
		keepLastPrompt("conversation", &r.Conversation),
	}
}

func dropCautionFiles(live *schemas.Liveness, keep int) Cut {
	return Cut{"liveness.cautions", func() (changed bool) {
		for i, caution := range live.Cautions {
			changed = changed || len(caution.Files) > keep
			live.Cautions[i].Files = caution.Files[:min(len(caution.Files), keep)]
		}
		return changed
	}}
}
