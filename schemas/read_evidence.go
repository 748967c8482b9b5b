package schemas

// ReadEvidenceArgs are the arguments of read_evidence.
type ReadEvidenceArgs struct {
	SessionID  string         `json:"session_id,omitempty"`
	Transcript string         `json:"transcript,omitempty" jsonschema_description:"If recover_session was given one"`
	Ref        string         `json:"ref,omitempty" jsonschema_description:"A fact's ref"`
	Query      string         `json:"query,omitempty" jsonschema_description:"Text to find in the thread"`
	Field      string         `json:"field,omitempty" jsonschema_description:"A name from truncated, such as past.files"`
	Kinds      []FragmentKind `json:"kinds,omitempty" jsonschema_description:"Keep only these"`
	Last       int            `json:"last,omitempty" jsonschema_description:"Keep only the last so many"`
	Path       string         `json:"path,omitempty" jsonschema_description:"A workspace document instead of a thread"`
	Heading    string         `json:"heading,omitempty"`
	Lines      string         `json:"lines,omitempty" jsonschema_description:"Such as 10-40"`
	Cursor     int            `json:"cursor,omitempty" jsonschema_description:"The last page's next_cursor"`
	Common
}

// Fragments is the result of read_evidence.
type Fragments struct {
	Status     Status     `json:"status"`
	NextCursor int        `json:"next_cursor,omitempty"`
	Fragments  []Fragment `json:"fragments,omitempty"`
	Notice     string     `json:"notice"`
	Notes
}

// Fragment is a piece of a thread or a document. A long text comes as several with one ref.
type Fragment struct {
	Ref  string       `json:"ref,omitempty" fit:"whole"`
	Kind FragmentKind `json:"kind"`
	Text string       `json:"text"`
	// Stopped is why a turn ended. Text is then the client's message, or else TurnEnded.
	Stopped    Cause `json:"stopped,omitempty"`
	InSubagent bool  `json:"in_subagent,omitempty"`
	// IsTodo tells a change to a todo list from a plan in prose.
	IsTodo bool `json:"todo,omitempty"`
}

// TurnEnded is the text of a stop that has no message.
const TurnEnded = "the turn ended"

// FragmentKind says whose words a fragment holds.
type FragmentKind string

// The values of FragmentKind.
const (
	FragmentPrompt   FragmentKind = "prompt"
	FragmentMessage  FragmentKind = "message"
	FragmentPlan     FragmentKind = "plan"
	FragmentCommand  FragmentKind = "command"
	FragmentEdit     FragmentKind = "edit"
	FragmentCall     FragmentKind = "call"
	FragmentOutput   FragmentKind = "output"
	FragmentSummary  FragmentKind = "summary"
	FragmentStop     FragmentKind = "stop"
	FragmentDocument FragmentKind = "document"
	FragmentField    FragmentKind = "field"
)

// Values implements Enum.
func (FragmentKind) Values() []string {
	return names(FragmentPrompt, FragmentMessage, FragmentPlan, FragmentCommand, FragmentEdit, FragmentCall,
		FragmentOutput, FragmentSummary, FragmentStop, FragmentDocument, FragmentField)
}
