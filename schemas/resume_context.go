package schemas

// ResumeArgs are the arguments of resume_context.
type ResumeArgs struct {
	SessionID string `json:"session_id,omitempty" jsonschema_description:"Your own, if you were not recognised"`
	Memory    string `json:"memory,omitempty" jsonschema_description:"Which MEMORY.md, when asked"`
	Common
}

// Resume is the result of resume_context.
type Resume struct {
	Status      Status    `json:"status"`
	Next        string    `json:"next"`
	Question    *Question `json:"question,omitempty"`
	Session     *Trail    `json:"session,omitempty"`
	Phase       *Phase    `json:"phase,omitempty"`
	Unfinished  []string  `json:"unfinished,omitempty"`
	LastStopped string    `json:"last_stopped,omitempty"`
	TaskPlan    *TaskPlan `json:"task_plan,omitempty"`
	Memory      *Excerpt  `json:"memory,omitempty"`
	Docs        []Excerpt `json:"docs,omitempty"`
	Notice      string    `json:"notice,omitempty"`
	Notes
}

// Phase is the part of task_plan.md that is being worked on. Lines is where Excerpt is in that file.
type Phase struct {
	Title   string     `json:"title"`
	Status  StepStatus `json:"status"`
	Lines   string     `json:"lines,omitempty" fit:"whole"`
	Excerpt string     `json:"excerpt,omitempty"`
}

// TaskPlan is what task_plan.md says beside its current phase.
type TaskPlan struct {
	Path         string   `json:"path" fit:"whole"`
	Goal         string   `json:"goal,omitempty"`
	NextStep     string   `json:"next_step,omitempty"`
	PhasesDone   int      `json:"phases_done"`
	PhasesTotal  int      `json:"phases_total"`
	OtherOpen    []string `json:"other_open_phases,omitempty"`
	ProgressPath string   `json:"progress_path,omitempty" fit:"whole"`
	FindingsPath string   `json:"findings_path,omitempty" fit:"whole"`
}

// Excerpt is the start of a file.
type Excerpt struct {
	Path    string `json:"path" fit:"whole"`
	Excerpt string `json:"excerpt,omitempty"`
}
