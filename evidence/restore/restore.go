// Package restore rebuilds the files that a thread edited, and writes back what
// the disk has lost. It never runs a recorded command.
//
// A Journal collects the steps while the thread is read. Each file's steps are
// then replayed from its latest whole copy, or from git, and the outcome is
// merged with what the disk holds now.
package restore

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Outcome is a thread's files, rebuilt and compared with the disk.
type Outcome struct {
	Thread *checkout.Placed // nil if there is none, or there are Rivals
	Rivals []search.Entry   // threads that are about as likely
	Files  []File
	// LiveWork is the evidence that something is at work in the checkout, so that nothing may be written.
	LiveWork []string
}

// File is the verdict on one file.
type File struct {
	Path   string // relative to the checkout's root
	State  schemas.RestoreState
	Basis  schemas.RestoreBasis
	Reason Reason
	// OnDisk and Rebuilt are equal unless there is something that could be written.
	OnDisk, Rebuilt Version
	// IsDue is true if it is written when the user agrees.
	IsDue     bool
	IsWritten bool

	executable bool
	movedTo    string
}

// Reason says why a file is not simply restored.
type Reason struct {
	Kind   ReasonKind
	Detail string
}

// ReasonKind is the sort of a Reason. Each comment names what Detail holds, if anything.
type ReasonKind int

// The sorts of reason. Those up to NotRecorded make a file partial, and the later of them outweigh the earlier.
const (
	NoReason      ReasonKind = iota
	Unconfirmed              // clients differ in whether a removal takes the line break after it
	Damaged                  // the transcript has gaps
	Rewritten                // the formatter or script that may have changed it
	Unfinished               // the command or tool that may not have made its edit
	ChangedUnseen            // the record shows other text than the replay gives
	OtherFolder              // where else a command may have written it
	FolderMoved
	Stashed     // by the thread itself
	NotRecorded // the command or tool whose change is not on record

	LacksStart // the thread began on uncommitted changes that are not on record
	Misfit     // an edit has no place, or several
	NoBase     // there is nothing to apply the edits to
	Clash
	DeletedSince
	Elsewhere // the stash or branch that holds the edits
	MovedTo   // the new name, which cannot be restored
	NotText
	TooLarge
	NotEdited
	Outside
	Unreadable // the system's words
	NotWritten // likewise
)

// rebuilder holds what the replays of one thread share.
type rebuilder struct {
	*sources
	journal  *Journal
	recorded map[string][]string // for each file, the paths that the record calls it by
	names    map[string]string   // the reverse
}

// Plan judges every file that a thread edited, or only the named ones, and writes
// nothing. inspected is the recovery's view of them, which settles what cannot be rebuilt.
func Plan(ctx context.Context, env host.Env, journal *Journal, thread *checkout.Placed, inspected []checkout.File, named []string) []File {
	journal.finish()
	b := &rebuilder{journal: journal, recorded: map[string][]string{}, names: map[string]string{}}
	for _, recorded := range slices.Sorted(maps.Keys(journal.files)) {
		b.name(thread, recorded)
	}
	for source := range journal.sources {
		b.name(thread, source)
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(b.recorded)), func(file string) bool { return !filepath.IsLocal(file) })
	b.sources = newSources(ctx, env, thread, paths)
	views := map[string]*checkout.File{}
	for i, file := range inspected {
		views[file.Path] = &inspected[i]
	}
	wanted, verdicts := resolveNamed(thread.Checkout.Root, named)
	var ignored []string
	if repo := thread.Checkout.Repo; repo != nil {
		ignored = repo.Ignored(ctx, paths...)
	}
	for _, path := range paths {
		if ctx.Err() != nil || len(named) > 0 && !wanted[path] && !b.isMoveTarget(path) {
			continue
		}
		file, isWork := b.judge(path, views[path], wanted[path])
		if isWork && (file.State != schemas.RestoreUnrecoverable || wanted[path] || !slices.Contains(ignored, path)) {
			verdicts = append(verdicts, file)
		}
	}
	keepMovedFiles(verdicts)
	return onlyNamed(verdicts, wanted, len(named) > 0)
}

