package kit

import (
	"cmp"
	"iter"
	"slices"

	"mcp-recover/internal/text"
)

// Child is a subagent, as the call that started it shows it.
type Child struct {
	ID    string // "" until the client names it
	Call  string
	Task  string // a few words, for its Spawn
	Brief string // BriefOf the prompt that it was given, if Claim is to go by that
}

// Children are a thread's subagents, in the order of their calls.
type Children []Child

// BriefOf shortens a child's prompt to what is kept of it.
func BriefOf(prompt string) string { return text.FirstWords(prompt, 200) }

// Add notes a child, unless its ID is already known.
func (c *Children) Add(child Child) {
	if child.ID == "" || c.Index(child.ID) < 0 {
		*c = append(*c, child)
	}
}

// Index returns the position of the child with this ID, or -1.
func (c Children) Index(id string) int {
	return slices.IndexFunc(c, func(child Child) bool { return child.ID == id })
}

// IndexOfCall returns the position of the child that a call started, or -1.
func (c Children) IndexOfCall(call string) int {
	return slices.IndexFunc(c, func(child Child) bool { return child.Call == call })
}

// All yields every child, also those added meanwhile: reading one can reveal its own.
func (c *Children) All() iter.Seq[Child] {
	return func(yield func(Child) bool) {
		for i := 0; i < len(*c) && yield((*c)[i]); {
			i++
		}
	}
}

// Claim links a transcript to the call that started it: by the call if the
// transcript names one, else by its id, else by the brief that opens it. A
// transcript that matches no call has its brief for a task.
func (c Children) Claim(id, call, brief string) Child {
	at := c.Index(id)
	switch {
	case call != "":
		at = c.IndexOfCall(call)
	case at < 0:
		at = slices.IndexFunc(c, func(child Child) bool { return child.ID == "" && child.Brief == brief })
	}
	if at < 0 {
		return Child{ID: id, Call: call, Task: brief}
	}
	c[at].ID = id
	return Child{ID: id, Call: c[at].Call, Task: cmp.Or(c[at].Task, brief)}
}
