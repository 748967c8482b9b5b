package terminal

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/render"
	"mcp-recover/schemas"
)

// These reports keep the layout of their Markdown, less what only an agent is told.

// Diagnosis returns the report of `doctor`.
func (v View) Diagnosis(result *schemas.Diagnosis) string {
	return v.close(render.Diagnosis(result).Body, schemas.Notes{}, "")
}

// Resume returns the report of `resume`.
func (v View) Resume(result *schemas.Resume) string {
	r := *result
	r.Notice = ""
	report := render.Resume(&r).Body
	next := firstOr(r.Unfinished, cmp.Or(r.Phase, &schemas.Phase{Title: "No unfinished step is on record."}).Title)
	switch {
	case r.Question != nil:
		return v.close(report, r.Notes, r.Question.Text, v.retries("resume", r.Question)...)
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
	switch question := result.Question; {
	case question != nil:
		report := []render.Block{{Kind: render.Title, Text: question.Text}, {Kind: render.Blank}}
		for _, entry := range result.Available {
			report = append(report, render.Block{Kind: render.Bullet, Text: render.Line(render.StreamLabel(entry))})
		}
		return v.close(report, result.Notes, "", v.retries("stream", question)...)
	case result.Stream == nil:
		return v.close([]render.Block{{Text: result.NextStep}}, result.Notes, "")
	}
	return v.close(render.Stream(result).Body, result.Notes, firstOr(result.NextTasks, "No next task was saved."))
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

func firstOr(items []string, fallback string) string { return append(slices.Clip(items), fallback)[0] }

// retries returns a line of the command for each answer that needs another run.
func (v View) retries(name string, question *schemas.Question) (lines []string) {
	for _, option := range question.Options {
		if retry := option.Arguments; retry != nil {
			words := []string{
				name, retry.Stream, render.If(retry.Full, "--full"), render.If(retry.AllowArchived, "--allow-archived"),
				render.If(retry.Memory != "", "--memory"), retry.Memory, render.If(retry.SessionID != "", "--session-id"), retry.SessionID,
			}
			lines = append(lines, v.Commands.Line(slices.DeleteFunc(words, func(word string) bool { return word == "" })...))
		}
	}
	return lines
}

// close draws a report, and ends it with its notes, the next step and what to run.
func (v View) close(report []render.Block, footer schemas.Notes, next string, commands ...string) string {
	page := v.newPage()
	for _, block := range report {
		page.block(block)
	}
	page.Gap()
	notes(page, footer)
	page.Row("Next", Text{Words: next, Style: Strong})
	page.Row("Run", render.Each(commands, command)...)
	return page.String()
}

func (p *Page) block(block render.Block) {
	words := Text{Words: block.Text}
	switch block.Kind {
	case render.Paragraph:
		p.Say(Plain, block.Text)
	case render.Blank:
		p.Gap()
	case render.Title, render.Heading:
		p.Say(Heading, block.Text)
	case render.Labelled:
		label, first := block.Label+":", len(p.lines)
		p.hang("", "  ", Text{Words: label + " " + block.Text})
		p.lines[first] = strings.Replace(p.lines[first], label, p.paint(Strong, label), 1)
	case render.Bullet:
		p.hang("• ", "  ", words)
	case render.SubBullet:
		p.hang("  • ", "    ", words)
	case render.Numbered:
		p.hang(block.Label+" ", padding("", len(block.Label)+1), words)
	case render.Speaker:
		p.Say(Strong, block.Label)
	case render.Quote:
		if !p.hang("│ ", "│ ", words) {
			p.lines = append(p.lines, p.paint(Faint, "│"))
		}
	case render.Code:
		p.Indent("", command(block.Text))
	}
}
