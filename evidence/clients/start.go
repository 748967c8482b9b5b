package clients

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Start is how a terminal client is opened for a person. It never holds a flag that skips permissions.
// The proof tries each with the real client.
type Start struct {
	Program string   // looked for on PATH
	Args    []string // what goes before a first prompt
	// Grant lets it read one more folder during this run. In it, {folder} stands for that folder.
	Grant   Grant
	Mention Mention

	// Alone are the arguments with which its work ends when its process does.
	Alone []string
	// Reopens is true if a first prompt may follow the command that reopens a session.
	Reopens bool
	// HidesLimit is true if its history shows no usage limit while it is open.
	HidesLimit bool
	// RecordsRetries is true if brief throttling looks like a usage limit in its history, until a retry gets through.
	RecordsRetries bool

	// SessionVariable names the session in the environment of a command that it runs.
	SessionVariable string
	// Markers are the other variables by which a program knows that this client started it.
	Markers []string
}

// Mention is how a first prompt has the client attach a file.
type Mention int

// The ways to mention a file. Each but the first begins with an at sign.
const (
	NoMention   Mention = iota // its model must read the file
	ByPath                     // the absolute path
	FromProject                // likewise, but some releases take its "/" for the project's folder
)

// Grant is an argument, or a variable as NAME=value. Both are empty if the client reads a temporary file unasked.
type Grant struct{ Argument, Variable string }

// promptLabel goes before a prompt that a client could take for something else.
const promptLabel = "Task: "

// Arguments returns the arguments that give the program a first prompt.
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

// Markers lists the variables that tell a program that it runs within a client's session.
func Markers() []string {
	return gather(func(row Client) []string {
		if row.Start.SessionVariable == "" {
			return row.Start.Markers
		}
		return append([]string{row.Start.SessionVariable}, row.Start.Markers...)
	})
}
