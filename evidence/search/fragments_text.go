package search

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// fragmentOf gives an event as text. An event with nothing to show gives a fragment without text.
func fragmentOf(event *history.Event, at timeline.Moment) schemas.Fragment {
	fragment := schemas.Fragment{Text: event.Text, InSubagent: at.InChild()}
	switch event.Kind {
	case history.Prompt:
		fragment.Kind = schemas.FragmentPrompt
		fragment.Text = strings.TrimSpace(event.Text + "\n\n" + event.Body)
	case history.Message, history.Spawn:
		fragment.Kind = schemas.FragmentMessage
	case history.Proposal, history.Plan, history.PlanItem:
		fragment.Kind = schemas.FragmentPlan
		fragment.Text = event.Text + stepsText(event.Steps)
		fragment.IsTodo = event.Kind != history.Proposal
	case history.Compaction:
		fragment.Kind = schemas.FragmentSummary
	case history.TurnEnd:
		fragment.Kind = schemas.FragmentStop
		fragment.Stopped = event.Cause
		fragment.Text = cmp.Or(event.Text, schemas.TurnEnded)
	case history.Rewind:
		fragment.Kind = schemas.FragmentStop
		fragment.Text = "the user rewound the conversation, withdrawing the latest prompts"
	case history.Call:
		fragment.Kind, fragment.Text = callText(event)
	case history.Result:
		fragment.Kind = schemas.FragmentOutput
		fragment.Text = strings.TrimSpace(statusWords[event.Status] + event.Printed() + "\n" + editsText(event.Edits))
	default:
		return schemas.Fragment{}
	}
	fragment.Ref = at.Ref()
	return fragment
}

var statusWords = map[history.Status]string{
	history.Failed: "(failed) ", history.Refused: "(refused) ", history.CutOff: "(cut off) ", history.Background: "(still running) ",
}

func callText(call *history.Event) (schemas.FragmentKind, string) {
	switch {
	case call.Tool == history.Command:
		return schemas.FragmentCommand, call.Text
	case call.Tool == history.Editor:
		return schemas.FragmentEdit, editsText(call.Edits)
	case call.Text == "":
		return schemas.FragmentCall, ""
	}
	return schemas.FragmentCall, call.Name + " " + call.Text
}

func stepsText(steps []history.Step) string {
	var lines []string
	for _, step := range steps {
		status := string(step.Status)
		if step.Removed {
			status = "removed"
		}
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s [%s] %s", step.ID, status, step.Text)), " "))
	}
	return strings.Join(lines, "\n")
}

func editsText(edits []history.Edit) string {
	var text strings.Builder
	for _, edit := range edits {
		text.WriteString(edit.Path)
		if edit.Op == history.Delete {
			text.WriteString(" (deleted)")
		}
		if edit.Old != "" {
			text.WriteString("\n--- before\n" + edit.Old)
		}
		if edit.New != "" {
			text.WriteString("\n+++ after\n" + edit.New)
		}
		text.WriteByte('\n')
	}
	return strings.TrimSpace(text.String())
}
