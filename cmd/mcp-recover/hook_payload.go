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
	"mcp-recover/internal/files"
)

const maxPayload = 64 << 20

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

// readPayload reads one payload. An error never quotes it.
func readPayload(in io.Reader) (p hookPayload, err error) {
	// PowerShell pipes a byte order mark.
	text := transform.NewReader(io.LimitReader(in, maxPayload), unicode.BOMOverride(transform.Nop))
	// A field of an unexpected type costs only that field.
	if err := json.NewDecoder(text).Decode(&p); err != nil && p.Event == "" {
		return p, errors.New("stdin is not a hook's JSON payload")
	}
	return p, nil
}

// workspace finds the project. dir, if given, overrides what the client says.
func (p hookPayload) workspace(env host.Env, dir string) (host.Workspace, error) {
	if dir != "" {
		return host.Locate(files.Absolute(env.Dir, dir), env.Home)
	}
	if ws, err := host.Locate(cmp.Or(env.Get("CLAUDE_PROJECT_DIR"), p.Dir, env.Dir), env.Home); err == nil {
		return ws, nil
	}
	return host.Locate(env.Dir, env.Home)
}
