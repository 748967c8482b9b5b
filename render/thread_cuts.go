package render

import (
	"slices"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// keepEnds cuts the middle out of a text.
func keepEnds(name string, content *string, limit int) Cut {
	return Cut{name, func() bool {
		before := len(*content)
		*content = text.Ends(*content, limit)
		return len(*content) < before
	}}
}

// keepLastPrompt drops all else from a conversation.
func keepLastPrompt(name string, entries *[]schemas.Entry) Cut {
	return Cut{name, func() bool {
		for _, entry := range slices.Backward(*entries) {
			if entry.Role == schemas.RoleUser && len(*entries) > 1 {
				*entries = []schemas.Entry{entry}
				return true
			}
		}
		return false
	}}
}

// clearEach empties one text in every item of a list.
func clearEach[T any](list *[]T, text func(*T) *string) Cut {
	return Cut{"", func() (changed bool) {
		for i := range *list {
			changed = changed || *text(&(*list)[i]) != ""
			*text(&(*list)[i]) = ""
		}
		return changed
	}}
}

func dropReplies(directions *[]schemas.Said) Cut {
	return clearEach(directions, func(said *schemas.Said) *string { return &said.InReplyTo })
}

// only makes a cut depend on a condition.
func only(applies bool, cut Cut) Cut {
	return Cut{cut.Name, func() bool { return applies && cut.Apply() }}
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
		earlier := (*checks)[:len(*checks)-1]
		spared := -1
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
				(*checks)[i].FailingLines = check.FailingLines[:keep]
				changed = true
			}
		}
		return changed
	}}
}