// name gives a recorded path its name in the checkout. One outside keeps its own, since it may be moved in.
func (b *rebuilder) name(thread *checkout.Placed, recorded string) {
	if b.names[recorded] != "" {
		return
	}
	name := "/" + recorded
	if rel, isInside := thread.Locate(recorded); isInside {
		if rel, isInside = inTree(thread.Checkout.Root, rel); isInside {
			name = rel
		}
	}
	b.names[recorded] = name
	b.recorded[name] = append(b.recorded[name], recorded)
}

// inTree follows every symlink of a path, and reports whether it stays in the working tree and out of .git.
func inTree(root, path string) (string, bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	rel, isInside := files.Within(files.Resolve(root), files.Resolve(path))
	rel = filepath.ToSlash(rel)
	isGits := slices.ContainsFunc(strings.Split(rel, "/"), func(part string) bool { return strings.EqualFold(strings.TrimRight(part, ". "), ".git") })
	return rel, isInside && rel != "." && !isGits
}

func resolveNamed(root string, named []string) (wanted map[string]bool, refused []File) {
	wanted = map[string]bool{}
	for _, path := range named {
		if rel, isInside := inTree(root, path); isInside {
			wanted[rel] = true
		} else {
			refused = append(refused, File{Path: path, State: schemas.RestoreUnrecoverable, Reason: Reason{Kind: Outside}})
		}
	}
	return wanted, refused
}

// onlyNamed gives every named path a verdict, and drops the others.
func onlyNamed(verdicts []File, wanted map[string]bool, isNarrowed bool) []File {
	if !isNarrowed {
		return verdicts
	}
	verdicts = slices.DeleteFunc(verdicts, func(file File) bool { return !wanted[file.Path] && file.Reason.Kind != Outside })
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		if !slices.ContainsFunc(verdicts, func(file File) bool { return file.Path == path }) {
			verdicts = append(verdicts, File{Path: path, State: schemas.RestoreUnrecoverable, Reason: Reason{Kind: NotEdited}})
		}
	}
	return verdicts
}

// stepsOf returns a file's steps and the sweeps that reach it, in order.
func (b *rebuilder) stepsOf(path string) []step {
	var steps []step
	for _, recorded := range b.recorded[path] {
		if known := b.journal.files[recorded]; known != nil {
			steps = append(steps, known.steps...)
		}
	}
	own := slices.Clone(steps)
	for _, sweep := range b.journal.sweeps {
		if !slices.ContainsFunc(b.recorded[path], sweep.reaches) {
			continue
		}
		// The removal of a folder counts from the file's first edit on, and does not outlast an edit of the same line.
		hasBegun := slices.ContainsFunc(own, func(s step) bool { return s.isWork() && s.compare(sweep) < 0 })
		if !sweep.isWork() || hasBegun && !slices.ContainsFunc(own, func(s step) bool { return s.isWork() && s.at == sweep.at }) {
			steps = append(steps, sweep)
		}
	}
	slices.SortStableFunc(steps, step.compare)
	return withFewTrees(steps)
}

// withFewTrees keeps the snapshots that matter: the last before the work, the first after it, and the last of all.
func withFewTrees(steps []step) []step {
	var kept, trees []step
	hasBegun := false
	for _, next := range steps {
		if next.kept.Tree != "" {
			trees = append(trees, next)
			continue
		}
		if len(trees) > 0 && next.isWork() && !hasBegun {
			kept = append(kept, trees[len(trees)-1])
		}
		if next.isWork() || next.act == distrust {
			trees = nil
		}
		hasBegun = hasBegun || next.isWork()
		kept = append(kept, next)
	}
	if len(trees) > 2 {
		trees = []step{trees[0], trees[len(trees)-1]}
	}
	kept = append(kept, trees...)
	slices.SortStableFunc(kept, step.compare)
	return kept
}

