package cline

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// injectedOpenings begin what the client sends in the user's name.
var injectedOpenings = []string{"[SYSTEM]", "[TASK RESUMPTION]", "<environment_details>", "<file_content "}

const actModeApproval = "The user approved switching to act mode. Continue with the approved plan now."

// promptIn returns the user's own words in a message of the role "user".
func promptIn(message jsonl.Value) (prompt history.Event, isUsers bool) {
	prompt = history.Event{Kind: history.Prompt, ID: message.Get("id").Text()}
	text, wrapped := unwrapInput(history.TextOf(message.Get("content")))
	runs := message.Get("metadata", "userRunSpan")
	isReminder := runs.Exists() && runs.Int() == 0
	switch {
	case text == actModeApproval:
		prompt.Via = history.Accepted
		prompt.Text = kit.PlanAccepted
	case !wrapped && isReminder, kit.HasAnyPrefix(text, injectedOpenings):
	default:
		typed := kit.SortUserText(text, kit.Unmarked)
		prompt.Text, prompt.Body = collapseCommand(typed.Words)
		prompt.Body = cmp.Or(prompt.Body, typed.Preamble)
	}
	return prompt, prompt.Text != ""
}

// unwrapInput returns what stands in <user_input mode="act">, without the notice of a change of mode.
func unwrapInput(text string) (inner string, wrapped bool) {
	inner = text
	if start := strings.Index(text, "<user_input"); start >= 0 {
		if end := strings.LastIndex(text, "</user_input>"); end > start {
			_, inner, wrapped = strings.Cut(text[start:end], ">")
		}
	}
	if before, rest, found := strings.Cut(inner, "<mode_notice>"); found {
		if _, after, closed := strings.Cut(rest, "</mode_notice>"); closed {
			inner = before + after
		}
	}
	return strings.TrimSpace(inner), wrapped
}

// collapseCommand turns `<user_command slash="x">BODY</user_command> more` back into "/x more".
func collapseCommand(text string) (typed, body string) {
	before, rest, _ := strings.Cut(text, `<user_command slash="`)
	name, rest, _ := strings.Cut(rest, `">`)
	body, after, closed := strings.Cut(rest, "</user_command>")
	if !closed {
		return text, ""
	}
	return before + "/" + name + after, strings.TrimSpace(body)
}
