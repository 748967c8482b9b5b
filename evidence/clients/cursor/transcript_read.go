package cursor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// scanTranscript visits a transcript's records, numbered from 1, until visit returns false.
func scanTranscript(ctx context.Context, path string, visit func(number int, record jsonl.Value) bool) []history.Problem {
	number := 0
	count := func(record jsonl.Value) bool {
		number++
		return visit(number, record)
	}
	if filepath.Ext(path) == ".txt" {
		return scanPlainText(ctx, path, count)
	}
	return kit.ScanFile(ctx, path, func(record jsonl.Record) bool { return count(record.Value) })
}

// isTranscript looks for a prompt in Cursor's wrapper, in a record that has nothing but a role and a message.
func isTranscript(ctx context.Context, path string) (found bool) {
	const mostRecords = 8
	isPrompt := func(record jsonl.Value) bool {
		if record.Get("role").Is("user") && !record.Get("type").Exists() {
			text := history.TextOf(record.Get("message", "content"))
			found = strings.Contains(text, "<user_query>") || text != "" && projectOf(path) != ""
		}
		return found
	}
	if filepath.Ext(path) == ".txt" {
		scanTranscript(ctx, path, func(number int, record jsonl.Value) bool { return !isPrompt(record) && number < mostRecords })
		return found
	}
	return kit.Look(ctx, path, func(file *kit.File) bool {
		if opensWithRole().Match(file.Start()) { // another client's first line can be long
			file.First(mostRecords, isPrompt)
		}
		return found
	})
}

// opensWithRole matches a line whose record has a role before any nested value.
var opensWithRole = text.Regexp(`(?m)^[^{\n]*\{[^{\[\n]*"role"`)

// survey is what a first pass over a transcript shows.
type survey struct {
	records    int
	prompts    int
	lastPrompt string
	end        ending // of the last turn
	firstNew   int    // the number of the first record of a turn that the store lacks, or 0
	problems   []history.Problem
}

func (c *conversation) survey(path string) survey {
	var s survey
	s.problems = scanTranscript(c.ctx, path, func(number int, record jsonl.Value) bool {
		s.records = number
		switch role := record.Get("role"); {
		case record.Get("type").Is("turn_ended"):
			s.end = endingIn(record)
		case role.Is("assistant"):
			s.end = ending{}
		case role.Is("user"):
			prompt := c.parseUserText(history.TextOf(record.Get("message", "content")))
			if !prompt.isPrompt {
				break
			}
			s.prompts++
			s.lastPrompt = prompt.typed
			s.end = ending{}
			isNew := s.prompts > c.prompts && !c.lastRecorded.IsZero() && prompt.at.After(c.lastRecorded)
			if isNew && s.firstNew == 0 {
				s.firstNew = number
			}
		}
		return true
	})
	return s
}

func endingIn(record jsonl.Value) ending {
	switch status := record.Get("status"); {
	case status.Is("success"):
		return ending{cause: schemas.CauseNone}
	case status.Is("aborted"):
		return ending{cause: schemas.CauseUserInterrupt}
	case status.Is("error"):
		end := failure("", record.Get("error").Ends(history.MaxOutput))
		if end.cause == schemas.CauseUserInterrupt {
			end.text += " (Cursor also records this when a chat is opened after a crash)"
		}
		return end
	}
	return ending{cause: schemas.CauseUnknown}
}

// mergeTranscript adds what the store did not have: everything, its latest turns, or only how the last one ended.
func (c *conversation) mergeTranscript(path string) {
	s := c.survey(path)
	c.Report.Problems = append(c.Report.Problems, s.problems...)
	// After a rewritten prompt the transcript may still have the turn that was taken back.
	endsAlike := s.prompts == c.prompts || s.prompts > c.prompts && s.lastPrompt == c.lastPrompt
	storeKnowsMore := c.isCutShort() && !c.endIsGuess
	switch {
	case !c.hasBegun:
		c.readTranscript(path, 1, s)
	case s.firstNew > 0:
		c.readTranscript(path, s.firstNew, s)
	case !endsAlike:
	case s.end.cause == "":
		if c.endIsGuess {
			c.GoOn()
		}
	case !storeKnowsMore, c.Held() == schemas.CauseAwaitingUser && s.end.cause != schemas.CauseNone:
		c.hold(s.end)
	}
}

func (c *conversation) readTranscript(path string, first int, s survey) {
	// The survey has reported the damage. Records that were added since are left for the next call.
	scanTranscript(c.ctx, path, func(number int, record jsonl.Value) bool {
		if number >= first {
			c.dateRecord(number == s.records)
			c.addRecord(record)
		}
		return number < s.records
	})
	// The client was gone before the next record. Edits take no time; other calls may not have ended.
	c.closeCalls(history.Ended, history.Command, history.Other, history.Question, history.Delegate)
}

func (c *conversation) addRecord(record jsonl.Value) {
	content := record.Get("message", "content")
	switch kind := record.Get("type"); {
	case record.Get("role").Is("user"):
		c.closeCalls(history.Ended, history.Command)
		c.addUserText(history.TextOf(content), false)
	case record.Get("role").Is("assistant"):
		c.closeCalls(history.Ended)
		c.addReply(content)
	case kind.Is("turn_ended"):
		end := endingIn(record)
		if end.cause == schemas.CauseUserInterrupt {
			c.closeCalls(history.CutOff, history.Editor, history.Planner)
		}
		c.closeCalls(history.Ended)
		c.hold(end)
	case kind.Exists():
		c.Unrecognized(kind, "metadata")
	}
}

// closeCalls ends the open calls, but for some sorts, without an outcome, which a transcript never has.
// An edit may have failed; it is named all the same, for the disk to confirm.
func (c *conversation) closeCalls(status history.Status, except ...history.Tool) {
	for {
		call, isOpen := c.TakeFirst(func(call kit.OpenCall) bool { return !slices.Contains(except, call.Tool) })
		if !isOpen {
			return
		}
		c.Inaccessible(history.CallResults)
		result := history.Event{Status: status, Edits: call.Edits}
		if child := c.started[call.ID]; child != nil && call.Status == history.Background && !child.hasEnded {
			result.Status = history.Background
		} else if child != nil {
			result = kit.Printing(result, child.lastWords)
		}
		c.Result(call, result)
	}
}
