package schemas

// CompactArgs are the arguments of compact_stats.
type CompactArgs struct {
	Action    CompactAction `json:"action,omitempty" jsonschema_description:"Default suggest; reset zeroes the edit count"`
	SessionID string        `json:"session_id,omitempty"`
	Common
}

// CompactAction is what compact_stats is asked to do.
type CompactAction string

// The values of CompactAction.
const (
	ActionSuggest CompactAction = "suggest"
	ActionStats   CompactAction = "stats"
	ActionReset   CompactAction = "reset"
)

// Values implements Enum.
func (CompactAction) Values() []string { return names(ActionSuggest, ActionStats, ActionReset) }

// CompactStats is the result of compact_stats.
type CompactStats struct {
	Status         Status       `json:"status"`
	Recommendation Timing       `json:"recommendation"`
	Reasons        []string     `json:"reasons,omitempty"`
	Preserve       []string     `json:"preserve,omitempty"`
	Suppressed     string       `json:"suppressed,omitempty"`
	Context        *ContextSize `json:"context,omitempty"`
	UsageLimit     *UsageLimit  `json:"usage_limit,omitempty"`
	Count          int          `json:"count"`
	CountedFrom    string       `json:"counted_from,omitempty" fit:"whole"`
	Threshold      int          `json:"threshold"`
	Interval       int          `json:"interval"`
	NextReminderAt int          `json:"next_reminder_at"`
	SessionAge     int          `json:"session_age_minutes"`
	WIPCount       int          `json:"wip_count"`
	WIPTasks       []string     `json:"wip_tasks,omitempty"`
	Notes
}

// Timing says when to compact.
type Timing string

// The values of Timing.
const (
	CompactNow Timing = "compact_now"
	Wait       Timing = "wait"
	NotYet     Timing = "not_yet"
)

// ContextSize is the caller's context at its last request. Window and Percent are absent where the client does not tell.
type ContextSize struct {
	Tokens  int  `json:"tokens"`
	Window  int  `json:"window,omitempty"`
	Percent *int `json:"percent,omitempty"`
}

// UsageLimit is how much of the account's allowance is spent.
type UsageLimit struct {
	Percent  int    `json:"percent"`
	ResetsAt string `json:"resets_at,omitempty" fit:"whole"`
}
