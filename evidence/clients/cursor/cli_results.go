package cursor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// outcomes are the keys under which the CLI files a result that is no success.
var outcomes = []struct {
	key    string
	status history.Status
}{
	{"rejected", history.Refused},
	{"permissionDenied", history.Refused},
	{"timeout", history.CutOff},
	{"failure", history.Failed},
	{"error", history.Failed},
	{"spawnError", history.Failed},
}

// openings serve where only the model's copy of a result is stored.
var openings = kit.Openings{
	{Words: "Rejected", Status: history.Refused},
	{Words: "Error", Status: history.Failed},
}

// stockReasons begin the reasons for a refusal that the user did not type.
var stockReasons = []string{"User ", "The user ", "Rejected", "Command ", "Blocked", "Hook ", "Permission "}

func (s *blobStore) addResults(record jsonl.Value) {
	details := record.Get("providerOptions", "cursor", "highLevelToolCallResult")
	for part := range record.Get("content").Items() {
		id := part.Get("toolCallId").Text()
		at := slices.IndexFunc(s.open, func(call openCall) bool { return call.ID == id })
		if at < 0 {
			continue
		}
		call := s.open[at]
		s.open = slices.Delete(s.open, at, at+1)
		result := cliResult(call, part, details)
		if result.Status == history.Background {
			result.Path = s.terminalFile(details.Get("output", "success", "shellId"))
		}
		s.out.Send(result)
		s.followUp(call, result, details.Get("output"))
	}
}

func (s *blobStore) followUp(call openCall, result history.Event, output jsonl.Value) {
	switch reason := output.Get("rejected", "reason").Ends(history.MaxOutput); {
	case result.Status == history.Refused && !kit.HasAnyPrefix(reason, stockReasons):
		s.out.Answer(reason)
	case result.Status == history.Succeeded && call.Name == "AskQuestion":
		answers := output.Get("success", "answers")
		if answers.Exists() {
			s.out.Answer(wordAnswers(answers, call.labels))
		} else if !output.Exists() {
			s.out.Answer(result.Printed())
		}
	}
}

func cliResult(call openCall, part, details jsonl.Value) history.Event {
	told := part.Get("result")
	result := history.Event{Kind: history.Result, ID: call.ID, Output: func() string { return printed(told) }}
	output := details.Get("output")
	start := string(told.Word()[:min(len(told.Word()), 40)])
	if details.Get("isError").Bool() || part.Get("isError").Bool() {
		result.Status = history.Failed
	} else if !details.Exists() && call.Tool != history.Other {
		result.Status, _ = openings.StatusOf(start)
	}
	for _, row := range outcomes {
		if output.Get(row.key).Exists() {
			result.Status = row.status
			break
		}
	}
	if result.Status == history.Failed {
		result.Exit = cmp.Or(output.Get("failure", "exitCode").Int(), 1)
	}
	if call.Tool == history.Command {
		result.Output = func() string { return commandOutput(printed(told)) }
		concludeCommand(&result, start, output)
	}
	return result
}

// concludeCommand needs an exit code, or a result filed as a success, to call a command one.
func concludeCommand(result *history.Event, start string, output jsonl.Value) {
	rest, hasCode := strings.CutPrefix(start, "Exit code: ")
	digits, _, _ := strings.Cut(rest, "\n")
	code, err := strconv.Atoi(strings.TrimSpace(digits))
	hasCode = hasCode && err == nil
	success := output.Get("success")
	switch {
	case result.Status == history.Refused, result.Status == history.CutOff:
	case output.Get("failure", "aborted").Bool(), hasCode && code < 0:
		result.Status = history.CutOff
	case output.Get("isBackground").Bool(), !hasCode && success.Get("shellId").Exists():
		result.Status = history.Background
	case hasCode && code != 0:
		result.Status = history.Failed
		result.Exit = code
	case success.Get("exitCode").Int() != 0:
		result.Status = history.Failed
		result.Exit = success.Get("exitCode").Int()
	case result.Status == history.Succeeded && !hasCode && !success.Exists():
		result.Status = history.Ended
	}
}

// commandOutput takes what a command printed out of the report that the model is given.
func commandOutput(told string) string {
	_, fenced, isReport := strings.Cut(told, "Command output:\n\n```\n")
	if !isReport {
		return told
	}
	if end := strings.LastIndex(fenced, "```"); end >= 0 {
		return fenced[:end]
	}
	return fenced
}
