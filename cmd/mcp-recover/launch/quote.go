package launch

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// BashWord quotes a word only if bash would otherwise change it.
func BashWord(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return strconv.Quote(word) // It holds a NUL, which no path or argument can.
	}
	return quoted
}
