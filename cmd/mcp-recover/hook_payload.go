package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/compact"
)

const maxPayload = 64 << 20

// hookNeed is what an event leaves for the rest of the program to do.
type hookNeed int

// The needs of an event.
const (
	needsNothing  hookNeed = iota
	needsReminder          // the edit count has reached a threshold
	needsBrief             // the session was just compacted
	needsGreeting          // a fresh session has started
	needsTakeover          // a session goes on, whose work another agent may have taken over
)

// hookEvent is a payload whose counting is done.
type hookEvent struct {
	Need       hookNeed
	Name       string // the client's name for the event
	Workspace  host.Workspace
	SessionID  string // safe in a file name, or ""
	Transcript string
	Count      int
}

type hookPayload struct {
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
var needsAtStart = map[string]hookNeed{
	"startup": needsGreeting,
	"clear":   needsGreeting,
	"resume":  needsTakeover,
	"compact": needsBrief,
}

var editTools = []string{"Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace"}

// isEdit includes the patches that Codex applies from its shell tool.
func (p hookPayload) isEdit() bool {
	if p.Tool == "Bash" {
		return bytes.Contains(p.Input, []byte("apply_patch")) && bytes.Contains(p.Input, []byte("*** Begin Patch"))
	}
	return slices.Contains(editTools, p.Tool)
}

// window returns the size of the conversation's context window, or 0. A subagent has a window of its own.
func (p hookPayload) window() int {
	if p.AgentID != "" {
		return 0
	}
	return max(p.Context.Window, 0)
}

// receiveHook reads one payload and updates the counter. dir, if given, overrides
// the project folder. An error never quotes the payload.
func receiveHook(env host.Env, dir string, in io.Reader) (hookEvent, error) {
	var p hookPayload
	// PowerShell pipes a byte order mark.
	text := transform.NewReader(io.LimitReader(in, maxPayload), unicode.BOMOverride(transform.Nop))
	// A field of an unexpected type costs only that field.
	if err := json.NewDecoder(text).Decode(&p); err != nil && p.Event == "" {
		return hookEvent{}, errors.New("stdin is not a hook's JSON payload")
	}
	ws, err := host.Locate(cmp.Or(dir, env.Get("CLAUDE_PROJECT_DIR"), p.Dir, env.Dir), env.Home)
	if err != nil && dir == "" {
		ws, err = host.Locate(env.Dir, env.Home)
	}
	if err != nil {
		return hookEvent{}, err
	}
	event := hookEvent{Name: p.Event, Workspace: ws, Transcript: p.Transcript}
	if id := cmp.Or(p.SessionID, env.Get("CLAUDE_SESSION_ID")); compact.ValidSession(id) {
		event.SessionID = id
	}
	edits := compact.Counter{Root: ws.Root, Session: event.SessionID}
	switch {
	case (p.Event == "PostToolUse" || p.Event == "AfterTool") && p.isEdit():
		schedule, _ := compact.ScheduleFrom(env) // compact_stats names an invalid variable
		event.Count, err = edits.Add(schedule, p.window())
		if err == nil && schedule.Due(event.Count) {
			event.Need = needsReminder
		}
	case p.Event == "SessionEnd":
		err = edits.Remove()
	case p.Event == "SessionStart":
		event.Need = needsAtStart[p.Source]
	case p.Event == "UserPromptSubmit" || p.Event == "BeforeAgent":
		event.Need = needsTakeover
	}
	// A subagent did not do the work that was taken over, and its notice would not reach its parent.
	if event.Need == needsTakeover && (event.SessionID == "" || p.AgentID != "") {
		event.Need = needsNothing
	}
	return event, err
}
