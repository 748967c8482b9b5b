package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// The SDK's own tools answer with one entry {query, result, error, success} for
// each command or file. A call whose entry failed is not marked is_error.

// The words of an error, in lower case, for a call that did not simply fail.
var (
	abortWords   = []string{"was aborted", "run aborted", "was cancelled", "was interrupted"}
	timeoutWords = []string{"timed out"}
	refusalWords = []string{"rejected by the user", "user denied", "denied by", "not a tool or system failure", "disabled by policy"}
)

func mentions(text string, words []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// textOf returns content that is text or a list of texts, and any other as its JSON.
func textOf(content jsonl.Value) string {
	if text := history.TextOf(content); text != "" || content.IsString() {
		return text
	}
	return text.WordEnds(strings.ToValidUTF8(string(content.Raw()), "\uFFFD"), history.MaxOutput)
}

func hasVerdict(entries []jsonl.Value, index int) bool {
	return index < len(entries) && entries[index].Get("success").Exists()
}

func failureOf(message string) history.Event {
	result := history.Event{Status: history.Failed, Exit: 1, Output: func() string { return message }}
	code, hasCode := strings.CutPrefix(message, "Command exited with code ")
	switch {
	case hasCode:
		exit, _ := strconv.Atoi(code)
		result.Exit = cmp.Or(exit, 1)
	case mentions(message, refusalWords):
		result.Status = history.Refused
	case mentions(message, abortWords), mentions(message, timeoutWords):
		result.Status = history.CutOff
	}
	return result
}

func commandResult(entries []jsonl.Value, index int, content jsonl.Value) history.Event {
	if !hasVerdict(entries, index) {
		return history.Event{Status: history.Ended, Output: func() string { return textOf(content) }}
	}
	entry := entries[index]
	printed := entry.Get("result")
	result := history.Event{Output: func() string { return printed.Ends(history.MaxOutput) }}
	if !entry.Get("success").Bool() {
		failure := failureOf(entry.Get("error").Ends(history.MaxOutput))
		if failure.Status == history.Failed && len(printed.Word()) > 0 {
			failure.Output = result.Output
		}
		return failure
	}
	if rest, detached := strings.CutPrefix(printed.Ends(maxSubject), "[Command is still running. Output will continue in "); detached {
		result.Status = history.Background
		result.Path, _, _ = strings.Cut(rest, "]")
	}
	return result
}

func delegationResult(report, content jsonl.Value) history.Event {
	answer := report.Get("text")
	if !answer.IsString() {
		answer = content
	}
	result := history.Event{Output: func() string { return textOf(answer) }}
	switch reason := report.Get("finishReason"); {
	case report.Get("mode").Is("async"):
		return history.Event{Status: history.Background}
	case reason.Is("aborted"):
		result.Status = history.CutOff
	case reason.Exists() && !reason.Is("completed"):
		result.Status = history.Failed
		result.Exit = 1
	}
	return result
}

// toolResult is the result of any other tool. It failed if all of its entries did.
func toolResult(entries []jsonl.Value, content jsonl.Value) history.Event {
	if !hasVerdict(entries, 0) {
		// An MCP tool's result is stored whole, as {content: [texts], ...}.
		if len(entries) == 1 && history.TextOf(entries[0].Get("content")) != "" {
			content = entries[0].Get("content")
		}
		return history.Event{Output: func() string { return textOf(content) }}
	}
	if !slices.ContainsFunc(entries, func(entry jsonl.Value) bool { return entry.Get("success").Bool() }) {
		return failureOf(entries[0].Get("error").Ends(history.MaxOutput))
	}
	return history.Event{Output: func() string {
		var texts []string
		for _, entry := range entries {
			texts = append(texts, history.TextOf(entry.Get("result")))
		}
		return text.WordEnds(strings.Join(texts, "\n"), history.MaxOutput)
	}}
}
