package shell

import (
	"path"
	"slices"
	"strings"
)

// GitEffect is a set of things that a line may do to the repository.
type GitEffect int

// The effects on a repository.
const (
	MovesHead GitEffect = 1 << iota
	SwitchesBranch
	Stages // it saves edits in the index or in a commit
)

var gitEffects = map[string]GitEffect{
	"add":         Stages,
	"commit":      MovesHead | Stages,
	"merge":       MovesHead,
	"pull":        MovesHead,
	"cherry-pick": MovesHead,
	"am":          MovesHead,
	"rebase":      MovesHead,
	"revert":      MovesHead,
	"reset":       MovesHead,
	"checkout":    MovesHead | SwitchesBranch,
	"switch":      MovesHead | SwitchesBranch,
	"bisect":      MovesHead | SwitchesBranch,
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

// gitFlags come before git's subcommand, and take a value.
const gitFlags = "-C -c --git-dir --work-tree"

func (w *walker) noteGit(c command) {
	var changes []TreeChange
	switch c.program {
	case "gh":
		if operand(c.args, "", 0) == "pr" && operand(c.args, "", 1) == "checkout" {
			w.line.Git |= MovesHead | SwitchesBranch
			changes = []TreeChange{{Kind: Switch}}
		}
	case "git":
		subcommand, args, _ := cutOperand(c.args, gitFlags)
		changes = treeChanges(subcommand, args)
		w.line.Git |= gitEffects[subcommand]
		w.noteUndo(c, subcommand, args, changes)
	}
	for _, change := range changes {
		if change.Target == "@{-1}" {
			change.Target = "-"
		}
		change.Dir = w.gitDir(c)
		change.ChecksBefore = len(w.line.Checks)
		w.line.TreeChanges = append(w.line.TreeChanges, change)
	}
}

// gitDir is the folder that a git command works in.
func (w *walker) gitDir(c command) string {
	_, rest, _ := cutOperand(c.args, gitFlags)
	dir, moves := flagValue(c.args[:len(c.args)-len(rest)], "-C --work-tree")
	if !moves {
		return w.dir
	}
	dir = w.locate(dir)
	if dir == "" {
		return UnknownDir
	}
	return dir
}

func treeChanges(subcommand string, args []string) []TreeChange {
	if hasAny(args, "-h --help") {
		return nil
	}
	switch subcommand {
	case "stash":
		return stashChanges(args)
	case "checkout", "switch":
		return checkoutChanges(subcommand, args)
	case "restore":
		source, found := flagValue(args, "-s --source")
		onlyIndex := hasAny(args, "-S --staged") && !hasAny(args, "-W --worktree")
		if found && !onlyIndex {
			return []TreeChange{{Kind: RestoreFrom, Target: source}}
		}
	case "bisect":
		switch operand(args, "", 0) {
		case "start", "good", "bad", "skip", "run":
			return []TreeChange{{Kind: Switch}}
		case "reset":
			return []TreeChange{{Kind: Switch, Target: "-"}}
		}
	}
	return nil
}

func stashChanges(args []string) []TreeChange {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return []TreeChange{{Kind: Stash}}
	}
	switch args[0] {
	case "push", "save":
		return []TreeChange{{Kind: Stash}}
	case "pop", "apply":
		return []TreeChange{{Kind: Unstash}}
	case "branch":
		return []TreeChange{{Kind: NewBranch, Target: operand(args, "", 1)}, {Kind: Unstash}}
	}
	return nil
}

func checkoutChanges(subcommand string, args []string) []TreeChange {
	const newBranchFlags = "-b -B -c -C --create --force-create --orphan"
	hasFiles := false
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		hasFiles = dashes+1 < len(args)
		args = args[:dashes]
	}
	names := allOperands(args, newBranchFlags)
	if slices.Contains(args, "-") {
		names = append(names, "-")
	}
	if branch, creates := flagValue(args, newBranchFlags); creates {
		if len(names) == 0 || names[0] == "HEAD" {
			return []TreeChange{{Kind: NewBranch, Target: branch}}
		}
		return []TreeChange{{Kind: Switch, Target: branch}} // it starts from other code
	}
	switch {
	case len(names) == 0, subcommand == "checkout" && !hasFiles && looksLikeFile(names[0]):
		return nil
	case hasFiles, len(names) > 1:
		return []TreeChange{{Kind: RestoreFrom, Target: names[0]}}
	case names[0] == "HEAD":
		return nil
	}
	return []TreeChange{{Kind: Switch, Target: names[0]}}
}

// looksLikeFile tells `git checkout fares.py` from `git checkout release/1.x`.
func looksLikeFile(name string) bool {
	if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "/") || strings.Contains(name, "*") {
		return true
	}
	extension := path.Ext(name)
	return len(extension) > 1 && extension != ".x" && isLetter(extension[1])
}
