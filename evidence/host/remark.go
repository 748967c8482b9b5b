package host

import (
	"slices"
)

// A Remark is something odd about the workspace's own files, or one of them that was skipped.
type Remark struct {
	Kind         RemarkKind
	Path         string // as a result shows it
	Count, Limit int
	Found, Other string
	Err          error
}

// RemarkKind is the sort of a Remark. A constant's comment says what the other fields hold.
type RemarkKind int

// The kinds of remark.
const (
	// A source was skipped.

	Unread        RemarkKind = iota // Err says why
	EmptyFile                       // or one of white space
	OtherTools                      // it only has the path of progress-tracker's older file
	NoRepository                    // so git was not asked
	IndexesUnread                   // Count below Path, from Found on

	// These are about a stream and its index.

	StreamEmpty
	SaveUndated
	LoadedArchived  // Found is its status
	StatusMissing   // likewise, but it has none
	NotArchived     // though its status, Found, is that of an archived stream
	HeaderDiffers   // the file is named Found, and its header says Other
	StreamStale     // it was saved Count days ago
	NoNextTasks     // and it is not the baseline
	SectionCut      // it has Count entries, of which Limit are given
	BranchDiffers   // it was saved on Found, and Other is checked out
	HeadDetached    // it was saved on Found
	CommitsUnknown  // Err says why
	TextKept        // a save left other text of the user's in the list Found
	SecretsWithheld // from what was saved
	StreamsUnlisted // Count older ones
	NotInIndex
	IndexStatus     // is Found, and the file's is Other
	IndexLater      // it dates the last save to Found
	IndexOrphans    // it lists the streams Found, which have no file
	IndexNotUpdated // Err says why

	// These are about a task_plan.md.

	PlanCut // Limit KB were read
	NoPhases
	PhasesCut       // Limit were read
	ItemsCut        // Limit of the unfinished ones are listed
	OpenPhasesCut   // Limit are listed
	SeveralActive   // Count phases are marked so
	ItemsLeftBehind // Count are open in finished phases
	FinishedYetOpen
	PhaseGuessed
	NewerPlanOpen   // and is not the one shown
	NewerPlanChosen // Found, since this one has no open phase

	// These are about progress-tracker's state and plan.

	PhaseWithoutFeature // Found
	ChangesUnknown      // Err says why
	NoPlanPath
	PlanMisplaced
	PlanUnread     // Err says why
	HeadingMissing // Found
	HeadingAdvised // Found is missing, but the plan is valid without it
	NoTaskNumber   // among the completed tasks
	TooManyDone    // Count are recorded as done, and the plan has Limit of them

	// These are about counting edits.

	BadVariable   // Found; Count stands in
	CounterUnread // Err says why
	OtherCounters // of the sessions Found
)

// IsSkip reports whether a source was left unread.
func (k RemarkKind) IsSkip() bool { return k <= IndexesUnread }

// Remarks are those of one call, in order.
type Remarks []Remark

// Add takes a remark, unless it has been made.
func (r *Remarks) Add(remark Remark) {
	// Each failure to read one file has an error of its own.
	isSame := func(made Remark) bool { return made.withoutErr() == remark.withoutErr() }
	if !slices.ContainsFunc(*r, isSame) {
		*r = append(*r, remark)
	}
}

func (r Remark) withoutErr() Remark {
	r.Err = nil
	return r
}

// AddIf takes a remark that holds.
func (r *Remarks) AddIf(holds bool, remark Remark) {
	if holds {
		r.Add(remark)
	}
}

// Skip notes why a source was not read.
func (r *Remarks) Skip(path string, err error) { r.Add(Remark{Kind: Unread, Path: path, Err: err}) }
