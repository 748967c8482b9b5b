package schemas

// SaveStreamArgs are the arguments of save_stream. What is left out keeps its
// saved value; an empty list clears it.
type SaveStreamArgs struct {
	Stream      string       `json:"stream,omitempty" jsonschema_description:"Name; default: default"`
	Status      StreamStatus `json:"status,omitempty" jsonschema_description:"parked and done archive it"`
	Focus       string       `json:"focus,omitempty"`
	Goal        string       `json:"goal,omitempty"`
	NextTasks   []string     `json:"next_tasks,omitempty"`
	HotFiles    []string     `json:"hot_files,omitempty" jsonschema_description:"'path: note'; default: those you edited"`
	Progression []string     `json:"progression,omitempty"`
	Decisions   []string     `json:"decisions,omitempty"`
	Thinking    []string     `json:"thinking,omitempty"`
	Unexpected  []string     `json:"unexpected,omitempty"`
	Learnings   []string     `json:"learnings,omitempty"`
	Standing    []string     `json:"standing,omitempty" jsonschema_description:"Constraints that still hold"`
	DeadEnds    []string     `json:"dead_ends,omitempty"`
	Ignore      []string     `json:"ignore,omitempty"`
	Refs        []string     `json:"refs,omitempty"`
	Common
}

// StreamStatus is how far a stream's work has come.
type StreamStatus string

// The values of StreamStatus.
const (
	StreamExploring StreamStatus = "exploring"
	StreamBuilding  StreamStatus = "building"
	StreamDecided   StreamStatus = "decided"
	StreamParked    StreamStatus = "parked"
	StreamDone      StreamStatus = "done"
)

// Values implements Enum.
func (StreamStatus) Values() []string {
	return names(StreamExploring, StreamBuilding, StreamDecided, StreamParked, StreamDone)
}

// SavedStream is the result of save_stream.
type SavedStream struct {
	Status   Status   `json:"status"`
	Saved    string   `json:"saved" fit:"whole"`
	Stream   string   `json:"stream" fit:"whole"`
	Archived bool     `json:"archived,omitempty"`
	Earlier  string   `json:"earlier_stream_kept_as,omitempty" fit:"whole"`
	Index    string   `json:"index_updated,omitempty" fit:"whole"`
	HotFiles []string `json:"hot_files,omitempty" fit:"whole"`
	Kept     []string `json:"kept_from_last_save,omitempty"`
	Notes
}
