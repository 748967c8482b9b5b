package restore

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
)

// content is what is known of a file at one point of a replay.
type content struct {
	Version
	isKnown  bool   // there was something to start from
	isCopy   bool   // the record holds this very text
	isSeen   bool   // it goes back to a text in the record, and not just to git or the disk
	doubt    Reason // the first step since the last whole copy that is not on record
	misfit   bool   // an edit since then had no place
	hasEdits bool
	// lacksStart is true if the file had uncommitted changes before the thread, which are not on record.
	lacksStart bool
}

// replay follows one file through a thread.
type replay struct {
	content
	*rebuilder
	path string
	disk Version

	// bases are the versions that both the thread's and the disk's may descend from, the thread's own start first.
	bases      []Version
	earlier    map[fingerprint]bool
	lastEdit   history.Edit // of those that are recorded exactly
	hasBegun   bool
	isUndone   bool // the thread's last act was to take its edits back
	executable bool
	seenAt     time.Time // when the file was last known whole
	changedAt  time.Time
	headMove   *step    // the latest since the file was last known whole or edited
	stashed    *content // what the thread has put in a stash since its last edit
	// hasOlderStash is true if a stash holds edits from before the latest ones.
	hasOlderStash bool
	isRewound     bool
}

// run replays steps, which are in order, from git's version or from the one given.
func (b *rebuilder) run(path string, steps []step, disk Version, start *Version) *replay {
	r := &replay{rebuilder: b, path: path, disk: disk, earlier: map[fingerprint]bool{}}
	first := slices.IndexFunc(steps, step.isWork)
	if first < 0 {
		return r
	}
	for _, known := range b.recordsOf(path) {
		for _, state := range known.earlier {
			r.earlier[state] = true
		}
	}
	r.startFrom(steps[first].began, start)
	last, lastMove := first, -1
	for i, next := range steps {
		if next.isWork() {
			last = i
		}
		if next.edit.From != "" {
			lastMove = i
		}
	}
	for i, next := range steps {
		switch {
		case i < first && next.act != sight:
		case next.act == sight:
			r.see(next, i > last)
		case next.act == change:
			r.change(next, i == lastMove)
		default:
			r.follow(next)
		}
	}
	// The disk may already hold the edits, and so may a commit whose time cannot be compared.
	if isUnsure := start != nil || steps[first].began.IsZero(); isUnsure && !r.isSeen && len(r.bases) > 0 {
		r.misfit = r.misfit || repeatsLines(r.bases[0].Text, r.Text)
	}
	if moved, isChanged := r.afterHeadMove(); isChanged && r.stashed == nil && !r.lacksEdits(moved) {
		r.set(moved, false)
	}
	if r.stashed != nil { // the edits were put aside, and not given up
		r.content = *r.stashed
		r.distrust(Reason{Kind: Stashed})
	}
	if !r.seenAt.IsZero() {
		r.addBase(r.inGit(justBefore(r.seenAt)))
	}
	return r
}

// justBefore allows for git's times, which are cut to the second.
func justBefore(at time.Time) time.Time {
	if at.IsZero() {
		return at
	}
	return at.Add(-time.Second)
}

func (r *replay) startFrom(began time.Time, start *Version) {
	r.changedAt = justBefore(began)
	r.Version, r.isKnown = r.inGit(r.changedAt)
	r.addBase(r.Version, r.isKnown)
	if start != nil {
		r.Version, r.isKnown = *start, true
	}
}

// inGit gives a committed version the line ends that a checkout gave the file on disk.
func (r *replay) inGit(at time.Time) (Version, bool) {
	version, isKnown := r.committed(r.path, at)
	version.Text = withLineEndsOf(r.disk.Text, version.Text)
	return version, isKnown
}

func (r *replay) addBase(base Version, isKnown bool) {
	if isKnown && !slices.Contains(r.bases, base) {
		r.bases = append(r.bases, base)
		r.earlier[base.fingerprint()] = true
	}
}

func (r *replay) distrust(doubt Reason) {
	if doubt.Kind != NoReason {
		r.isCopy = false
	}
	if doubt.Kind > r.doubt.Kind {
		r.doubt = doubt
	}
}

