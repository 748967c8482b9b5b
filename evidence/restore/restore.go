// Package restore rebuilds the files that a thread edited, and writes back what
// the disk has lost. It never runs a recorded command.
//
// A Journal collects the steps while the thread is read. Each file's steps are
// then replayed from its latest whole copy, or from git, and the outcome is
// merged with what the disk holds now.
package restore

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Outcome is a thread's files, rebuilt and compared with the disk.
type Outcome struct {
	Thread *checkout.Placed  // nil if there is none, or there are Rivals
	Rivals []history.Session // threads that are about as likely
	Files  []File
	// LiveWork is the evidence that something is at work in the checkout, so that nothing may be written.
	LiveWork []history.Sign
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
	// IsAsLeft is true if the disk holds exactly what the thread left.
	IsAsLeft bool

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
	b := &rebuilder{sources: newSources(ctx, env, thread), journal: journal, recorded: map[string][]string{}, names: map[string]string{}}
	b.openFolders()
	for _, recorded := range slices.Concat(slices.Sorted(maps.Keys(journal.files)), slices.Sorted(maps.Keys(journal.sources))) {
		b.name(recorded)
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(b.recorded)), func(file string) bool { return !filepath.IsLocal(file) })
	b.paths = paths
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
	for _, file := range thread.Files {
		if _, isInside := inTree(thread.Checkout.Root, file.Path); !isInside && len(named) == 0 {
			verdicts = append(verdicts, File{Path: file.Path, State: schemas.RestoreUnrecoverable, Reason: Reason{Kind: Outside}})
		}
	}
	keepMovedFiles(verdicts)
	return onlyNamed(verdicts, wanted, len(named) > 0)
}

// name gives a recorded path its name in the checkout. One outside keeps its own, since it may be moved
// in. So does a symlink that was moved or removed, which did nothing to the file that it leads to.
func (b *rebuilder) name(recorded string) {
	if b.names[recorded] != "" {
		return
	}
	name := "/" + recorded
	if rel, isInside := b.thread.Locate(recorded); isInside {
		_, err := os.Readlink(b.thread.Checkout.Absolute(rel))
		isMovedLink := err == nil && b.journal.files[recorded].has(step.isRelocation)
		if rel, isInside = inTree(b.thread.Checkout.Root, rel); isInside && !isMovedLink {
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
