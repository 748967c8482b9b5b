package schemas

// ListSessionsArgs are the arguments of list_sessions.
type ListSessionsArgs struct {
	Query       string `json:"query,omitempty" jsonschema_description:"Remembered words, a file or an error"`
	Client      Client `json:"client,omitempty"`
	Since       string `json:"since,omitempty" jsonschema_description:"Such as 2h, 3d or 2026-01-31"`
	Unfinished  bool   `json:"unfinished,omitempty"`
	AllProjects bool   `json:"all_projects,omitempty" jsonschema_description:"Only when the user asks for other projects"`
	Limit       int    `json:"limit,omitempty" jsonschema_description:"Default 20"`
	Common
}

// Sessions is the result of list_sessions.
type Sessions struct {
	Status   Status       `json:"status"`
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
	Title          string `json:"title,omitempty"`
	Goal           string `json:"goal"`
	// Matched is the words around the query, unless they are what the row is known by: its title, or else its goal.
	Matched    string `json:"matched,omitempty"`
	Unfinished bool   `json:"unfinished,omitempty"`
	Branch     string `json:"branch,omitempty" fit:"whole"`
	// Project is given for a thread that worked outside the caller's workspace.
	Project string `json:"project,omitempty" fit:"whole"`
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
	Present      bool     `json:"client_found"` // its program or its settings
	Installed    bool     `json:"history_found"`
	Sessions     int      `json:"sessions"`
	Here         int      `json:"sessions_here"`
	Registration string   `json:"registration,omitempty"`
	Unrecognized []string `json:"unrecognized_records,omitempty"`
	Problems     []string `json:"problems,omitempty"`
}