// set makes a version the file's, whatever came before.
func (r *replay) set(version Version, isCopy bool) {
	r.remember()
	r.content = content{Version: version, isKnown: true, isCopy: isCopy, isSeen: isCopy, hasEdits: r.hasBegun}
	r.headMove = nil
}

func (r *replay) remember() {
	if r.isKnown && r.hasBegun {
		r.earlier[r.fingerprint()] = true
	}
}

func (r *replay) change(made step, isLastMove bool) {
	if !r.hasBegun && r.isKnown {
		r.bases = slices.Insert(slices.DeleteFunc(r.bases, func(base Version) bool { return base == r.Version }), 0, r.Version)
	}
	r.hasBegun = true
	r.remember()
	r.isUndone, r.isRewound = false, false
	if isExact(made.edit) {
		r.lastEdit = made.edit
	}
	switch edit := made.edit; {
	case edit.Op == history.Delete:
		r.set(Version{}, true)
		r.seenAt = made.began
	case edit.Form == history.Whole:
		r.set(existing(edit.New), true)
		r.seenAt = made.began
	case edit.Form == history.Sketch:
	case edit.From != "" && !isLastMove: // the last one replaces all that came before
	case edit.From != "":
		source := r.before(edit.From, made)
		r.content = source.content
		r.executable = source.executable
		r.seenAt = made.began
		r.edit(edit)
	default:
		r.followHeadMove()
		r.edit(edit)
	}
	r.hasOlderStash = r.hasOlderStash || r.stashed != nil
	r.stashed = nil
	r.distrust(made.doubt)
	r.changedAt = made.at.Time
}

func (r *replay) edit(edit history.Edit) {
	edited, how := apply(r.Version, edit)
	if how == misfits || !r.isKnown || !r.isSeen && !r.hasEdits && isApplied(r.Text, edit) {
		r.misfit = true
		r.isCopy = false
		return
	}
	r.isCopy = r.isCopy && edited == r.Version
	r.Version = edited
	// If the very first diff is off, the thread began on uncommitted work, and line numbers prove nothing.
	r.lacksStart = r.lacksStart || how == shifted && edit.Form == history.Diff && !r.isSeen && !r.hasEdits
	r.hasEdits = true
	switch {
	case how == guessed:
		r.distrust(Reason{Kind: Unconfirmed})
	case how == shifted && (!r.lacksStart || edit.Form != history.Diff):
		r.distrust(Reason{Kind: ChangedUnseen})
	}
}

// afterHeadMove returns git's version of the file, if the latest commit, pull or switch made it a new one.
func (r *replay) afterHeadMove() (Version, bool) {
	if r.headMove == nil {
		return Version{}, false
	}
	before, wasKnown := r.inGit(r.changedAt)
	after, isKnown := r.inGit(r.headMove.at.Time)
	return after, wasKnown && isKnown && before != after
}

// followHeadMove relies on git, which changes a file that has uncommitted edits only by committing them.
func (r *replay) followHeadMove() {
	moved, isChanged := r.afterHeadMove()
	switch {
	case !isChanged:
	case moved != r.Version && r.lacksEdits(moved):
		r.distrust(r.headMove.doubt)
	default:
		r.seenAt, r.changedAt = r.headMove.at.Time, r.headMove.at.Time
		r.set(moved, false)
		r.addBase(moved, true)
	}
	r.headMove = nil
}

// lacksEdits reports whether a version is without some of what the thread has done so far.
func (r *replay) lacksEdits(version Version) bool {
	switch {
	case version == r.Version:
		return false
	case !version.Exists, r.earlier[version.fingerprint()]:
		return true
	case len(r.bases) == 0:
		return false
	}
	merged, isClean := merge(r.bases[0].Text, version.Text, r.Text)
	return isClean && merged != version.Text
}