// before replays the source of a move or a copy up to that step.
func (b *rebuilder) before(recorded string, move step) *replay {
	path := b.names[recorded]
	steps := slices.DeleteFunc(b.stepsOf(path), func(s step) bool {
		order := s.compare(move)
		return order > 0 || order == 0 && (s.edit.Op == history.Delete || s.edit.From != "")
	})
	if !slices.ContainsFunc(steps, step.isWork) {
		steps = append(steps, step{act: change, at: move.at, began: move.began, edit: history.Edit{Form: history.Unchanged}})
	}
	source := b.run(path, steps, Version{}, nil)
	if known := b.journal.files[recorded]; known != nil && known.droppedUntil.After(move.at) {
		source.distrust(Reason{Kind: ChangedUnseen})
	}
	return source
}

func (b *rebuilder) isMoveTarget(path string) bool {
	return slices.ContainsFunc(b.stepsOf(path), func(s step) bool { return s.edit.From != "" })
}

// judge reports false for a file that is no part of the work, such as one that the thread made and removed again.
func (b *rebuilder) judge(path string, view *checkout.File, isNamed bool) (File, bool) {
	file := File{Path: path}
	disk, err := readDisk(b.thread.Checkout.Root, path)
	if err != nil {
		file.State, file.Reason = schemas.RestoreUnrecoverable, Reason{Unreadable, files.Reason(err)}
		return file, view != nil
	}
	file.OnDisk, file.Rebuilt = disk, disk
	steps := b.stepsOf(path)
	r := b.run(path, steps, disk, nil)
	if (r.misfit || r.lacksStart || r.doubt.Kind == ChangedUnseen) && disk.Exists {
		// The thread may have started from uncommitted work that is still there.
		if again := b.run(path, steps, disk, &disk); !again.misfit && (r.misfit || again.doubt.Kind == NoReason && !again.lacksStart) {
			r = again
		}
	}
	isGone := r.isKnown && r.hasEdits && !r.Exists
	if !r.hasBegun || r.isUndone || isGone && !slices.ContainsFunc(r.bases, func(base Version) bool { return base.Exists }) {
		return file, false
	}
	if len(b.thread.Report.Problems) > 0 {
		r.distrust(Reason{Kind: Damaged})
	}
	r.distrust(b.doubtOfFolder(path))
	r.judge(&file, view, isNamed)
	return file, true
}

// doubtOfFolder allows for a shell that stayed in the folder of an earlier cd, which not all clients record.
func (b *rebuilder) doubtOfFolder(path string) Reason {
	for _, file := range b.thread.Timeline.Files {
		if file.OrPath == "" || b.names[file.Path] != path {
			continue
		}
		other, isInside := b.thread.Locate(file.OrPath)
		_, err := files.Confine(b.thread.Checkout.Root, filepath.Dir(other))
		if committed, _ := b.committed(path, file.Began); isInside && err == nil && !committed.Exists {
			return Reason{OtherFolder, other}
		}
	}
	return Reason{}
}

func readDisk(root, path string) (Version, error) {
	data, _, err := files.ReadBytes(root, path)
	if errors.Is(err, fs.ErrNotExist) {
		return Version{}, nil
	}
	return existing(string(data)), err
}

func (r *replay) addDropped() {
	for _, recorded := range r.recorded[r.path] {
		if known := r.journal.files[recorded]; known != nil {
			for _, state := range known.earlier {
				r.earlier[state] = true
			}
		}
	}
}

