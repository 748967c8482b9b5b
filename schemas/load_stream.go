package schemas

// LoadStreamArgs are the arguments of load_stream.
type LoadStreamArgs struct {
	Stream        string `json:"stream,omitempty"`
	Full          bool   `json:"full,omitempty" jsonschema_description:"Also read the files it names"`
	AllowArchived bool   `json:"allow_archived,omitempty" jsonschema_description:"The user agreed to load from done/"`
	Common
}

// LoadedStream is the result of load_stream.
type LoadedStream struct {
	Status            Status        `json:"status"`
	NextStep          string        `json:"next_step"`
	Question          *Question     `json:"question,omitempty"`
	Stream            *Stream       `json:"stream,omitempty"`
	NextTasks         []string      `json:"next_tasks,omitempty"`
	Standing          []string      `json:"standing,omitempty"`
	SessionContext    []string      `json:"session_context,omitempty"`
	Learnings         []string      `json:"learnings,omitempty"`
	DeadEnds          []string      `json:"dead_ends,omitempty"`
	HotFiles          []NamedFile   `json:"hot_files,omitempty"`
	ThinkingArtifacts []NamedFile   `json:"thinking_artifacts,omitempty"`
	Ignore            []string      `json:"ignore,omitempty"`
	Project           []string      `json:"project,omitempty"`
	ActiveWork        []string      `json:"active_work,omitempty"`
	TaskSnapshot      []string      `json:"task_snapshot,omitempty"`
	Refs              []string      `json:"refs,omitempty"`
	Resources         []NamedFile   `json:"resources,omitempty"`
	TestScript        string        `json:"test_script,omitempty" fit:"whole"`
	Available         []StreamEntry `json:"available,omitempty"`
	Notice            string        `json:"notice,omitempty"`
	Notes
}

// Stream is a saved stream's header, and how it has aged.
type Stream struct {
	Name         string `json:"name" fit:"whole"`
	Path         string `json:"path" fit:"whole"`
	Saved        string `json:"saved,omitempty" fit:"whole"`
	Status       string `json:"status,omitempty"`
	Focus        string `json:"focus,omitempty"`
	Goal         string `json:"goal,omitempty"`
	Branch       string `json:"branch,omitempty" fit:"whole"`
	Predecessor  string `json:"predecessor,omitempty" fit:"whole"`
	Archived     bool   `json:"archived,omitempty"`
	Stale        bool   `json:"stale,omitempty"`
	CommitsSince int    `json:"commits_since_saved,omitempty"`
}

// StreamEntry is one stream in a list of them.
type StreamEntry struct {
	Name     string `json:"name" fit:"whole"`
	Status   string `json:"status,omitempty"`
	Saved    string `json:"saved,omitempty" fit:"whole"`
	Focus    string `json:"focus,omitempty"`
	Archived bool   `json:"archived,omitempty"`
}

// NamedFile is a file that a stream names, as it stands now. Exists is absent
// where that cannot be told, as outside the workspace.
type NamedFile struct {
	Path    string `json:"path" fit:"whole"`
	Note    string `json:"note,omitempty"`
	Exists  *bool  `json:"exists,omitempty"`
	Outside bool   `json:"outside_workspace,omitempty"`
	Changed bool   `json:"changed_since_saved,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
}
