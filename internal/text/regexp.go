package text

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles pattern once.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
