// Package schemas defines every tool's arguments and result. The JSON Schemas
// beside it are generated from these types: run `go generate ./schemas`.
//
// A result string tagged `fit:"whole"` is an identifier or a path, and is
// shortened only when nothing else is left to cut.
package schemas

//go:generate go run ./generate

import (
	"embed"
	"time"
)

//go:embed *.json
var files embed.FS

// Input returns a tool's argument schema, or nil for an unknown tool.
func Input(tool string) []byte {
	schema, _ := files.ReadFile(tool + ".input.json")
	return schema
}

// Output returns a tool's result schema, or nil for an unknown tool.
func Output(tool string) []byte {
	schema, _ := files.ReadFile(tool + ".output.json")
	return schema
}

// Enum is a string type whose values the program checks or lists as it runs.
// The JSON Schemas take the values of every string type from its constants.
type Enum interface{ Values() []string }

func names[T ~string](values ...T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}

// MinTokens is the smallest budget that a call may ask for.
const MinTokens = 800

// Common holds the arguments that every tool takes.
type Common struct {
	Workspace string `json:"workspace,omitempty" jsonschema_description:"Project folder; default: the current one"`
	MaxTokens int    `json:"max_tokens,omitempty" jsonschema:"minimum=800"`
}

// Arguments are any tool's.
type Arguments interface{ Shared() Common }

// Shared implements Arguments.
func (c Common) Shared() Common { return c }

// Status says whether a result has content.
type Status string

// The statuses of a result.
const (
	StatusOK         Status = "ok"
	StatusEmpty      Status = "empty"
	StatusNeedsInput Status = "needs_input"
)

// Notes ends every result with what was missing, odd or cut.
type Notes struct {
	Root      string   `json:"root,omitempty" fit:"whole"`
	Warnings  []string `json:"warnings,omitempty"`
	Skipped   []string `json:"skipped,omitempty"`
	Truncated []string `json:"truncated,omitempty" fit:"whole"`
}

// Footer implements Result.
func (n *Notes) Footer() *Notes { return n }

// Result is a pointer to any tool's result.
type Result interface{ Footer() *Notes }

// Question asks the user to choose. A result has at most one.
type Question struct {
	Text string `json:"text"`
	// Unless says when the reader may go ahead without asking.
	Unless  string   `json:"unless,omitempty" fit:"whole"`
	Options []Option `json:"options,omitempty"`
}

// Option is one answer. Without Arguments it needs no further call.
type Option struct {
	Label     string `json:"label"`
	Arguments *Retry `json:"arguments,omitempty" fit:"whole"`
}

// Retry holds the arguments to call the same tool again with.
type Retry struct {
	Workspace       string   `json:"workspace,omitempty"`
	SessionID       string   `json:"session_id,omitempty"`
	Transcript      string   `json:"transcript,omitempty"`
	Intent          string   `json:"intent,omitempty"`
	Evidence        []string `json:"evidence,omitempty"`
	SourceAbandoned bool     `json:"source_abandoned,omitempty"`
	Confirmed       bool     `json:"confirmed,omitempty"`
	Stream          string   `json:"stream,omitempty"`
	Full            bool     `json:"full,omitempty"`
	AllowArchived   bool     `json:"allow_archived,omitempty"`
	Memory          string   `json:"memory,omitempty"`
	Path            string   `json:"path,omitempty"`
	AllowTracked    bool     `json:"allow_tracked,omitempty"`
}

// Fact is recorded text and the place that read_evidence finds it at.
type Fact struct {
	Text string `json:"text"`
	Ref  string `json:"ref,omitempty" fit:"whole"`
}

// Timestamp formats a time as results give it: RFC 3339 in UTC, or "" if unknown.
func Timestamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}
