package kit

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/text"
)

// Child is a subagent, as the call that started it or its own transcript shows it.
type Child struct {
	ID    string // "" until the client names it
	Call  string
	Task  string // a few words, for its Spawn
	Brief string // BriefOf the prompt that it was given, if Claim is to go by that
	Path  string // its transcript, if it has a file of its own
}

// Children are a thread's subagents, in the order of their calls.
type Children []Child

// BriefOf shortens a child's prompt to what is kept of it.
func BriefOf(prompt string) string { return text.FirstWords(prompt, 200) }

// Add notes a child, unless its ID is already known. If its call is, that child gets the ID.
func (c *Children) Add(child Child) {
	if child.ID != "" && c.Index(child.ID) >= 0 {
		return
	}
	if at := c.IndexOfCall(child.Call); child.ID != "" && at >= 0 && (*c)[at].ID == "" {
		(*c)[at].ID = child.ID
		return
	}
	*c = append(*c, child)
}

// Index returns the position of the child with this ID, or -1.
func (c Children) Index(id string) int {
	return slices.IndexFunc(c, func(child Child) bool { return child.ID == id })
}

// IndexOfCall returns the position of the child that a call started, or -1.
func (c Children) IndexOfCall(call string) int {
	return slices.IndexFunc(c, func(child Child) bool { return child.Call == call && call != "" })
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

// ChildStream returns the stream for a child's own records. It sends the
// Spawn before the first event, and takes a first Prompt for the child's brief.
func (t *Thread) ChildStream(child Child) Stream {
	return Stream{Thread: t, Child: child.ID, unspawned: &child}
}

func (s *Stream) spawn(brief string) {
	child := *s.unspawned
	s.Spawn(s.Children.Claim(child.ID, child.Call, cmp.Or(brief, child.Task)))
	if s.Dir != "" {
		s.Place(s.Dir, history.GitPlace{})
	}
}

// Spawn opens a child's stream at once.
func (s *Stream) Spawn(child Child) {
	s.unspawned = nil
	s.spawned[s.Child] = true
	s.Send(history.Event{Kind: history.Spawn, ID: child.Call, Text: child.Task})
}

// Subagents yields the children of a session of Logs that have a transcript, and theirs, in the
// order of their calls. Of a base's, only those count whose call the thread has inherited.
// Read each before asking for the next.
func (t *Thread) Subagents(ctx context.Context) iter.Seq[Child] {
	return func(yield func(Child) bool) {
		if t.ReadsTail() {
			return
		}
		family := map[string]bool{t.Session.ID: true}
		if !t.yieldFamily(ctx, t.knownSubagents(ctx), family, yield) {
			return
		}
		isMissing := func(child Child) bool { return !t.spawned[child.ID] }
		if t.logs.Siblings != "" && slices.ContainsFunc(t.Children, isMissing) {
			siblings := Glob(filepath.Dir(t.Session.Path), t.logs.Siblings)
			t.yieldFamily(ctx, t.logs.childHeaders(ctx, siblings, ""), family, yield)
		}
	}
}

// Each returns a Logs.Translate that reads the thread's own transcript and then those of its Subagents.
func Each(read func(ctx context.Context, stream Stream, path string)) func(context.Context, *Thread) {
	return func(ctx context.Context, thread *Thread) {
		read(ctx, thread.Stream(""), thread.Session.Path)
		for child := range thread.Subagents(ctx) {
			read(ctx, thread.ChildStream(child), child.Path)
		}
	}
}

func (t *Thread) knownSubagents(ctx context.Context) []Header {
	headers := t.logs.childHeaders(ctx, t.Session.Subagents, "")
	if t.logs.Children == nil {
		return headers
	}
	parent := t.Session
	for _, parent.ID = range append([]string{t.Session.ID}, t.Report.Bases...) {
		headers = append(headers, t.logs.childHeaders(ctx, t.logs.Children(parent), parent.ID)...)
	}
	return headers
}

// yieldFamily goes over the files until none is left that belongs: reading a child reveals its own.
func (t *Thread) yieldFamily(ctx context.Context, files []Header, family map[string]bool, yield func(Child) bool) bool {
	const never = ^uint(0)
	position := func(file Header) uint {
		return min(uint(t.Children.IndexOfCall(file.Call)), uint(t.Children.Index(file.ID)))
	}
	slices.SortStableFunc(files, func(a, b Header) int { return cmp.Compare(position(a), position(b)) })
	for known := 0; known != len(family); {
		known = len(family)
		for _, file := range files {
			isInherited := slices.Contains(t.Report.Bases, file.Parent) && position(file) != never
			if file.ID == "" || family[file.ID] || !family[file.Parent] && !isInherited {
				continue
			}
			family[file.ID] = true
			if ctx.Err() != nil || !yield(Child{ID: file.ID, Call: file.Call, Task: BriefOf(file.Title), Path: file.Path}) {
				return false
			}
		}
	}
	return true
}

// childHeaders reads the headers of subagents, which are parent's unless they name another.
func (l *Logs) childHeaders(ctx context.Context, paths []string, parent string) []Header {
	return InspectAll(ctx, paths, func(path string) (header Header) {
		if l.Child != nil {
			header = l.Child(path)
		} else {
			header = Look(ctx, path, l.Start)
		}
		header.Path = path
		header.Parent = cmp.Or(header.Parent, parent)
		return header
	})
}

// ChildByFolder is the Logs.Child of a client that names a subagent's folder after it.
func ChildByFolder(path string) Header {
	return Header{Session: history.Session{ID: filepath.Base(filepath.Dir(path))}}
}
