package schemas

// Sessions is what `mcp-recover sessions` prints.
type Sessions struct {
	Sessions []SessionRow `json:"sessions,omitempty"`
	Notes
}

// SessionRow is one thread of the project.
type SessionRow struct {
	SessionID      string `json:"session_id" fit:"whole"`
	Client         Client `json:"client"`
	LastActivityAt string `json:"last_activity_at" fit:"whole"`
	Stopped        Cause  `json:"stopped"`
	Conversation   Live   `json:"conversation"`
	Files          int    `json:"files"`
	Goal           string `json:"goal"`
}

// Diagnosis is what `mcp-recover doctor` prints.
type Diagnosis struct {
	Git     string         `json:"git,omitempty" fit:"whole"`
	Clients []ClientHealth `json:"clients"`
	Notes
}

// ClientHealth is one client's history in one home folder.
type ClientHealth struct {
	Client       Client   `json:"client"`
	Looked       string   `json:"looked_in" fit:"whole"`
	Foreign      bool     `json:"foreign,omitempty"`
	Installed    bool     `json:"history_found"`
	Sessions     int      `json:"sessions"`
	Here         int      `json:"sessions_here"`
	Registration string   `json:"registration,omitempty"`
	Unrecognized []string `json:"unrecognized_records,omitempty"`
	Problems     []string `json:"problems,omitempty"`
}
