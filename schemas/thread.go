package schemas

// Past is what was asked and what was done.
type Past struct {
	Goal           *Said          `json:"goal,omitempty"`
	UserDirections []Said         `json:"user_directions,omitempty"`
	EarlierGoals   []Fact         `json:"earlier_goals,omitempty"`
	Files          []File         `json:"files,omitempty"`
	Verifications  []Verification `json:"verifications,omitempty"`
	Children       []Child        `json:"children,omitempty"`
	Compactions    int            `json:"compactions,omitempty"`
}

// Said is a fact in the user's own words, unless SecondHand names another witness.
type Said struct {
	Text        string `json:"text"`
	Basis       Basis  `json:"basis,omitempty"`
	InReplyTo   string `json:"in_reply_to,omitempty"`
	EarlierTask bool   `json:"from_earlier_task,omitempty"`
	SecondHand  string `json:"second_hand,omitempty"`
	Ref         string `json:"ref,omitempty" fit:"whole"`
}

// File is a file that the thread changed, as it stands on disk now.
type File struct {
	Path  string    `json:"path" fit:"whole"`
	State FileState `json:"state"`
	// Where names the stash or the branch that holds the edits of a missing file.
	Where   string `json:"edits_are_in,omitempty" fit:"whole"`
	Deleted bool   `json:"deleted_by_agent,omitempty"`
	Ref     string `json:"ref,omitempty" fit:"whole"`
}

// Verification is the last run of one test, lint or build command.
type Verification struct {
	Command      string   `json:"command"`
	Outcome      Outcome  `json:"outcome"`
	Stale        bool     `json:"stale,omitempty"`
	Note         string   `json:"note,omitempty"`
	FailingLines []string `json:"failing_lines,omitempty"`
	Ref          string   `json:"ref,omitempty" fit:"whole"`
}

// Child is a subagent of the thread.
type Child struct {
	Task     string `json:"task,omitempty"`
	Finished bool   `json:"finished"`
	// EndUnknown is true if nothing on record says whether it finished.
	EndUnknown bool     `json:"end_not_on_record,omitempty"`
	StoppedBy  Cause    `json:"stopped_by,omitempty"`
	Files      []string `json:"files,omitempty" fit:"whole"`
	Unverified bool     `json:"edits_unverified,omitempty"`
	LastWords  string   `json:"last_words,omitempty"`
	Ref        string   `json:"ref,omitempty" fit:"whole"`
}

// Present is where the thread stopped.
type Present struct {
	Stage         Stage        `json:"stage"`
	Interruption  Interruption `json:"interruption"`
	LastCompleted *Fact        `json:"last_completed,omitempty"`
	InProgress    *Fact        `json:"in_progress,omitempty"`
	LastWords     *Fact        `json:"last_words,omitempty"`
	Git           *Git         `json:"git,omitempty"`
}

// Interruption is why the thread stopped.
type Interruption struct {
	Kind     Cause  `json:"kind"`
	Detail   string `json:"detail,omitempty"`
	ResetsAt string `json:"resets_at,omitempty" fit:"whole"`
	Ref      string `json:"ref,omitempty" fit:"whole"`
}

// Git is the repository's state now.
type Git struct {
	Branch        string   `json:"branch,omitempty" fit:"whole"`
	Head          string   `json:"head,omitempty" fit:"whole"`
	Stashes       int      `json:"stashes,omitempty"`
	Operation     string   `json:"operation,omitempty"`
	OtherChanges  []string `json:"other_changes,omitempty" fit:"whole"`
	RecentCommits []string `json:"recent_commits,omitempty"`
}

// Future is what the thread meant to do next.
type Future struct {
	FirstUnperformed *NextStep     `json:"first_unperformed,omitempty"`
	PlanSource       PlanSource    `json:"plan_source"`
	PlanFile         string        `json:"plan_file,omitempty" fit:"whole"`
	Plan             []Step        `json:"plan,omitempty"`
	SuccessCheck     *SuccessCheck `json:"success_check,omitempty"`
	OpenQuestions    []Fact        `json:"open_questions,omitempty"`
}

// Step is one step of a plan.
type Step struct {
	Text   string     `json:"text"`
	Status StepStatus `json:"status"`
	// Note says why a step that was ticked is not given as done.
	Note string `json:"note,omitempty"`
	Ref  string `json:"ref,omitempty" fit:"whole"`
}

// NextStep is the starting point that the record's structure shows, and what to do about it.
type NextStep struct {
	Text   string `json:"text"`
	Action string `json:"action,omitempty"`
	// Tool is the tool of this server that takes the step, if one does.
	Tool string `json:"tool,omitempty" fit:"whole"`
	// PlanStep is the plan's first open step, where something else comes before it.
	PlanStep string `json:"plan_step,omitempty"`
	Basis    Basis  `json:"basis"`
	Ref      string `json:"ref,omitempty" fit:"whole"`
}

// SuccessCheck is how the work would be shown to be right.
type SuccessCheck struct {
	Text  string `json:"text"`
	Basis Basis  `json:"basis"`
	Ref   string `json:"ref,omitempty" fit:"whole"`
}

// Trail is what the calling session did before its context was compacted.
type Trail struct {
	SessionID      string         `json:"session_id" fit:"whole"`
	Goal           *Said          `json:"goal,omitempty"`
	UserDirections []Said         `json:"user_directions,omitempty"`
	Files          []File         `json:"files,omitempty"`
	Verifications  []Verification `json:"verifications,omitempty"`
	Plan           []Step         `json:"plan,omitempty"`
	Next           *NextStep      `json:"first_unperformed,omitempty"`
	Conversation   []Entry        `json:"conversation,omitempty"`
}

// Entry is one piece of a thread in its own words. A text that was cut keeps both ends, with […] between them.
type Entry struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	Ref  string `json:"ref,omitempty" fit:"whole"`
}

// Role is who or what speaks in an Entry.
type Role string

// The values of Role.
const (
	RoleUser     Role = "user"
	RoleAgent    Role = "agent"
	RoleAction   Role = "action"
	RoleSubagent Role = "subagent"
	RoleSummary  Role = "summary"
	RoleGap      Role = "gap"
)
