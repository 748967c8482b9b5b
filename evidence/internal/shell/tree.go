package shell

// TreeChange is a git command that swaps the code in the working tree for other code.
type TreeChange struct {
	Kind   TreeChangeKind
	Target string // the branch or revision, "-" for the previous one, or "" if it is not literal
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
