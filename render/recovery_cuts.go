package render

import (
	"cmp"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// recoveryCuts lists the ways to shrink a recovery, the least harmful first. The
// mode, source, liveness, goal, interruption, last check, next step, conflicts
// and notice are shortened but never dropped. A cut without a name is not listed
// under `truncated`: it takes what the result repeats, or what cannot be fetched.
func recoveryCuts(r *schemas.Recovery) []Cut {
	parts := Complete(r)
	past, present, future, source, live := parts.Past, parts.Present, parts.Future, parts.Source, parts.Liveness
	goal := cmp.Or(past.Goal, &schemas.Said{})
	question := cmp.Or(r.Question, &schemas.Question{})
	keepCautionFiles := func(keep int) Cut {
		return inEach("liveness.cautions", &live.Cautions, func(caution *schemas.Caution) Cut { return KeepFirst("", &caution.Files, keep) })
	}
	searchedKept := 0
	if r.Source == nil {
		searchedKept = 6 // then it is the answer
	}
	return []Cut{
		keepLast("past.children", &past.Children, 8),
		keepLast("past.files", &past.Files, 40),
		keepCautionFiles(20),
		KeepFirst("liveness.cautions", &live.Cautions, 4),
		dropDoneSteps("future.plan", &future.Plan, 12),
		KeepFirst("", &r.Searched, searchedKept),
		KeepFirst("", &r.Inaccessible, 0),
		KeepFirst("source.scratch", &source.Scratch, 0),
		dropReplies(&past.UserDirections),
		Drop("", &present.LastWords),
		only(parts.Confidence.Thread == schemas.LevelHigh, Drop("", &parts.Confidence.Why)),
		only(r.Root == source.Workspace, Drop("", &r.Root)),
		only(live.Conversation.Status == schemas.LiveInactive, KeepFirst("", &live.Conversation.Evidence, 0)),
		only(live.Workspace.Status == schemas.LiveInactive, KeepFirst("", &live.Workspace.Evidence, 0)),
		Drop("", &present.LastCompleted),
		ShortenEach("handoffs", &r.Handoffs, 200, func(note *schemas.Handoff) *string { return &note.Excerpt }),
		keepLast("past.children", &past.Children, 2),
		inEach("", &past.Files, func(file *schemas.File) Cut { return Drop("", &file.Ref) }),
		Drop("", &source.Transcript),
		keepLast("", &past.EarlierGoals, 0),
		keepLast("past.files", &past.Files, 16),
		dropChecks("past.verifications", &past.Verifications, 2),
		KeepFirst("future.plan", &future.Plan, 12),
		KeepFirst("present.git.other_changes", &cmp.Or(present.Git, &schemas.Git{}).OtherChanges, 4),
		keepLast("past.user_directions", &past.UserDirections, 2),
		only(r.RecoveryType != schemas.NativeResume, Drop("", &source.ResumeCommand)),
		keepLast("past.files", &past.Files, 8),
		keepLast("past.user_directions", &past.UserDirections, 0),
		keepLast("authorization", &r.Authorization, 1),
		dropWhere("past.children", &past.Children, 0, func(child schemas.Child) bool { return child.Finished }),
		keepLast("past.files", &past.Files, 5),
		dropDoneSteps("future.plan", &future.Plan, 4),
		only(future.PlanSource == schemas.PlanProse, KeepFirst("future.plan", &future.Plan, 4)),

		turnOf("conversation"),

		KeepFirst("candidates", &r.Candidates, 2),
		KeepFirst("other_unfinished", &r.OtherUnfinished, 1),
		dropDoneSteps("future.plan", &future.Plan, 0),
		KeepFirst("future.plan", &future.Plan, 4),
		KeepFirst("handoffs", &r.Handoffs, 1),
		dropChecks("past.verifications", &past.Verifications, 1),
		dropFailingLines("past.verifications", &past.Verifications, 2),
		Drop("", &source.ResumeCommand),
		Drop("", &parts.Confidence.Why),
		KeepFirst("inferences", &r.Inferences, 0),
		keepLast("images", &r.Images, 0),
		KeepFirst("instructions", &r.Instructions, 4),
		keepCautionFiles(3),
		KeepFirst("candidates", &r.Candidates, 0),
		keepLast("past.children", &past.Children, 0),
		keepLast("past.files", &past.Files, 3),
		KeepFirst("future.plan", &future.Plan, 0),
		Drop("present.git", &present.Git),
		KeepFirst("handoffs", &r.Handoffs, 0),
		KeepFirst("other_unfinished", &r.OtherUnfinished, 0),
		keepLast("past.files", &past.Files, 0),
		dropFailingLines("past.verifications", &past.Verifications, 0),
		{"past.goal", func() bool { return replace(&goal.Text, text.Ends(goal.Text, 160)) }},
		KeepFirst("", &live.Conversation.Evidence, 0),
		KeepFirst("", &live.Workspace.Evidence, 1),
		KeepFirst("liveness.cautions", &live.Cautions, 1),
		keepCautionFiles(1),
		KeepFirst("skipped", &r.Skipped, 1),
		Drop("future.success_check", &future.SuccessCheck),
		Drop("present.in_progress", &present.InProgress),
		ShortenEach("conflicts", &r.Conflicts, 60, func(conflict *schemas.Conflict) *string { return &conflict.Text }),
		KeepFirst("future.open_questions", &future.OpenQuestions, 0),
		KeepFirst("instructions", &r.Instructions, 1),
		keepLast("past.verifications", &past.Verifications, 1),
		Drop("", &r.Root),
		Drop("", &future.PlanFile),
		KeepFirst("source.continues", &source.Continues, 0),
		KeepFirst("warnings", &r.Warnings, 1),
		KeepFirst("searched", &r.Searched, 2),
		KeepFirst("question.options", &question.Options, 2),
		keepLastPrompt("conversation", &r.Conversation),
	}
}
