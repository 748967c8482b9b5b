package kit

import (
	"hash/maphash"
	"slices"
	"strconv"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// OpenCall is what a reader needs of a call to translate its result.
type OpenCall struct {
	ID, Name string
	// Tool is Other for a command that was Guessed: its result is not in the client's own words.
	Tool    history.Tool
	Guessed bool
	Text    string
	Steps   []history.Step // the todo list that counts if the call succeeds

	// These are the reader's own to set and to use.
	Note   string
	Edits  []history.Edit
	Item   history.Step
	Status history.Status

	isForeignCommand bool
}

// maxOpenCalls bounds the calls that are kept; beyond it the oldest few are forgotten.
const maxOpenCalls = 256

// Call sends a call, with an id of its own making if it has none, and keeps it
// open. A Question's Body goes before it as a Proposal. The pointer is valid until the next call or result.
func (s *Stream) Call(call history.Event) *OpenCall {
	if call.ID == "" {
		s.unnamed++
		call.ID = "call" + strconv.Itoa(s.unnamed)
	}
	switch call.Tool {
	case history.Delegate:
		s.Children.Add(Child{Call: call.ID, Task: call.Text, Brief: BriefOf(call.Body)})
		s.Alias(call.ID)
	case history.Question:
		s.Propose(call.Body)
	default:
	}
	open := OpenCall{ID: call.ID, Name: call.Name, Tool: call.Tool, Guessed: call.Guessed, Text: call.Text, Steps: call.Steps}
	if call.Guessed && call.Tool == history.Command {
		open.Tool = history.Other
		open.isForeignCommand = true
	}
	s.GoOn()
	s.isCalling = true
	call.Kind = history.Call
	call.Body = ""
	call.Steps = nil
	s.Send(call)
	return s.Keep(open)
}

// Keep opens a call again, because a later record will say more of it.
func (s *Stream) Keep(call OpenCall) *OpenCall {
	if len(s.Open) >= maxOpenCalls {
		s.Open = slices.Delete(s.Open, 0, maxOpenCalls/8)
	}
	s.Open = append(s.Open, call)
	return &s.Open[len(s.Open)-1]
}

// Take returns the open call that a result answers, and forgets it.
func (s *Stream) Take(id string) (call OpenCall, isOpen bool) {
	at := len(s.Open) - 1
	for at >= 0 && s.Open[at].ID != id {
		at--
	}
	return s.takeAt(at)
}

// IsOpen reports whether a call awaits its result.
func (s *Stream) IsOpen(id string) bool {
	return slices.ContainsFunc(s.Open, func(call OpenCall) bool { return call.ID == id })
}

// TakeFirst is Take for the oldest open call that matches.
func (s *Stream) TakeFirst(matches func(OpenCall) bool) (call OpenCall, isOpen bool) {
	return s.takeAt(slices.IndexFunc(s.Open, matches))
}

func (s *Stream) takeAt(at int) (call OpenCall, isOpen bool) {
	if at < 0 {
		return OpenCall{}, false
	}
	call = s.Open[at]
	s.Open = slices.Delete(s.Open, at, at+1)
	return call, true
}

// Result answers a call that was taken, if it was open. A Planner's list counts once
// it has succeeded, and what a Guessed question printed is the user's answer.
func (s *Stream) Result(call OpenCall, result history.Event) {
	if call.ID == "" {
		return
	}
	s.isCalling = false
	if s.ending.cause == schemas.CauseNone {
		s.GoOn() // some providers say that a reply is the last, although it makes calls
	}
	if call.isForeignCommand {
		result = foreignResult(result)
	}
	s.sendResult(call.ID, result)
	switch {
	case result.Status != history.Succeeded:
	case call.Steps != nil:
		s.Plan(call.Steps)
	case call.Guessed && call.Tool == history.Question:
		s.Answer(AnswerTo(call.Text, result.Printed()))
	}
}

func (s *Stream) sendResult(id string, result history.Event) {
	result.Kind = history.Result
	result.ID = id
	s.Send(result)
}

// CallWithResult sends a call that is recorded only once it has ended.
func (s *Stream) CallWithResult(call, result history.Event) {
	open, _ := s.Take(s.Call(call).ID)
	s.Result(open, result)
}

// CloseCalls answers every open call, where the client records no result for them.
func (s *Stream) CloseCalls(status history.Status) {
	for _, call := range s.Open {
		s.Result(call, WithStatus(status))
	}
	s.Open = s.Open[:0]
}

var seed = maphash.MakeSeed()

// Key is a hash by which a reader can remember a record's id in little memory.
func Key(id jsonl.Value) uint64 { return maphash.Bytes(seed, id.Word()) }

// Remember adds to a map, which may be nil. One that has grown to most entries is emptied first.
func Remember[K comparable, V any](memory *map[K]V, key K, value V, most int) {
	if *memory == nil || len(*memory) >= most {
		*memory = map[K]V{}
	}
	(*memory)[key] = value
}
