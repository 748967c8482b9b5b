package shell

import (
	"slices"

	"mcp-recover/internal/files"
)

// Undo is a git command that can take edits out of the working tree.
type Undo struct {
	Kind UndoKind
	// Paths are the files, folders or patterns that it is limited to, relative to where the line started, or absolute.
	Paths []string
	// EditsBefore is how many of the line's edits come before it.
	EditsBefore int
}

// UndoKind is the sort of an Undo.
type UndoKind int

// The sorts of Undo.
const (
	Discard UndoKind = iota // tracked files lose their uncommitted changes
	Clean                   // untracked files are removed
	Swap                    // other code takes the place of the work, and may or may not hold it
)

func (w *walker) noteUndo(c command, subcommand string, args []string, changes []TreeChange) {
	kind, paths, undoes := undoOf(subcommand, args, changes)
	if !undoes {
		return
	}
	undo := Undo{Kind: kind, EditsBefore: len(w.line.Edits)}
	dir := w.gitDir(c)
	if dir == UnknownDir || slices.Contains(paths, "") { // which files it meant is not known
		undo.Kind = Swap
		paths = nil
	}
	for _, file := range paths {
		undo.Paths = append(undo.Paths, files.JoinPath(dir, w.dialect.path(file)))
	}
	w.line.Undos = append(w.line.Undos, undo)
}

func undoOf(subcommand string, args []string, changes []TreeChange) (kind UndoKind, paths []string, undoes bool) {
	swaps := slices.ContainsFunc(changes, func(change TreeChange) bool {
		return change.Kind == Stash || change.Kind == Switch || change.Kind == RestoreFrom && change.Target != "HEAD"
	})
	paths = allOperands(args, "-s --source -e --exclude")
	switch {
	case swaps, subcommand == "rebase", subcommand == "revert":
		return Swap, nil, true
	case subcommand == "apply":
		return Swap, nil, hasAny(args, "-R --reverse")
	case subcommand == "reset" && len(paths) > 0 && paths[0] != "HEAD":
		return Swap, nil, hasAny(args, "--hard --keep --merge")
	case subcommand == "reset":
		return Discard, nil, hasAny(args, "--hard")
	case subcommand == "clean":
		isDryRun := slices.ContainsFunc(args, func(arg string) bool { return arg == "--dry-run" || hasLetter(arg, 'n') })
		if len(paths) == 0 {
			paths = []string{"."}
		}
		return Clean, paths, !isDryRun
	case subcommand == "restore":
		return Discard, paths, len(paths) > 0 && (!hasAny(args, "-S --staged") || hasAny(args, "-W --worktree"))
	case subcommand == "checkout":
		makesBranch := slices.ContainsFunc(changes, func(change TreeChange) bool { return change.Kind == NewBranch })
		paths = slices.DeleteFunc(paths, func(name string) bool { return name == "HEAD" })
		return Discard, paths, len(paths) > 0 && !makesBranch
	}
	return 0, nil, false
}
