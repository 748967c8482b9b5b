package render

import (
	"slices"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// A Cut is one way to shrink a result. Fit repeats Apply until the result fits
// or Apply reports that it changed nothing, and lists Name under `truncated`.
type Cut struct {
	Name  string
	Apply func() bool
}

// KeepFirst drops items from the end of a list, down to keep.
func KeepFirst[T any](name string, list *[]T, keep int) Cut { return thin(name, list, keep, 2) }

// keepEnds drops items from the middle of a list: early directions set constraints, and late ones correct them.
func keepEnds[T any](name string, list *[]T, keep int) Cut { return thin(name, list, keep, 1) }

func keepLast[T any](name string, list *[]T, keep int) Cut { return thin(name, list, keep, 0) }

// thin leaves so many halves of the remaining items before those that it drops.
// It takes a quarter of the surplus at a time, so that a long list needs few rounds.
func thin[T any](name string, list *[]T, keep, halvesBefore int) Cut {
	return Cut{name, func() bool {
		drop := (max(len(*list)-keep, 0) + 3) / 4
		from := (len(*list) - drop) * halvesBefore / 2
		*list = slices.Concat((*list)[:from], (*list)[from+drop:])
		return drop > 0
	}}
}

// Shorten clips a text by stages, down to floor bytes.
func Shorten(name string, content *string, floor int) Cut {
	return Cut{name, func() bool { return replace(content, text.Shorten(*content, max(len(*content)*3/4, floor, 8))) }}
}

// ShortenEach is Shorten for one text in every item of a list.
func ShortenEach[T any](name string, list *[]T, floor int, content func(*T) *string) Cut {
	return inEach(name, list, func(item *T) Cut { return Shorten(name, content(item), floor) })
}

// Drop empties a field.
func Drop[T comparable](name string, value *T) Cut {
	var zero T
	return Cut{name, func() bool { return replace(value, zero) }}
}

// replace reports whether it changed a value.
func replace[T comparable](value *T, with T) bool {
	differs := *value != with
	*value = with
	return differs
}

// inEach makes a cut in every item of a list.
func inEach[T any](name string, list *[]T, cutOf func(*T) Cut) Cut {
	return Cut{name, func() (changed bool) {
		for i := range *list {
			changed = cutOf(&(*list)[i]).Apply() || changed
		}
		return changed
	}}
}

// dropWhere drops the first item that matches from a list that is longer than keep.
func dropWhere[T any](name string, list *[]T, keep int, matches func(T) bool) Cut {
	return Cut{name, func() bool {
		at := slices.IndexFunc(*list, matches)
		if at < 0 || len(*list) <= keep {
			return false
		}
		*list = slices.Delete(*list, at, at+1)
		return true
	}}
}

// only makes a cut depend on a condition.
func only(applies bool, cut Cut) Cut {
	return Cut{cut.Name, func() bool { return applies && cut.Apply() }}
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

func dropReplies(directions *[]schemas.Said) Cut {
	return inEach("", directions, func(said *schemas.Said) Cut { return Drop("", &said.InReplyTo) })
}

func dropDoneSteps(name string, plan *[]schemas.Step, keep int) Cut {
	return dropWhere(name, plan, keep, func(step schemas.Step) bool { return step.Status == schemas.StepDone })
}

// dropChecks spares the last check and the one that explains a failure, lest the rest read as all green.
func dropChecks(name string, checks *[]schemas.Verification, keep int) Cut {
	return Cut{name, func() bool {
		earlier := (*checks)[:max(len(*checks)-1, 0)]
		spared := -1
		for i, check := range earlier {
			if check.Outcome != schemas.OutcomePassed && (spared < 0 || len(check.FailingLines) > 0 || len(earlier[spared].FailingLines) == 0) {
				spared = i
			}
		}
		at := oneIf(spared == 0)
		if len(*checks) <= keep || at >= len(earlier) {
			return false
		}
		*checks = slices.Delete(*checks, at, at+1)
		return true
	}}
}

func dropFailingLines(name string, checks *[]schemas.Verification, keep int) Cut {
	return inEach(name, checks, func(check *schemas.Verification) Cut { return KeepFirst(name, &check.FailingLines, keep) })
}
