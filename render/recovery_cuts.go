package render

import (
	"cmp"
	"slices"

	"mcp-recover/schemas"
)

// RecoveryCuts lists the ways to shrink a recovery, the least harmful first. The
// mode, source, liveness, goal, interruption, last check, next step, conflicts
// and notice are shortened but never dropped.
func RecoveryCuts(r *schemas.Recovery) []Cut {
	past, present := cmp.Or(r.Past, &schemas.Past{}), cmp.Or(r.Present, &schemas.Present{})
	future, source := cmp.Or(r.Future, &schemas.Future{}), cmp.Or(r.Source, &schemas.Source{})
	git, live := cmp.Or(present.Git, &schemas.Git{}), cmp.Or(r.Liveness, &schemas.Liveness{})
	goal, confidence := cmp.Or(past.Goal, &schemas.Said{}), cmp.Or(r.Confidence, &schemas.Confidence{})
	direction := func(said *schemas.Said) *string { return &said.Text }
	searchedKept := 0
	if r.Source == nil {
		searchedKept = 6
	}
	return []Cut{
		KeepLast("past.children", &past.Children, 8),
		KeepLast("past.files", &past.Files, 40),
		ShortenEach("handoffs", &r.Handoffs, 200, func(note *schemas.Handoff) *string { return &note.Excerpt }),
		dropDoneSteps(&future.Plan, 12),
		ShortenEach("past.user_directions", &past.UserDirections, 300, direction),
		KeepLast("past.earlier_goals", &past.EarlierGoals, 1),
		KeepFirst("searched", &r.Searched, searchedKept),
		KeepFirst("inaccessible", &r.Inaccessible, 0),
		KeepFirst("source.scratch", &source.Scratch, 0),
		KeepLast("past.decisions", &past.Decisions, 0),
		KeepLast("past.children", &past.Children, 1),
		dropChecks("past.verifications", &past.Verifications, 2),
		KeepLast("past.files", &past.Files, 10),
		KeepFirst("present.git.other_changes", &git.OtherChanges, 3),
		KeepFirst("candidates", &r.Candidates, 2),
		KeepLast("past.rejected", &past.Rejected, 0),
		KeepLast("past.earlier_goals", &past.EarlierGoals, 0),
		Drop("present.last_completed", &present.LastCompleted),
		Shorten("past.goal", &goal.Text, 400),
		dropMiddle("past.user_directions", &past.UserDirections, 4),
		dropDoneSteps(&future.Plan, 0),
		KeepFirst("future.plan", &future.Plan, 4),
		Drop("present.last_words", &present.LastWords),
		KeepFirst("handoffs", &r.Handoffs, 1),
		dropChecks("past.verifications", &past.Verifications, 1),
		dropFailingLines("past.verifications", &past.Verifications, 2),
		Drop("", &source.ResumeCommand),
		Drop("", &source.Transcript),
		Drop("", &confidence.Why),
		KeepFirst("inferences", &r.Inferences, 0),
		KeepFirst("candidates", &r.Candidates, 0),
		KeepLast("past.children", &past.Children, 0),
		KeepLast("past.files", &past.Files, 3),
		ShortenEach("past.user_directions", &past.UserDirections, 120, direction),
		KeepFirst("future.plan", &future.Plan, 0),
		Drop("present.git", &present.Git),
		KeepFirst("handoffs", &r.Handoffs, 0),
		KeepLast("past.files", &past.Files, 0),
		dropFailingLines("past.verifications", &past.Verifications, 0),
		dropMiddle("past.user_directions", &past.UserDirections, 2),
		Shorten("past.goal", &goal.Text, 160),
		KeepFirst("", &live.Conversation.Evidence, 0),
		KeepFirst("", &live.Workspace.Evidence, 1),
		KeepFirst("skipped", &r.Skipped, 1),
		KeepLast("authorization", &r.Authorization, 1),
		Drop("future.success_check", &future.SuccessCheck),
		Drop("present.in_progress", &present.InProgress),
		ShortenEach("conflicts", &r.Conflicts, 60, func(conflict *schemas.Conflict) *string { return &conflict.Text }),
		KeepFirst("future.open_questions", &future.OpenQuestions, 0),
		KeepFirst("instructions", &r.Instructions, 1),
		KeepLast("past.user_directions", &past.UserDirections, 0),
		KeepLast("past.verifications", &past.Verifications, 1),
		Drop("", &r.Root),
		Drop("", &future.PlanFile),
		KeepFirst("source.continues", &source.Continues, 0),
		KeepFirst("warnings", &r.Warnings, 1),
		KeepFirst("searched", &r.Searched, min(searchedKept, 2)),
		KeepFirst("question.options", &cmp.Or(r.Question, &schemas.Question{}).Options, 2),
	}
}

// dropMiddle keeps both ends of a list: early directions set constraints and late ones correct them.
func dropMiddle[T any](name string, list *[]T, keep int) Cut {
	return Cut{name, func() bool {
		drop := dropCount(len(*list), keep)
		from := (len(*list) - drop) / 2
		*list = slices.Delete(*list, from, from+drop)
		return drop > 0
	}}
}

func dropDoneSteps(plan *[]schemas.Step, keep int) Cut {
	return Cut{"future.plan", func() bool {
		at := slices.IndexFunc(*plan, func(step schemas.Step) bool { return step.Status == schemas.StepDone })
		if at < 0 || len(*plan) <= keep {
			return false
		}
		*plan = slices.Delete(*plan, at, at+1)
		return true
	}}
}

// dropChecks spares the last check and the one that explains a failure, lest the rest read as all green.
func dropChecks(name string, checks *[]schemas.Verification, keep int) Cut {
	return Cut{name, func() bool {
		if len(*checks) <= keep {
			return false
		}
		earlier, spared := (*checks)[:len(*checks)-1], -1
		for i, check := range earlier {
			if check.Outcome != schemas.OutcomePassed && (spared < 0 || len(check.FailingLines) > 0 || len(earlier[spared].FailingLines) == 0) {
				spared = i
			}
		}
		at := 0
		if spared == 0 {
			at = 1
		}
		if at == len(earlier) {
			return false
		}
		*checks = slices.Delete(*checks, at, at+1)
		return true
	}}
}

func dropFailingLines(name string, checks *[]schemas.Verification, keep int) Cut {
	return Cut{name, func() (changed bool) {
		for i, check := range *checks {
			if len(check.FailingLines) > keep {
				(*checks)[i].FailingLines, changed = check.FailingLines[:keep], true
			}
		}
		return changed
	}}
}
