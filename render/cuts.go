package render

// KeepFirst drops items from the end of a list, down to keep.
func KeepFirst[T any](name string, list *[]T, keep int) Cut {
	return Cut{name, func() bool {
		drop := dropCount(len(*list), keep)
		*list = (*list)[:len(*list)-drop]
		return drop > 0
	}}
}

// KeepLast drops items from the start of a list, down to keep.
func KeepLast[T any](name string, list *[]T, keep int) Cut {
	return Cut{name, func() bool {
		drop := dropCount(len(*list), keep)
		*list = (*list)[drop:]
		return drop > 0
	}}
}

// dropCount takes a quarter at a time, so that a long list needs few rounds.
func dropCount(length, keep int) int {
	return (max(length-keep, 0) + 3) / 4
}

// Shorten clips a text by stages, down to floor bytes.
func Shorten(name string, text *string, floor int) Cut {
	return Cut{name, func() bool { return shortenByStage(text, floor) }}
}

// ShortenEach clips one text in every item of a list by stages, down to floor bytes.
func ShortenEach[T any](name string, list *[]T, floor int, text func(*T) *string) Cut {
	return Cut{name, func() bool {
		changed := false
		for i := range *list {
			changed = shortenByStage(text(&(*list)[i]), floor) || changed
		}
		return changed
	}}
}

func shortenByStage(text *string, floor int) bool {
	before := len(*text)
	*text = shorten(*text, max(before*3/4, floor, 8))
	return len(*text) < before
}

// Drop empties a field.
func Drop[T comparable](name string, value *T) Cut {
	return Cut{name, func() bool {
		var zero T
		had := *value != zero
		*value = zero
		return had
	}}
}
