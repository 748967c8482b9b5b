package shell

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// GitStep is one thing that a line has git do. A command may take several steps.
type GitStep struct {
	Kind   GitKind
	Target string // the branch or revision, "-" for the previous one, or "" if it is not literal
	Dir    string // where git ran: relative to where the line started, absolute, or UnknownDir
	// Paths are the files, folders or patterns that it is limited to, relative to where the line started, or absolute.
	Paths []string
	// ChecksBefore and EditsBefore are how many of the line's checks and edits come before it.
	ChecksBefore, EditsBefore int

	TakesUntracked bool // of a Stash
	MayLeaveSome   bool // likewise
}

// GitKind is the sort of a GitStep.
type GitKind int

// The sorts of GitStep. Those from Stash on can take edits out of the working tree.
const (
	Stage       GitKind = iota // edits are saved in the index or in a commit
	Unstage                    // the index is as HEAD again
	MoveHead                   // HEAD may be another commit
	LeaveBranch                // and another branch
	Unstash                    // edits are brought back

	Stash       // uncommitted edits are put aside
	Switch      // Target, an existing branch or revision, is checked out
	Rebase      // commits are made anew or reverted
	RestoreFrom // some files are taken from the revision in Target
	Swap        // other code takes the place of the work, and may or may not hold it
	Discard     // tracked files lose their uncommitted changes
	Clean       // untracked files are removed
)

// Undoes reports whether the step can take edits out of the working tree.
func (s GitStep) Undoes() bool { return s.Kind >= Stash }

// gitSteps lists the steps that name no revision and no path. Every row that matches is one.
var gitSteps = byProgram([]rule[GitKind]{
	{shape{programs: "git", first: "add commit"}, Stage},
	{shape{programs: "git", first: "commit reset"}, Unstage},
	{shape{programs: "git", first: "reset", second: "- HEAD", with: "--hard"}, Discard},
	{shape{programs: "git", first: "apply", with: "-R --reverse"}, Swap},
	{shape{programs: "git", first: "rebase revert"}, Rebase},
	{shape{programs: "git", first: "stash", second: "pop apply branch", without: "-m --message"}, Unstash},
	{shape{programs: "git", first: "bisect", second: "start good bad skip run"}, Switch},
	{shape{programs: "git", first: "commit merge pull cherry-pick am rebase revert reset checkout switch bisect"}, MoveHead},
	{shape{programs: "git", first: "checkout switch bisect"}, LeaveBranch},
	{shape{programs: "gh", first: "pr", second: "checkout"}, Switch},
	{shape{programs: "gh", first: "pr", second: "checkout"}, MoveHead},
	{shape{programs: "gh", first: "pr", second: "checkout"}, LeaveBranch},
})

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

func (w *walker) noteGit(c *command) {
	rows := gitSteps(c.program)
	if len(rows) == 0 || len(c.args) == 0 || hasAny(c.args, "-h --help") {
		return
	}
	subcommand, args := c.args[0], c.args[1:]
	switch named := operands(args, "-s --source -e --exclude"); {
	case c.program != "git":
	case subcommand == "stash" && (len(args) == 0 || strings.HasPrefix(args[0], "-") || hasWord("push save", args[0])):
		w.addGit(GitStep{Kind: Stash, TakesUntracked: hasAny(args, "-u --include-untracked"), MayLeaveSome: limitsStash(args)})
	case subcommand == "checkout", subcommand == "switch":
		w.checkout(args, subcommand == "checkout")
	case subcommand == "restore" && (!hasAny(args, "-S --staged") || hasAny(args, "-W --worktree")):
		source, found := flagValue(args, "-s --source")
		w.restore(source, found, named)
	case subcommand == "bisect" && slices.Contains(named, "reset"):
		w.addGit(GitStep{Kind: Switch, Target: "-"})
	case subcommand == "clean" && len(named) == 0:
		w.addGit(GitStep{Kind: Clean}, ".")
	case subcommand == "clean":
		w.addGit(GitStep{Kind: Clean}, named...)
	case subcommand == "reset" && len(named) > 0 && named[0] != "HEAD" && hasAny(args, "--hard --keep --merge"):
		w.addGit(GitStep{Kind: Swap})
	}
	for _, row := range rows {
		if row.matches(c.args) {
			w.addGit(GitStep{Kind: row.value})
		}
	}
}

// limitsStash reports whether the arguments of `git stash` say more than its message and to take untracked files.
func limitsStash(args []string) bool {
	for i := 0; i < len(args); i++ {
		if hasWord("-m --message save", args[i]) {
			i++
		} else if !hasWord("push -q --quiet -u --include-untracked", args[i]) {
			return true
		}
	}
	return false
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
	case creates && (len(names) == 0 || names[0] == "HEAD"): // the code stays
	case creates:
		w.addGit(GitStep{Kind: Switch, Target: branch})
	case len(names) == 0, takesFiles && len(paths) == 0 && looksLikeFile(names[0]):
		w.restore("", false, append(names, paths...))
	case len(names)+len(paths) > 1:
		w.restore(names[0], true, append(names[1:], paths...))
	case names[0] != "HEAD":
		w.addGit(GitStep{Kind: Switch, Target: strings.Replace(names[0], "@{-1}", "-", 1)})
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
	if hasRevision && revision != "HEAD" {
		w.addGit(GitStep{Kind: RestoreFrom, Target: revision}, paths...)
	} else if len(paths) > 0 {
		w.addGit(GitStep{Kind: Discard, Target: revision}, paths...)
	}
}

func (w *walker) addGit(step GitStep, paths ...string) {
	step.Dir, step.ChecksBefore, step.EditsBefore = w.dir, len(w.line.Checks), len(w.line.Edits)
	isUnknown := func(file string) bool { return file == "" || file[0] == ':' } // as in :/ and :!docs
	if w.dir != UnknownDir && !slices.ContainsFunc(paths, isUnknown) {
		for _, file := range paths {
			step.Paths = append(step.Paths, files.JoinPath(w.dir, w.dialect.path(file)))
		}
	} else if step.Kind >= Discard {
		step.Kind = Swap // it is not known which files it meant
	}
	w.line.Git = append(w.line.Git, step)
}
