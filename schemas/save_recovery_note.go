package schemas

// SaveNoteArgs are the arguments of save_recovery_note.
type SaveNoteArgs struct {
	SessionID       string `json:"session_id"`
	Path            string `json:"path" jsonschema_description:"The exact .md path that the user approved"`
	AllowTracked    bool   `json:"allow_tracked,omitempty" jsonschema_description:"The user agreed to a path that git sees"`
	SourceAbandoned bool   `json:"source_abandoned,omitempty"`
	Common
}

// SavedNote is the result of save_recovery_note. Without Saved, nothing was written.
type SavedNote struct {
	Status   Status    `json:"status"`
	Saved    string    `json:"saved,omitempty" fit:"whole"`
	Reason   string    `json:"not_saved_because,omitempty"`
	Question *Question `json:"question,omitempty"`
	Liveness *Liveness `json:"liveness,omitempty"`
	Notes
}
