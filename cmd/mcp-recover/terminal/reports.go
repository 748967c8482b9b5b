package terminal

import (
	"cmp"
	"slices"

	"mcp-recover/render"
	"mcp-recover/schemas"
)

// These reports keep the layout of their Markdown, less what only an agent is told.

// Diagnosis returns the report of `doctor`.
func (v View) Diagnosis(result *schemas.Diagnosis) string {
	return v.close(render.Diagnosis(result).Body, schemas.Notes{}, "")
}

// close ends a report with its notes, the next step and what to run.
func (v View) close(report []render.Block, footer schemas.Notes, next string, commands ...string) string {
	page := v.NewPage()
	page.blocks(report)
	page.Gap()
	notes(page, footer)
	page.Row("Next", Text{Words: next, Style: Strong})
	page.Row("Run", render.Each(commands, command)...)
	return page.String()
}

func firstOr(items []string, fallback string) string { return append(slices.Clip(items), fallback)[0] }

// Resume returns the report of `resume`.
func (v View) Resume(result *schemas.Resume) string {
	r := *result
	r.Notice = ""
	report := render.Resume(&r).Body
	next := firstOr(r.Unfinished, cmp.Or(r.Phase, &schemas.Phase{Title: "No unfinished step is on record."}).Title)
	switch {
	case r.Question != nil:
		commands := v.retries(r.Question, func(retry *schemas.Retry) []string { return []string{"resume", "--memory", retry.Memory} })
		return v.close(report, r.Notes, r.Question.Text, commands...)
	case r.Session != nil:
		next = cmp.Or(r.Session.Next, &schemas.NextStep{Text: next}).Text
		return v.close(report, r.Notes, next, v.Commands.On(r.Session.SessionID, "show"))
	case r.Status == schemas.StatusEmpty:
		return v.close(report, r.Notes, "No plan, memory or open session was found here.", v.Commands.Line("recover"))
	}
	return v.close(report, r.Notes, next)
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
		return v.close([]render.Block{{Text: result.NextStep}}, result.Notes, "")
	}
	return v.close(render.Stream(result).Body, result.Notes, firstOr(result.NextTasks, "No next task was saved."))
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
	if len(r.Actions) == 1 {
		r.Actions = nil
	}
	return v.close(render.Progress(&r).Body, result.Notes, firstOr(result.Actions, ""))
}

var compactSteps = map[schemas.Timing]string{
	schemas.CompactNow: "Compact now: type /compact in your client.",
	schemas.Wait:       "Finish the step in hand before you compact.",
	schemas.NotYet:     "Carry on: there is no need to compact yet.",
}

// Compact returns the report of `compact suggest`.
func (v View) Compact(result *schemas.CompactStats) string {
	return v.close(render.Compact(result).Body, result.Notes, compactSteps[result.Recommendation])
}
