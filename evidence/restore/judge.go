package restore

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-recover/evidence/checkout"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// judge reports false for a file that is no part of the work, such as one that the thread made and removed again.
func (b *rebuilder) judge(path string, view *checkout.File, isNamed bool) (File, bool) {
	file := File{Path: path}
	disk, info, err := readDisk(b.thread.Checkout.Root, path)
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
	isMadeAgain := isGone && disk.Exists && info.ModTime().After(r.seenAt) && b.thread.Timeline.WriterAt(info.ModTime()) != nil
	if !r.hasBegun || r.isUndone || isMadeAgain || isGone && !slices.ContainsFunc(r.bases, func(base Version) bool { return base.Exists }) {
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

// readDisk gives a missing file as the zero Version, with no info and no error.
func readDisk(root, path string) (Version, fs.FileInfo, error) {
	data, info, err := files.ReadBytes(root, path)
	if errors.Is(err, fs.ErrNotExist) {
		return Version{}, nil, nil
	}
	return Version{string(data), err == nil}, info, err
}

func (r *replay) judge(file *File, view *checkout.File, isNamed bool) {
	isSure := r.doubt.Kind == NoReason
	isRebuilt := r.hasEdits && (!r.misfit || !isSure)
	merged, obstacle := r.disk, Reason{}
	if isRebuilt {
		merged, obstacle = r.onto(isNamed)
	}
	isUntouched := !r.disk.Exists || slices.Contains(r.bases, r.disk)
	looksPresent := !isUntouched && (view == nil || !view.Lost && (view.State != schemas.FileChangedSince || r.showsLastEdit()))
	isHeld := isRebuilt && obstacle.Kind == NoReason && merged == r.disk
	switch {
	case isHeld && (r.doubt.Kind != NotRecorded || r.disk != r.Version),
		looksPresent && !isHeld && (!isRebuilt || !isSure && !r.earlier[r.disk.fingerprint()]):
		file.State, file.IsAsLeft = schemas.RestorePresent, isRebuilt && r.disk == r.Version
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
		r.offer(file, merged)
		file.IsDue = merged != r.disk && (isNamed || isSure && (view == nil || view.Elsewhere == ""))
	}
	if view != nil && view.Elsewhere != "" {
		file.Reason = Reason{Elsewhere, view.Elsewhere}
	}
}

// offer says what can be written, and how sure that is.
func (r *replay) offer(file *File, merged Version) {
	file.State, file.Reason, file.Basis = schemas.RestoreRestorable, r.doubt, schemas.BasisReplay
	if r.doubt.Kind != NoReason {
		file.State = schemas.RestorePartial
	} else if r.lacksStart {
		file.Reason = Reason{Kind: LacksStart}
	}
	if r.isCopy {
		file.Basis = schemas.BasisCopy
	}
	file.Rebuilt = merged
	file.executable = r.executable
	file.movedTo = r.movedTo()
}

// showsLastEdit reports whether the disk has every line that the last edit put in.
func (r *replay) showsLastEdit() bool {
	added := linesOf(r.lastEdit.New)
	for line := range strings.Lines(r.lastEdit.Hunks) {
		if line[0] == '+' && !strings.HasPrefix(line, "+++ ") {
			added = append(added, line[1:])
		}
	}
	added = tellingLines(added)
	return len(added) > 0 && !slices.ContainsFunc(added, func(line string) bool { return !strings.Contains(r.disk.Text, strings.TrimSpace(line)) })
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
	for _, name := range slices.Sorted(maps.Keys(r.journal.files)) {
		if r.journal.files[name].has(func(move step) bool { return move.edit.From != "" && r.names[move.edit.From] == r.path }) {
			return r.names[name]
		}
	}
	return ""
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
