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
func KeepFirst[T any](name string, list *[]T, keep int) Cut { return thin(name, list, keep, first) }

func keepLast[T any](name string, list *[]T, keep int) Cut { return thin(name, list, keep, Last) }

// thin takes a quarter of the surplus at a time, so that a long list needs few rounds.
func thin[T any](name string, list *[]T, keep int, part func([]T, int) []T) Cut {
	return Cut{name, func() bool {
		drop := (max(len(*list)-keep, 0) + 3) / 4
		*list = part(*list, len(*list)-drop)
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

// lastResort makes every budget reachable. Each of its cuts shortens the longest fields of one kind by a fifth, down to a floor.
func lastResort(result schemas.Result) []Cut {
	level := func(kind fieldKind, floor int) Cut {
		return Cut{Apply: func() bool {
			var fields []field
			longest := 0
			for f := range fieldsOf(result) {
				if f.kind == kind && f.Len() > floor && f.name != "truncated" {
					fields = append(fields, f)
					longest = max(longest, f.Len())
				}
			}
			for _, f := range fields {
				if f.cutTo(max(longest*4/5, floor)) {
					noteCuts(result.Footer(), f.name)
				}
			}
			return len(fields) > 0
		}}
	}
	return []Cut{
		level(textField, 240), level(listField, 3), level(textField, 100), level(identifierField, 300), level(listField, 1),
		level(textField, 40), level(identifierField, 60), level(textField, 12), level(identifierField, 8), level(textField, 6),
	}
}

// cutTo reports whether the field was longer.
func (f field) cutTo(length int) bool {
	switch {
	case f.Len() <= length:
		return false
	case f.kind == listField:
		f.SetLen(length)
	default:
		f.SetString(text.Shorten(f.String(), length))
	}
	return true
}