// see takes a copy for the truth, unless it comes after the last edit and shows the very loss that is to be mended.
func (r *replay) see(seen step, isAfterWork bool) {
	if seen.kept.Line > 0 {
		r.check(seen, isAfterWork && !seen.ofEdit)
		return
	}
	version, isKept := r.copyOf(r.path, seen)
	if !isKept || r.stashed != nil && !seen.ofEdit {
		return
	}
	var doubt Reason
	if seen.isWhole() && version.Exists {
		version.Text, doubt = r.asOnDisk(version.Text, seen.kept.Shown)
	}
	isUndo := seen.kept.Undone || r.isRewound
	if isAfterWork && !seen.ofEdit && !isUndo && r.lacksEdits(version) {
		return
	}
	r.set(version, true)
	r.distrust(doubt)
	r.isUndone = r.isUndone || isUndo && len(r.bases) > 0 && version == r.bases[0]
	r.seenAt, r.changedAt = seen.at.Time, justBefore(seen.at.Time)
}

const byteOrderMark = "\uFEFF"

// asOnDisk puts back what clients take out of a text as they read it: CRLF, and a byte order mark.
func (r *replay) asOnDisk(text string, isShown bool) (string, Reason) {
	model := r.Text
	if !r.Exists {
		model = r.disk.Text
	}
	if strings.HasPrefix(model, byteOrderMark) && !strings.HasPrefix(text, byteOrderMark) {
		text = byteOrderMark + text
	}
	switch plain := withLF(model); {
	case text == plain, isShown && text+"\n" == plain:
		return model, Reason{}
	case hasCRLF(model) && !isAllCRLF(model) && !hasCRLF(text):
		return text, Reason{Kind: ChangedUnseen}
	}
	return withLineEndsOf(model, text), Reason{}
}

// check compares an excerpt with the replay. One from after the work may show the loss, and then proves nothing.
func (r *replay) check(seen step, mayShowLoss bool) {
	if seen.ofEdit && r.doubt.Kind == Unconfirmed && seen.at.Time.Equal(r.changedAt) {
		r.doubt = Reason{}
	}
	isLoss := mayShowLoss && slices.ContainsFunc(r.bases, seen.agreesWith)
	if r.isKnown && !r.misfit && r.stashed == nil && !isLoss && !seen.agreesWith(r.Version) {
		r.distrust(Reason{Kind: ChangedUnseen})
	}
}

func (s step) agreesWith(version Version) bool {
	rest := strings.TrimPrefix(version.Text, byteOrderMark)
	for range s.kept.Line - 1 {
		var hasMore bool
		if _, rest, hasMore = strings.Cut(rest, "\n"); !hasMore {
			break
		}
	}
	trim := strings.TrimSpace
	if s.kept.Shown {
		trim = func(line string) string { return strings.TrimRight(line, "\r\n") }
	}
	for expected := range strings.Lines(strings.TrimPrefix(s.text, byteOrderMark)) {
		var line string
		if line, rest, _ = strings.Cut(rest, "\n"); trim(line) != trim(expected) {
			return false
		}
	}
	return true
}

// follow takes a step that is neither an edit nor a copy.
func (r *replay) follow(next step) {
	switch next.act {
	case distrust:
		r.followHeadMove() // only a commit that comes after it can show what it did
		r.distrust(next.doubt)
	case moveHead:
		r.headMove = &next
	case rewind:
		r.isRewound = true
	case makeExecutable:
		r.executable = true
	case unstash:
		r.unstash(next.doubt)
	default:
		r.putAway(next)
	}
}

// putAway follows a git command that takes uncommitted work out of the working tree.
func (r *replay) putAway(next step) {
	head, isKnown := r.inGit(next.at.Time)
	switch {
	case !isKnown:
		r.distrust(cmp.Or(next.doubt, Reason{Kind: ChangedUnseen}))
	case next.act == stashAll, next.act == stash && head.Exists:
		if head != r.Version {
			r.stashed = new(r.content)
			r.set(head, false)
			r.distrust(next.doubt)
		}
	case head.Exists == (next.act == clean): // one is for tracked files, the other for the rest
	case next.doubt.Kind != NoReason:
		r.distrust(next.doubt)
	default:
		r.set(head, false)
		r.addBase(head, true)
		r.isUndone = true
	}
}

func (r *replay) unstash(doubt Reason) {
	switch {
	case r.stashed != nil:
		r.content = *r.stashed
	case r.hasOlderStash:
		r.distrust(doubt)
	}
	r.stashed = nil
}
