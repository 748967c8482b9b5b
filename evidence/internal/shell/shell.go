// Package shell says what a command line does, without running it: which
// checks it holds, which files it edits, and what it would need consent for.
package shell

import (
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/history"
)

const maxNesting = 4

// Line is the analysis of one command line.
type Line struct {
	Checks      []Check
	Edits       []Edit
	Risk        string // the first outward or destructive action, such as "push"
	Git         GitEffect
	TreeChanges []TreeChange // in order
	Scratch     []string     // temporary paths that it names
	Programs    [][]string   // the words of each program that may run for long
	Echoes      []string     // what it prints by itself
	// StatusLabels is the text before each `echo $?` that follows a check, which then counts as deciding.
	StatusLabels []string
	// Blames is true when a failing exit status can only be a check's.
	Blames bool
}

// Check is one test, lint or build command within a line.
type Check struct {
	Text    string // as written
	Key     string // equal for two runs of the same check
	Dir     string // relative to where the line started, or absolute
	Kind    Kind
	Narrow  bool // it picks tests by name, or sets variables of its own
	Decides bool // had it failed, the line would have failed
	View    View
}

// View is how much of a command's output reaches the transcript.
type View struct {
	Hidden    bool // sent to a file or captured
	Filtered  bool // through grep or the like, so silence proves nothing
	OnlyGood  bool // through a filter that would not let a failure show
	HeadLines int  // cut after this many lines
}

// Edit is a change that a line makes to a file.
type Edit struct {
	history.Edit
	Dir        string
	Incidental bool // a copy, removal or captured output, which is often no part of the work
	AfterCheck bool
	Last       bool // nothing follows it, so a failure of the line is its own
}

// Analyze accepts any text. What does not parse is read as plain words.
func Analyze(text string, _ Dialect) Line {
	if isPlainLook(text) {
		return Line{}
	}
	return analyze(text)
}

// parsers are reused because each holds several kilobytes of buffers.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func analyze(text string) Line {
	w := &walker{}
	w.script(text, flow{decides: true}, 0)
	return w.line
}

// command is one program with its wrappers taken off.
type command struct {
	program string
	args    []string // "" stands for a word that is not literal
	path    string
	text    string
}

// UnknownDir is the Dir after a cd whose target is not literal.
const UnknownDir = "?"