func (r *replay) judge(file *File, view *checkout.File, isNamed bool) {
	isSure := r.doubt.Kind == NoReason
	isRebuilt := r.hasEdits && (!r.misfit || !isSure)
	merged, obstacle := r.disk, Reason{}
	if isRebuilt {
		merged, obstacle = r.onto(isNamed)
	}
	isUntouched := !r.disk.Exists || slices.Contains(r.bases, r.disk)
	looksPresent := !isUntouched && (view == nil || !view.Lost)
	isHeld := isRebuilt && obstacle.Kind == NoReason && merged == r.disk
	switch {
	case isHeld && (r.doubt.Kind != NotRecorded || r.disk != r.Version),
		looksPresent && !isHeld && (!isRebuilt || !isSure && !r.earlier[r.disk.fingerprint()]):
		file.State = schemas.RestorePresent
		return
	case !isRebuilt && !isSure:
		file.State, file.Reason = schemas.RestoreUnrecoverable, r.doubt
	case !isRebuilt && !r.disk.Exists && !r.Exists:
		file.State, file.Reason = schemas.RestoreUnrecoverable, Reason{Kind: NoBase}
	case !isRebuilt:
		file.State, file.Reason = schemas.RestoreConflict, Reason{Kind: Misfit}
	case len(merged.Text) > files.MaxSize:
		file.State, file.Reason = schemas.RestoreUnrecoverable, Reason{Kind: TooLarge}
	case obstacle.Kind != NoReason:
		file.State, file.Reason = schemas.RestoreConflict, obstacle
	default:
		file.State, file.Reason, file.Basis = schemas.RestoreRestorable, r.doubt, schemas.BasisReplay
		if !isSure {
			file.State = schemas.RestorePartial
		}
		if isSure && r.lacksStart {
			file.Reason = Reason{Kind: LacksStart}
		}
		if r.isCopy {
			file.Basis = schemas.BasisCopy
		}
		file.Rebuilt = merged
		file.IsDue = merged != r.disk && (isNamed || isSure && (view == nil || view.Elsewhere == ""))
		file.executable = r.executable
		file.movedTo = r.movedTo()
	}
	if view != nil && view.Elsewhere != "" {
		file.Reason = Reason{Elsewhere, view.Elsewhere}
	}
}

// onto returns the disk's version with the thread's edits, or what stands in the way.
func (r *replay) onto(isNamed bool) (Version, Reason) {
	disk := r.disk
	switch {
	case disk == r.Version:
		return disk, Reason{}
	case !disk.Exists && r.wasTracked() && !isNamed:
		return disk, Reason{Kind: DeletedSince}
	case !disk.Exists:
		return r.Version, Reason{}
	case r.Exists && isText(r.Text) && !isText(disk.Text) && r.isSeen && !r.isCopy:
		return disk, Reason{Kind: NotText}
	case slices.Contains(r.bases, disk):
		return r.Version, Reason{}
	case !r.Exists && r.earlier[disk.fingerprint()]:
		return r.Version, Reason{}
	case !r.Exists:
		return disk, Reason{Kind: Clash}
	case disk.fingerprint() == r.fingerprint():
		return disk, Reason{}
	case r.earlier[disk.fingerprint()]:
		return existing(withLineEndsOf(disk.Text, r.Text)), Reason{}
	}
	for _, base := range r.bases {
		if merged, isClean := merge(withLineEndsOf(disk.Text, base.Text), disk.Text, withLineEndsOf(disk.Text, r.Text)); isClean {
			return existing(merged), Reason{}
		}
	}
	return disk, Reason{Kind: Clash}
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// wasTracked reports whether git had the file when the thread stopped, so that no clean-up can have removed it.
func (r *replay) wasTracked() bool {
	version, _ := r.committed(r.path, r.thread.LastActive())
	return version.Exists
}

// movedTo returns the file that this one became, if it is gone.
func (r *replay) movedTo() string {
	if r.Exists {
		return ""
	}
	target := ""
	for _, file := range r.journal.files {
		for _, move := range file.steps {
			if move.edit.From != "" && r.names[move.edit.From] == r.path {
				target = cmp.Or(target, r.names[move.edit.Path])
			}
		}
	}
	return target
}

// keepMovedFiles sees that the old name of a moved file goes only if the new one comes back.
func keepMovedFiles(verdicts []File) {
	for i, file := range verdicts {
		at := slices.IndexFunc(verdicts, func(other File) bool { return other.Path == file.movedTo })
		if at >= 0 && !verdicts[at].IsDue && verdicts[at].State != schemas.RestorePresent {
			verdicts[i].State, verdicts[i].Reason, verdicts[i].IsDue = schemas.RestorePartial, Reason{MovedTo, file.movedTo}, false
		}
	}
}
