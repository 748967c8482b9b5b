package schemas

// RestoreArgs are the arguments of restore_edits.
type RestoreArgs struct {
	SessionID  string   `json:"session_id,omitempty" jsonschema_description:"Default: your own session if it edited files, else the likeliest"`
	Transcript string   `json:"transcript,omitempty" jsonschema_description:"A transcript file, as in recover_session"`
	Paths      []string `json:"paths,omitempty" jsonschema_description:"Only these files. A partial file is written only if named"`
	Apply      bool     `json:"apply,omitempty" jsonschema_description:"Write; without it, preview"`
	Common
}

// Restoration is the result of restore_edits.
type Restoration struct {
	Status    Status         `json:"status"`
	Summary   string         `json:"summary"`
	Client    Client         `json:"client,omitempty"`
	SessionID string         `json:"session_id,omitempty" fit:"whole"`
	Files     []RestoredFile `json:"files,omitempty"`
	// LiveWork is what keeps any file from being written for now.
	LiveWork []string  `json:"waits_for,omitempty"`
	Question *Question `json:"question,omitempty"`
	Notes
}

// RestoredFile is one file that a thread edited.
type RestoredFile struct {
	Path    string       `json:"path" fit:"whole"`
	State   RestoreState `json:"state"`
	Basis   RestoreBasis `json:"basis,omitempty"`
	Reason  string       `json:"reason,omitempty"`
	Action  FileAction   `json:"action,omitempty"`
	Added   int          `json:"added,omitempty"`
	Removed int          `json:"removed,omitempty"`
	Written bool         `json:"written,omitempty"`
	Diff    string       `json:"diff,omitempty"`
}

// RestoreState says whether a file's edits can be brought back.
type RestoreState string

// The states of a file in a restoration.
const (
	RestorePresent       RestoreState = "present"
	RestoreRestorable    RestoreState = "restorable"
	RestoreRestored      RestoreState = "restored"
	RestorePartial       RestoreState = "partial"
	RestoreConflict      RestoreState = "conflict"
	RestoreUnrecoverable RestoreState = "unrecoverable"
)

// RestoreBasis says where a rebuilt file comes from.
type RestoreBasis string

// The bases of a rebuilt file.
const (
	BasisCopy   RestoreBasis = "copy"   // the client kept the whole file
	BasisReplay RestoreBasis = "replay" // edits were made again, each at its one place
)

// FileAction is what writing does to a file.
type FileAction string

// The actions on a file.
const (
	ActionCreate FileAction = "create"
	ActionChange FileAction = "change"
	ActionDelete FileAction = "delete"
)
