// Package shell says what a command line does, without running it: which
// checks it holds, which files it edits, what it does to the repository, and what
// it would need consent for. Analyze gives all of that; Quote and InFolder write
// command lines.
//
// Every dialect is parsed into the syntax tree of a POSIX shell, and one walker
// reads that tree. What is known about programs is kept in tables.
package shell

import (
	"cmp"
	"time"

	"mcp-recover/evidence/history"
)

// UnknownDir is the Dir after a cd whose target is not literal.
const UnknownDir = "?"

// Line is the analysis of one command line.
type Line struct {
	Dialect  Dialect // what it was read as; never AnyWindows
	Checks   []Check
	Edits    []Edit
	Reads    []string   // the files that it prints, relative to where it started, or absolute
	Risk     Risk       // that of its first command to have one, or ""
	RiskText string     // that command, as written
	Git      []GitStep  // in order
	EndDir   string     // where it leaves the shell, named as a Check's Dir is
	Rewrites []string   // the files that a formatter rewrites, named as Reads are; "dir/*.go" stands for such files at any depth
	Scratch  []string   // temporary paths that it names
	Programs [][]string // the words of each program that may run for long
	Echoes   []string   // what it prints by itself
	// StatusLabels is the text before each `echo $?` that follows a check, which then counts as deciding.
	StatusLabels []string
	// OnlyChecksCanFail is true when a failing exit status can only be a check's.
	OnlyChecksCanFail bool

	mayChange bool // it is not known to leave everything as it was
	mayWrite  bool // it runs something other than checks and reads
}

// OnlyLooks reports whether the line can be shown to change nothing.
func (l Line) OnlyLooks() bool { return !l.mayChange }

// MayWrite reports whether the line runs something other than checks and reads.
func (l Line) MayWrite() bool { return l.mayWrite }

// Check is one test, lint or build command within a line.
type Check struct {
	Text      string // as written, behind the variables that the line set for it; it runs in Dir
	Key       string // equal for two runs of the same check
	Dir       string // relative to where the line started, or absolute
	Kind      Kind
	Toolchain Toolchain
	Indirect  bool // a task or a script, which may run anything and may swallow a failure
	Proof     Proof
	Skips     bool          // it was told to build its tests but not to run them
	IsSeries  bool          // its output ends with the last of several runs, whatever became of the others
	Timeout   time.Duration // the limit set by a wrapper such as timeout, or 0
	Decides   bool          // it must have run and passed for the line to succeed
	Last      bool          // no program that may fail comes after it
	Signals   Signals
	View      View

	scope *scope
}

// View is how much of a command's output reaches the transcript.
type View struct {
	Hidden        bool // sent to a file or captured
	Filtered      bool // through grep or the like, so silence proves nothing
	HidesFailures bool // through a filter that would not let a failure show
	HeadLines     int  // cut after this many lines
	TailLines     int  // cut down to this many last lines
}

// and is the view through both.
func (v View) and(other View) View {
	v.Hidden = v.Hidden || other.Hidden
	v.Filtered = v.Filtered || other.Filtered
	v.HidesFailures = v.HidesFailures || other.HidesFailures
	v.TailLines = cmp.Or(other.TailLines, v.TailLines)
	if v.HeadLines == 0 || other.HeadLines > 0 && other.HeadLines < v.HeadLines {
		v.HeadLines = other.HeadLines
	}
	return v
}

// Kind is what a check proves.
type Kind int

// The kinds of check.
const (
	Test Kind = iota
	Lint
	Build
)

// Proof is what a check must show, beyond an exit status of 0, to have passed.
type Proof int

// The sorts of proof.
const (
	StatusAlone Proof = iota
	AnyOutput         // it also exits with 0 when there is nothing to run
	Summary           // it always sums up, unless it found no tests or one of them ended the process
)

// Toolchain is the family of tools that a check belongs to.
type Toolchain int

// The tool chains.
const (
	AnyToolchain Toolchain = iota // a task runner, a script, or a tool of none of these
	Go
	Python
	JavaScript
	Rust
	JVM
	DotNet
	Ruby
	PHP
	C
)

// Edit is a change that a line makes to a file.
type Edit struct {
	history.Edit
	Dir         string
	Incidental  bool // a copy, removal or captured output, which is often no part of the work
	AfterCheck  bool
	Conditional bool // it may not have been made, even if the line succeeded
	Last        bool // nothing follows it, so a failure of the line is its own
}

// Analyze accepts any text. Of one that does not parse, the first line is read
// as plain words, and it may have changed anything.
func Analyze(text string, dialect Dialect) Line {
	if line, isKnown := takeForeseen(text, dialect); isKnown {
		return line
	}
	w, _ := walkers.Get().(*walker)
	defer w.release()
	w.dialect = dialect.resolve(text)
	w.line.Dialect = w.dialect
	w.script(text, flow{decides: true, exitDecides: true})
	w.line.OnlyChecksCanFail = w.checkDecides && !w.otherDecides
	w.line.EndDir = w.dir
	return w.line
}
