package shell

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// GitEffect is a set of things that a line may do to the repository.
type GitEffect int

// The effects on a repository.
const (
	MovesHead GitEffect = 1 << iota
	SwitchesBranch
	Stages // it saves edits in the index or in a commit
)

var gitEffects = []struct {
	subcommands string
	effect      GitEffect
}{
	{"add commit", Stages},
	{"commit merge pull cherry-pick am rebase revert reset", MovesHead},
	{"checkout switch bisect", MovesHead | SwitchesBranch},
}

// TreeChange is a git command that swaps the code in the working tree for other code.
type TreeChange struct {
	Kind   TreeChangeKind
	Target string // the branch or revision, "-" for the previous one, or "" if it is not literal
	Dir    string // where git ran: relative to where the line started, absolute, or UnknownDir
	// ChecksBefore is how many of the line's checks come before it.
	ChecksBefore int
}

// TreeChangeKind is the sort of a TreeChange.
type TreeChangeKind int

// The sorts of TreeChange.
const (
	Stash       TreeChangeKind = iota // uncommitted edits are put aside
	Unstash                           // they are brought back
	Switch                            // an existing branch or revision is checked out
	NewBranch                         // a branch is made and checked out; the code stays
	RestoreFrom                       // some files are taken from the revision in Target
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

// enterGit takes git's own flags off its command, and goes to the folder that they name.
func (w *walker) enterGit(c *command) {
	_, rest, found := cutOperand(c.args, "-C -c --git-dir --work-tree")
	if !found {
		return
	}
	at := len(c.args) - len(rest) - 1
	if dir, moves := flagValue(c.args[:at], "-C --work-tree"); moves {
		w.changeDir(dir, "")
	}
	c.args = c.args[at:]
}

func (w *walker) noteGit(subcommand string, args []string) {
	if hasAny(args, "-h --help") {
		return
	}
	for _, row := range gitEffects {
		if hasWord(row.subcommands, subcommand) {
			w.line.Git |= row.effect
		}
	}
	const valued = "-s --source -e --exclude"
	switch first := firstOperand(args, valued); {
	case subcommand == "stash":
		w.stash(args)
	case subcommand == "checkout", subcommand == "switch":
		w.checkout(args, subcommand == "checkout")
	case subcommand == "restore" && (!hasAny(args, "-S --staged") || hasAny(args, "-W --worktree")):
		source, found := flagValue(args, "-s --source")
		w.restore(source, found, operands(args, valued))
	case subcommand == "bisect" && hasWord("start good bad skip run", first):
		w.changeTree(Switch, "")
	case subcommand == "bisect" && first == "reset":
		w.changeTree(Switch, "-")
	case subcommand == "clean" && !hasFlag(args, "-n --dry-run"):
		paths := operands(args, valued)
		if len(paths) == 0 {
			paths = []string{"."}
		}
		w.undo(Clean, paths...)
	case subcommand == "reset" && (first == "HEAD" || len(operands(args, valued)) == 0):
		if hasAny(args, "--hard") {
			w.undo(Discard)
		}
	case subcommand == "reset" && hasAny(args, "--hard --keep --merge"),
		subcommand == "apply" && hasAny(args, "-R --reverse"),
		subcommand == "rebase", subcommand == "revert":
		w.undo(Swap)
	}
}

func (w *walker) stash(args []string) {
	switch {
	case len(args) == 0, strings.HasPrefix(args[0], "-"), hasWord("push save", args[0]):
		w.changeTree(Stash, "")
	case args[0] == "branch":
		w.changeTree(NewBranch, firstOperand(args[1:], ""))
		w.changeTree(Unstash, "")
	case hasWord("pop apply", args[0]):
		w.changeTree(Unstash, "")
	}
}

func (w *walker) checkout(args []string, takesFiles bool) {
	const newBranchFlags = "-b -B -c -C --create --force-create --orphan"
	paths := argsAfter(args, "--")
	args = args[:len(args)-len(paths)]
	names := operands(args, newBranchFlags)
	if slices.Contains(args, "-") {
		names = append(names, "-")
	}
	switch branch, creates := flagValue(args, newBranchFlags); {
	case creates && (len(names) == 0 || names[0] == "HEAD"):
		w.changeTree(NewBranch, branch)
	case creates:
		w.changeTree(Switch, branch) // it starts from other code
	case len(names) == 0, takesFiles && len(paths) == 0 && looksLikeFile(names[0]):
		w.restore("", false, append(names, paths...))
	case len(names)+len(paths) > 1:
		w.restore(names[0], true, append(names[1:], paths...))
	case names[0] != "HEAD":
		w.changeTree(Switch, names[0])
	}
}

// looksLikeFile tells `git checkout fares.py` from `git checkout release/1.x`.
func looksLikeFile(name string) bool {
	extension := path.Ext(name)
	hasExtension := len(extension) > 1 && extension != ".x" && isLetter(extension[1])
	return hasExtension || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "/") || strings.Contains(name, "*")
}

// restore notes that files are put back as a revision has them or, without one, as the index does.
func (w *walker) restore(revision string, hasRevision bool, paths []string) {
	if hasRevision {
		w.changeTree(RestoreFrom, revision)
	}
	if len(paths) > 0 && (!hasRevision || revision == "HEAD") {
		w.undo(Discard, paths...)
	}
}

func (w *walker) changeTree(kind TreeChangeKind, target string) {
	if target == "@{-1}" {
		target = "-"
	}
	w.line.TreeChanges = append(w.line.TreeChanges, TreeChange{kind, target, w.dir, len(w.line.Checks)})
	if kind == Stash || kind == Switch || kind == RestoreFrom && target != "HEAD" {
		w.undo(Swap)
	}
}

func (w *walker) undo(kind UndoKind, paths ...string) {
	undo := Undo{Kind: Swap, EditsBefore: len(w.line.Edits)}
	if w.dir != UnknownDir && !slices.Contains(paths, "") { // else it is not known which files it meant
		undo.Kind = kind
		for _, file := range paths {
			undo.Paths = append(undo.Paths, files.JoinPath(w.dir, w.dialect.path(file)))
		}
	}
	w.line.Undos = append(w.line.Undos, undo)
}
