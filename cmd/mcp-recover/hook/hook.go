// Package hook reads a client's hook payload and keeps the edit counter.
package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/compact"
)

const maxPayload = 64 << 20

// Need is what an event leaves for the rest of the program to do.
type Need int

// The needs of an event.
const (
	Nothing  Need = iota
	Reminder      // the edit count has reached a threshold
	Brief         // the session was just compacted
	Greeting      // a fresh session has started
	Takeover      // a session goes on, whose work another agent may have taken over
)

// Event is a payload whose counting is done.
type Event struct {
	Need       Need
	Name       string // the client's name for the event
	Workspace  host.Workspace
	SessionID  string // safe in a file name, or ""
	Transcript string
	Count      int
}

type payload struct {
	Event      string          `json:"hook_event_name"`
	SessionID  string          `json:"session_id"`
	AgentID    string          `json:"agent_id"` // only from a subagent
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Source     string          `json:"source"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Context    struct {
		Window int `json:"context_window_size"`
	} `json:"context_window"`
}

// needsAtStart is by the source of a SessionStart event.
var needsAtStart = map[string]Need{
	"startup": Greeting,
	"clear":   Greeting,
	"resume":  Takeover,
	"compact": Brief,
}

var editTools = []string{"Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace"}

// isEdit includes the patches that Codex applies from its shell tool.
func (p payload) isEdit() bool {
	if p.Tool == "Bash" {
		return bytes.Contains(p.Input, []byte("apply_patch")) && bytes.Contains(p.Input, []byte("*** Begin Patch"))
	}
	return slices.Contains(editTools, p.Tool)
}

// window returns the size of the conversation's context window, or 0. A subagent has a window of its own.
func (p payload) window() int {
	if p.AgentID != "" {
		return 0
	}
	return max(p.Context.Window, 0)
}

// Receive reads one payload and updates the counter. dir, if given, overrides
// the project folder. An error never quotes the payload.
func Receive(env host.Env, dir string, in io.Reader) (Event, error) {
	var p payload
	// A field of an unexpected type costs only that field.
	if err := json.NewDecoder(io.LimitReader(in, maxPayload)).Decode(&p); err != nil && p.Event == "" {
		return Event{}, errors.New("stdin is not a hook's JSON payload")
	}
	ws, err := host.Locate(cmp.Or(dir, env.Get("CLAUDE_PROJECT_DIR"), p.Dir, env.Dir), env.Home)
	if err != nil && dir == "" {
		ws, err = host.Locate(env.Dir, env.Home)
	}
	if err != nil {
		return Event{}, err
	}
	event := Event{Name: p.Event, Workspace: ws, Transcript: p.Transcript}
	if id := cmp.Or(p.SessionID, env.Get("CLAUDE_SESSION_ID")); compact.ValidSession(id) {
		event.SessionID = id
	}
	edits := compact.Counter{Root: ws.Root, Session: event.SessionID}
	switch {
	case (p.Event == "PostToolUse" || p.Event == "AfterTool") && p.isEdit():
		schedule, _ := compact.ScheduleFrom(env) // compact_stats names an invalid variable
		event.Count, err = edits.Add(schedule, p.window())
		if err == nil && schedule.Due(event.Count) {
			event.Need = Reminder
		}
	case p.Event == "SessionEnd":
		err = edits.Remove()
	case p.Event == "SessionStart":
		event.Need = needsAtStart[p.Source]
	case p.Event == "UserPromptSubmit" || p.Event == "BeforeAgent":
		event.Need = Takeover
	}
	// A subagent did not do the work that was taken over, and its notice would not reach its parent.
	if event.Need == Takeover && (event.SessionID == "" || p.AgentID != "") {
		event.Need = Nothing
	}
	return event, err
}
