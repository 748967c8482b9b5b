package timeline

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
)

const (
	// maxFiles is how many edited files are listed. Timeline.Lost tells of further ones.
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
	Path string // clean and as recorded, which need not be a path on this machine
	// OrPath is the file that was meant if the shell had stayed in the folder of an earlier cd.
	OrPath string
	Last   Moment
	// Began and Ended are when the call of the last edit ran. They are zero if that is not recorded.
	Began, Ended time.Time

	Deleted    bool
	Moved      bool // it was deleted by a move
	Incidental bool // only copied, removed or filled with a program's output
	// Unproven is true if it is known only from commands that may have found no such file, as sed may.
	Unproven bool
	// Rewritten is true if the last edit replaced all of it, and was not the first.
	Rewritten bool
	Undone    Undone

	earlier Fingerprint
	latest  []history.Edit
}

// Undone is what the thread's git commands have done to a file since its last edit.
type Undone struct {
	Discarded bool // put back as HEAD has it, if it is tracked
	Cleaned   bool // removed, if it is untracked
	Maybe     bool // a command ran that may have changed it
	MaybeGone bool // a command ran that may have removed it

	staged bool
}

// Fingerprint returns the text by which the file's edits can be recognised on disk.
func (f File) Fingerprint() Fingerprint {
	taken := f.earlier
	for _, edit := range f.latest {
		taken = taken.after(edit)
	}
	return taken
}

// LastWhole returns the file as the last edit left it, if that wrote all of it and is still held.
func (f File) LastWhole() (content string, isKnown bool) {
	if len(f.latest) == 0 {
		return "", false
	}
	last := f.latest[len(f.latest)-1]
	return last.New, last.Form == history.Whole && last.Op != history.Delete
}

// change is one edit with the way in which it came about.
type change struct {
	history.Edit
	call       *Call
	at         Moment
	orPath     string
	incidental bool
	unproven   bool
}

// ledger keeps the state of every edited file.
type ledger struct {
	files map[string]*File
	// folderNames holds, in lower case, the name of every folder above a file. Most removals then need no search.
	folderNames map[string]bool
	unstaged    []*File // edited since the last git add or commit
	incidental  int     // how many files began as incidental
	editBytes   int
	hasWork     bool // some edit was not incidental
	full        bool
}

func (l *ledger) note(c change) {
	file, isKnown := l.files[c.Path]
	if !isKnown {
		file = l.add(c)
	}
	// A child's events may be read after its parent's later ones.
	if file == nil || file.Last.After(c.at) && !file.Last.inSameConversation(c.at) {
		return
	}
	if file.Undone.Discarded || file.Undone.Cleaned || file.Undone.Maybe {
		l.forgetText(file)
	}
	if !isKnown || file.Undone.staged {
		l.unstaged = append(l.unstaged, file)
	}
	file.Undone = Undone{}
	file.Last = c.at
	file.Began = c.call.At.Time
	file.Ended = c.call.Ended.Time
	file.Deleted, file.Moved = c.Op == history.Delete, false
	file.Rewritten = isKnown && c.Op == history.Write
	file.Incidental = file.Incidental && c.incidental
	file.Unproven = file.Unproven && c.unproven
	if c.orPath == "" {
		file.OrPath = ""
	}
	l.hasWork = l.hasWork || !c.incidental
	l.keepText(file, c.Edit)
}

func (l *ledger) add(first change) *File {
	switch {
	case first.incidental && l.incidental == maxIncidental:
		return nil
	case first.incidental:
		l.incidental++
	case len(l.files)-l.incidental == maxFiles:
		l.full = true
		return nil
	}
	if l.files == nil {
		l.files = map[string]*File{}
		l.folderNames = map[string]bool{}
	}
	file := &File{Path: strings.Clone(first.Path), OrPath: first.orPath, Incidental: true, Unproven: true, earlier: fingerprintBefore(first.Edit)}
	l.files[file.Path] = file
	for name := range strings.SplitSeq(strings.ToLower(path.Dir(file.Path)), "/") {
		l.folderNames[name] = true
	}
	return file
}

func sizeOf(edit history.Edit) int { return len(edit.Old) + len(edit.New) + len(edit.Hunks) }

func (l *ledger) forgetText(file *File) {
	for _, edit := range file.latest {
		l.editBytes -= sizeOf(edit)
	}
	file.earlier = Fingerprint{Original: file.earlier.Original}
	file.latest = nil
}

func (l *ledger) keepText(file *File, edit history.Edit) {
	if len(file.latest) == maxEditsPerFile {
		// The edit that is let go may have replaced any of the earlier lines.
		file.earlier = Fingerprint{Original: file.earlier.Original}
		l.editBytes -= sizeOf(file.latest[0])
	}
	file.latest = appendLatest(file.latest, edit, maxEditsPerFile)
	l.editBytes += sizeOf(edit)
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
func (l *ledger) removeUnder(removal change) {
	pattern := removal.Path
	if !isPattern(pattern) && !l.folderNames[strings.ToLower(path.Base(pattern))] {
		return
	}
	for name, file := range l.files {
		if !file.Deleted && covers(pattern, name) {
			l.note(change{Edit: history.Edit{Path: name, Op: history.Delete}, call: removal.call, at: removal.at, incidental: true})
		}
	}
}

// noteMove follows the source of a move or a copy, and reports whether work has left it.
func (l *ledger) noteMove(source string) (movedWork bool) {
	moved := l.files[source]
	if moved == nil || !moved.Deleted {
		return false
	}
	moved.Moved = true
	if l.folderNames[strings.ToLower(path.Base(source))] {
		for name, file := range l.files {
			movedWork = movedWork || !file.Incidental && file.Last == moved.Last && covers(source, name)
		}
	}
	return movedWork || !moved.Incidental
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?") }

func covers(named, file string) bool {
	if isPattern(named) {
		// path.Match reads all of a pattern even when its start has failed.
		if !strings.HasPrefix(file, named[:strings.IndexAny(named, `*?[\`)]) {
			return false
		}
		matches, _ := path.Match(named, file)
		return matches
	}
	_, isUnder := files.Under(named, file)
	return isUnder
}

// stage notes a git add or commit. What it saved, a discard may leave in place, and another branch may lack.
func (l *ledger) stage() {
	for _, file := range l.unstaged {
		file.Undone.staged = true
	}
	l.unstaged = nil
}

// undo marks the files that a call's git command may have taken edits out of.
func (l *ledger) undo(undo shell.GitStep, call *Call) {
	var named []string
	for _, name := range undo.Paths {
		named = append(named, files.JoinPath(call.Dir, name))
	}
	for name, file := range l.files {
		isNamed := named == nil || slices.ContainsFunc(named, func(named string) bool { return covers(named, name) })
		if !isNamed || file.Last.After(call.Ended) {
			continue
		}
		undone := &file.Undone
		switch {
		case undo.Kind == shell.Clean && !undone.staged && call.RanThrough():
			undone.Cleaned = true
		case undo.Kind == shell.Discard && !undone.staged && call.RanThrough():
			undone.Discarded = true
		default:
			undone.Maybe = true
			undone.MaybeGone = undone.MaybeGone || undone.staged || undo.Kind == shell.Clean
		}
	}
}

func (l *ledger) finish() []File {
	list := make([]File, 0, len(l.files))
	for _, file := range l.files {
		list = append(list, *file)
	}
	slices.SortFunc(list, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortStableFunc(list, func(a, b File) int { return a.Last.Compare(b.Last) })
	return list
}
