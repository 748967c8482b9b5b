package clients

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Start is how a terminal client is opened for a person, with a first prompt.
// It never holds a flag that skips permissions.
type Start struct {
	Program string   // looked for on PATH
	Args    []string // what goes before the prompt
}

// promptLabel goes before a prompt that a client could take for something else.
const promptLabel = "Task: "

// Arguments returns the program's arguments, of which the last is the prompt.
//
// Clients read a single word as a subcommand ("update"), even after "--", and
// give a meaning to a first sign: "-" is a flag, "/" a command, "!" a shell
// line and "@" a file. Such a prompt gets a label, so that it stays text.
func (s Start) Arguments(prompt string) []string {
	first, _ := utf8.DecodeRuneInString(prompt)
	if !unicode.IsLetter(first) || len(strings.Fields(prompt)) < 2 {
		prompt = promptLabel + prompt
	}
	return append(slices.Clone(s.Args), prompt)
}
