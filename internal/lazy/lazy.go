// Package lazy compiles patterns on first use. Every call starts a process, so
// compiling them all at start-up would cost more than most calls do.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles pattern once.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
