package terminal

import (
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// These reports keep the layout of their Markdown, less what only an agent is told.

// Diagnosis returns the report of `doctor`.
func (v View) Diagnosis(result *schemas.Diagnosis) string {
	return v.close(render.DiagnosisBlocks(result), schemas.Notes{}, closing{})
}

// A closing is the end of a report.
type closing struct {
	next     string
	commands []string
}

func (v View) close(report []render.Block, footer schemas.Notes, end closing) string {
	page := v.NewPage()
	page.Blocks(report)
	page.Gap()
	notes(page, footer)
	page.Row("Next", Text{Words: end.next, Style: Strong})
	page.Row("Run", render.Each(end.commands, command)...)
	return page.String()
}

// Resume returns the report of `resume`.
func (v View) Resume(result *schemas.Resume) string {
	r := *result
	r.Notice = ""
	end := closing{next: nextOfResume(result)}
	switch {
	case result.Question != nil:
		end.next = result.Question.Text
		end.commands = v.retries(result.Question, func(retry *schemas.Retry) []string { return []string{"resume", "--memory", retry.Memory} })
	case r.Session != nil:
		end.commands = []string{v.Commands.On(r.Session.SessionID, "show")}
	case r.Status == schemas.StatusEmpty:
		end.commands = []string{v.Commands.Line("recover")}
	}
	return v.close(render.ResumeBlocks(&r), result.Notes, end)
}

func nextOfResume(r *schemas.Resume) string {
	switch {
	case r.Session != nil && r.Session.Next != nil:
		return r.Session.Next.Text
	case len(r.Unfinished) > 0:
		return r.Unfinished[0]
	case r.Phase != nil:
		return r.Phase.Title
	case r.Status == schemas.StatusEmpty:
		return "No plan, memory or open session was found here."
	}
	return "No unfinished step is on record."
}

// Stream returns the report of `stream`.
func (v View) Stream(result *schemas.LoadedStream) string {
	if question := result.Question; question != nil {
		page := v.NewPage()
		page.Say(Heading, question.Text)
		page.Gap()
		page.Row("Streams", render.Each(result.Available, func(entry schemas.StreamEntry) Text { return brief(render.StreamLabel(entry), 2) })...)
		notes(page, result.Notes)
		page.Row("Run", render.Each(v.retries(question, streamCommand), command)...)
		return page.String()
	}
	if result.Stream == nil {
		return v.close([]render.Block{{Text: result.NextStep}}, result.Notes, closing{})
	}
	end := closing{next: "No next task was saved."}
	if len(result.NextTasks) > 0 {
		end.next = result.NextTasks[0]
	}
	return v.close(render.StreamBlocks(result), result.Notes, end)
}

func streamCommand(retry *schemas.Retry) []string {
	if retry.AllowArchived {
		return []string{"stream", retry.Stream, "--allow-archived"}
	}
	return []string{"stream", retry.Stream}
}

// retries returns a command line for each answer that needs another run.
func (v View) retries(question *schemas.Question, words func(*schemas.Retry) []string) []string {
	var lines []string
	for _, option := range question.Options {
		if option.Arguments != nil {
			lines = append(lines, v.Commands.Line(words(option.Arguments)...))
		}
	}
	return lines
}

// Progress returns the report of `progress`. Its handoff block is for pasting into an agent.
func (v View) Progress(result *schemas.Progress) string {
	r := *result
	r.Notes = schemas.Notes{}
	var end closing
	if len(r.Actions) > 0 {
		end.next = r.Actions[0]
	}
	if len(r.Actions) == 1 {
		r.Actions = nil
	}
	return v.close(render.ProgressBlocks(&r), result.Notes, end)
}

var compactSteps = map[schemas.Timing]string{
	schemas.CompactNow: "Compact now: type /compact in your client.",
	schemas.Wait:       "Finish the step in hand before you compact.",
	schemas.NotYet:     "Carry on: there is no need to compact yet.",
}

// Compact returns the report of `compact suggest`.
func (v View) Compact(result *schemas.CompactStats) string {
	return v.close(render.CompactBlocks(result), result.Notes, closing{next: compactSteps[result.Recommendation]})
}
