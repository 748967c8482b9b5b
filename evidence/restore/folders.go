package restore

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

// maxFolderFiles is how many committed files a folder may hold for them to follow its move or removal.
const maxFolderFiles = 500

// openFolders turns the moves and removals of folders into steps of their files.
func (b *rebuilder) openFolders() {
	var steps []step
	for _, name := range slices.Sorted(maps.Keys(b.journal.files)) {
		steps = append(steps, slices.DeleteFunc(slices.Clone(b.journal.files[name].steps), func(s step) bool { return !s.isRelocation() })...)
	}
	slices.SortStableFunc(steps, step.compare)
	var opened []string
	for _, next := range steps {
		if next.edit.Op == history.Delete {
			opened = append(opened, b.removeFolder(next)...)
		} else {
			opened = append(opened, b.moveFolder(next)...)
		}
	}
	for _, folder := range opened {
		if b.journal.files[folder].isNeverEdited() {
			delete(b.journal.files, folder)
			delete(b.journal.sources, folder)
		}
	}
}

// removeFolder returns the folder's name if git knows its files. The others are reached by a sweep.
func (b *rebuilder) removeFolder(removal step) (opened []string) {
	folder := removal.edit.Path
	if !b.isFolder(folder) {
		return nil
	}
	for _, name := range b.committedIn(folder, removal) {
		removal.edit.Path = path.Join(folder, name)
		if !b.journal.files[removal.edit.Path].hasWorkAt(removal.at) {
			b.journal.addStep(removal.edit.Path, removal)
		}
		opened = []string{folder}
	}
	return opened
}

// moveFolder follows a move or a copy of which either side is a folder, and returns the names that proved to be folders.
func (b *rebuilder) moveFolder(move step) (opened []string) {
	from, to := move.edit.From, move.edit.Path
	hasFolder := b.isFolder(from) || b.isFolder(to)
	isInto := b.isFolder(to) && !b.journal.files[to].hasRemoval() && len(b.committedIn(to, move)) > 0
	if isInto {
		opened = []string{to}
		to = path.Join(to, path.Base(from))
	}
	names := b.editedIn(from)
	if hasFolder {
		if committed := b.committedIn(from, move); len(committed) > 0 {
			names = append(names, committed...)
			opened = append(opened, from, to)
		}
	}
	if len(names) == 0 && isInto {
		names = []string{"."}
	}
	// Unless the record goes on to use a new path, the folder may have gone into another of that name.
	isRename := path.Dir(from) == path.Dir(to) && !b.journal.made[path.Base(to)] && len(b.editedIn(to)) == 0
	isUsed := slices.ContainsFunc(names, func(name string) bool { return b.journal.files[path.Join(to, name)] != nil })
	if move.edit.Form == history.Sketch {
		move.edit.Form, move.doubt = history.Unchanged, Reason{}
	}
	if len(opened) == 0 || !isInto && !isRename && !isUsed {
		move.doubt = cmp.Or(move.doubt, Reason{Kind: FolderMoved})
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		move.edit.From, move.edit.Path = path.Join(from, name), path.Join(to, name)
		b.journal.addStep(move.edit.Path, move)
	}
	return opened
}

// isFolder goes by the disk, which spares asking git about every file that was moved or removed.
func (b *rebuilder) isFolder(recorded string) bool {
	rel, isInside := b.thread.Locate(recorded)
	info, err := os.Lstat(b.thread.Checkout.Absolute(rel))
	return isInside && err == nil && info.IsDir()
}

// editedIn lists the files of the record that lie in a folder, relative to it.
func (b *rebuilder) editedIn(folder string) (names []string) {
	for file := range b.journal.files {
		if name, isWithin := files.Under(folder, file); isWithin && name != "." {
			names = append(names, name)
		}
	}
	return names
}

// committedIn lists the files that git had in a folder just before a step, relative to it.
func (b *rebuilder) committedIn(folder string, before step) []string {
	rel, isInside := b.thread.Locate(folder)
	repo := b.thread.Checkout.Repo
	if !isInside || repo == nil {
		return nil
	}
	commit := b.commitAt(justBefore(before.began))
	if names := repo.FilesIn(b.ctx, commit, rel); commit != "" && len(names) <= maxFolderFiles {
		return names
	}
	return nil
}
