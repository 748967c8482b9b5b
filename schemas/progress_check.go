package schemas

// ProgressArgs are the arguments of progress_check.
type ProgressArgs struct {
	Common
}

// Progress is the result of progress_check.
type Progress struct {
	Status        Status         `json:"status"`
	Case          Case           `json:"case"`
	Summary       string         `json:"summary"`
	Actions       []string       `json:"actions,omitempty"`
	Question      *Question      `json:"question,omitempty"`
	Escalation    string         `json:"escalation,omitempty"`
	Project       *Project       `json:"project,omitempty"`
	Feature       *Feature       `json:"feature,omitempty"`
	NextFeature   *Feature       `json:"next_feature,omitempty"`
	LastCompleted *Feature       `json:"last_completed,omitempty"`
	Phase         string         `json:"phase,omitempty"`
	NextAction    string         `json:"saved_next_action,omitempty"`
	Plan          *FeaturePlan   `json:"plan,omitempty"`
	Context       *CheckoutMatch `json:"context,omitempty"`
	Dirty         *bool          `json:"dirty,omitempty"`
	DirtyFiles    []string       `json:"dirty_files,omitempty" fit:"whole"`
	Handoff       string         `json:"handoff,omitempty" fit:"whole"`
	StateFile     string         `json:"state_file,omitempty" fit:"whole"`
	Notes
}

// Case is progress-tracker's name for a kind of interrupted work.
type Case string

// The values of Case.
const (
	CaseUntracked  Case = "untracked"
	CaseComplete   Case = "complete"
	CaseVerify     Case = "A"
	CaseExecute    Case = "B"
	CasePlanning   Case = "C"
	CaseIdle       Case = "D"
	CaseApproved   Case = "D-1"
	CaseDraft      Case = "D-2"
	CaseClarifying Case = "D-3"
	CaseCorrupt    Case = "E"
	CaseElsewhere  Case = "F"
)

// Project counts features.
type Project struct {
	Name      string `json:"name,omitempty"`
	Completed int    `json:"completed"`
	Total     int    `json:"total"`
	Percent   int    `json:"percent"`
	Deferred  int    `json:"deferred,omitempty"`
}

// Feature is one tracked feature.
type Feature struct {
	ID       int    `json:"id"`
	Name     string `json:"name,omitempty"`
	Bucket   string `json:"bucket,omitempty"`
	Deferred bool   `json:"deferred,omitempty"`
}

// FeaturePlan is the active feature's plan file.
type FeaturePlan struct {
	Path       string   `json:"path,omitempty" fit:"whole"`
	Valid      bool     `json:"valid"`
	Problems   []string `json:"problems,omitempty"`
	NextTask   string   `json:"next_task,omitempty"`
	TasksDone  int      `json:"tasks_done,omitempty"`
	TasksTotal int      `json:"tasks_total,omitempty"`
}

// CheckoutMatch compares where a feature was last worked on with where the caller is.
type CheckoutMatch struct {
	Status   Alignment `json:"status"`
	Recorded Checkout  `json:"recorded,omitzero" fit:"whole"`
	Current  Checkout  `json:"current,omitzero" fit:"whole"`
	Note     string    `json:"note,omitempty"`
}

// Checkout is a branch in a worktree.
type Checkout struct {
	Branch   string `json:"branch,omitempty"`
	Worktree string `json:"worktree,omitempty"`
}

// Alignment is how two checkouts compare.
type Alignment string

// The values of Alignment.
const (
	Aligned          Alignment = "match"
	BranchMismatch   Alignment = "branch_mismatch"
	PathMismatch     Alignment = "path_mismatch"
	BothMismatch     Alignment = "mismatch"
	AlignmentUnknown Alignment = "unknown"
)
