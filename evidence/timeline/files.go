package timeline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

const (
	maxFiles = 5000
	// maxIncidental keeps copies and removals from using up the room for edits.
	maxIncidental = 2000
	// A file is recognised on disk by its latest edits, so only those are kept,
	// and their fingerprint is taken only for the thread that is reported.
	maxEditsPerFile = 6
	maxEditBytes    = 4 << 20
)

// File is a file that a thread changed.
type File struct {
	Path       string // clean and as recorded, which need not be a path on this machine
	Last       Moment
	Deleted    bool
	Incidental bool // only copied, removed or filled with a program's output
	// MaybeUndone is true if the thread afterwards ran a git command that can take edits back.
	MaybeUndone bool

	earlier Fingerprint
	latest  []history.Edit
}

// Fingerprint returns the lines by which the file's edits can be recognised on disk.
func (f File) Fingerprint() Fingerprint {
	taken := f.earlier
	for _, edit := range f.latest {
		taken = taken.After(edit)
	}
	return taken
}

// ledger keeps the state of every edited file.
type ledger struct {
	files map[string]*File
	// folderNames holds, in lower case, the name of every folder above a file. Most removals then need no search.
	folderNames map[string]bool
	incidental  int // how many files began as incidental
	editBytes   int
	discarded   Moment // the last git command that may have thrown edits away
	hasWork     bool   // some edit was not incidental
	full        bool
}

func (l *ledger) note(edit history.Edit, at Moment, incidental bool) {
	file := l.files[edit.Path]
	if file == nil {
		file = l.add(edit, incidental)
		if file == nil {
			return
		}
	}
	if file.Last.After(at) && !file.Last.inSameConversation(at) {
		return // a child's events may be read after its parent's later ones
	}
	file.Last = at
	file.Deleted = edit.Op == history.Delete
	file.Incidental = file.Incidental && incidental
	l.hasWork = l.hasWork || !incidental
	l.keepText(file, edit)
}

func (l *ledger) add(first history.Edit, incidental bool) *File {
	switch {
	case incidental && l.incidental == maxIncidental:
		return nil
	case incidental:
		l.incidental++
	case len(l.files)-l.incidental == maxFiles:
		l.full = true
		return nil
	}
	if l.files == nil {
		l.files = map[string]*File{}
		l.folderNames = map[string]bool{}
	}
	file := &File{Path: strings.Clone(first.Path), Incidental: true, earlier: FingerprintBefore(first)}
	l.files[file.Path] = file
	for name := range strings.SplitSeq(strings.ToLower(path.Dir(file.Path)), "/") {
		l.folderNames[name] = true
	}
	return file
}

func (l *ledger) keepText(file *File, edit history.Edit) {
	if len(file.latest) == maxEditsPerFile {
		// The edit that is let go may have replaced any of the earlier lines.
		file.earlier = Fingerprint{Original: file.earlier.Original}
		l.editBytes -= len(file.latest[0].Old) + len(file.latest[0].New)
	}
	file.latest = appendLatest(file.latest, edit, maxEditsPerFile)
	l.editBytes += len(edit.Old) + len(edit.New)
	if l.editBytes <= maxEditBytes {
		return
	}
	for _, file := range l.files {
		file.earlier = file.Fingerprint()
		file.latest = nil
	}
	l.editBytes = 0
}

// removeUnder takes a removed pattern or folder to mean those of the thread's files that it covers.
func (l *ledger) removeUnder(pattern string, at Moment) {
	isPattern := strings.ContainsAny(pattern, "*?")
	if !isPattern && !l.folderNames[strings.ToLower(path.Base(pattern))] {
		return
	}
	for name, file := range l.files {
		if !file.Deleted && covers(pattern, name, isPattern) {
			l.note(history.Edit{Path: name, Op: history.Delete}, at, true)
		}
	}
}

func covers(removed, file string, isPattern bool) bool {
	if isPattern {
		matches, _ := path.Match(removed, file)
		return matches
	}
	_, isUnder := history.Under(removed, file)
	return isUnder
}

func (l *ledger) finish() []File {
	files := make([]File, 0, len(l.files))
	for _, file := range l.files {
		file.MaybeUndone = l.discarded.After(file.Last)
		files = append(files, *file)
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(files, func(a, b File) int { return a.Last.Compare(b.Last) })
	return files
}
