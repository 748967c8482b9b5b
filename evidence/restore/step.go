package restore

import (
	"hash/maphash"
	"path"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
)

// act is what a step does to a file.
type act int

const (
	change   act = iota // an edit
	sight               // the client kept a copy or an excerpt
	distrust            // something may have changed it
	discard             // git took it back to HEAD
	clean               // git removed it, if it is untracked
	stash
	stashAll // untracked files too
	unstash
	moveHead // a commit, a pull, a switch
	rewind   // the user withdrew turns, perhaps with their edits
	makeExecutable
)

// step is one thing that happened to a file.
type step struct {
	act   act
	at    timeline.Moment
	began time.Time // when the call of a change began
	doubt Reason    // why the file is not known exactly afterwards

	edit history.Edit

	kept   history.Copy
	text   string // kept's, decoded
	ofEdit bool   // the copy came with an edit, and so shows the thread's own work

	// reach is the file, folder or pattern that a sweep applies to, or "" for all.
	reach string
}

func (s step) isWork() bool { return s.act == change }

// isRelocation is true of a removal, a move and a copy, which may also be a folder's.
func (s step) isRelocation() bool {
	return s.isWork() && (s.edit.Op == history.Delete || s.edit.From != "")
}

// isWhole reports whether the step itself holds all of the file.
func (s step) isWhole() bool {
	if s.act == change {
		return s.edit.Form == history.Whole && s.edit.Op != history.Delete
	}
	return s.act == sight && s.kept.Line == 0 && s.kept.File == "" && s.kept.Tree == ""
}

// compare goes by the clock for a side copy, which may be listed long after it was taken.
func (s step) compare(other step) int {
	if !s.kept.At.IsZero() || !other.kept.At.IsZero() {
		return s.at.Time.Compare(other.at.Time)
	}
	return s.at.Compare(other.at)
}

// reaches reports whether a sweep applies to a file. A formatter's "dir/*.go" goes to any depth.
func (s step) reaches(file string) bool {
	if _, isUnder := files.Under(s.reach, file); isUnder || s.reach == "" {
		return true
	}
	star := strings.IndexAny(s.reach, "*?[{")
	if star < 0 {
		return false
	}
	if s.act == distrust {
		matches, _ := path.Match(path.Base(s.reach), path.Base(file))
		return strings.HasPrefix(file, s.reach[:star]) && (matches || strings.Contains(s.reach, "{") || strings.HasSuffix(s.reach, "*"))
	}
	for name := file; len(name) > star; name = path.Dir(name) {
		if matches, _ := path.Match(s.reach, name); matches {
			return true
		}
	}
	return false
}

// Version is a file's content at some time. Its zero value means that there was no file.
type Version struct {
	Text   string
	Exists bool
}

func existing(text string) Version { return Version{text, true} }

// fingerprint tells versions apart, whatever their line ends.
type fingerprint uint64

var seed = maphash.MakeSeed()

func (v Version) fingerprint() fingerprint {
	if !v.Exists {
		return 0
	}
	return fingerprint(maphash.String(seed, withLF(v.Text)))
}

func withLF(text string) string   { return strings.ReplaceAll(text, "\r\n", "\n") }
func withCRLF(text string) string { return strings.ReplaceAll(withLF(text), "\n", "\r\n") }
func hasCRLF(text string) bool    { return strings.Contains(text, "\r\n") }

func isAllCRLF(text string) bool {
	return hasCRLF(text) && strings.Count(text, "\r\n") == strings.Count(text, "\n")
}

// withLineEndsOf gives text that has only LF the CRLF of a model that has only those.
func withLineEndsOf(model, text string) string {
	if isAllCRLF(model) && !hasCRLF(text) {
		return withCRLF(text)
	}
	return text
}
