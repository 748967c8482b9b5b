package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// What a report shows of a long list. `show` and --json have the rest.
const (
	shownDirections = 3
	shownFiles      = 8
	shownChecks     = 4
	shownFailures   = 3
	shownDoneSteps  = 3
	shownSteps      = 10
)

// Recovery returns the report of `recover`.
func (v View) Recovery(recovery *schemas.Recovery) string {
	r := render.Complete(recovery)
	page := v.newPage()
	switch r.Mode {
	case schemas.ModeStop:
		v.nothingFound(page, r)
	case schemas.ModeOfferChoices:
		page.Say(Heading, "Several sessions are about as likely")
		page.lines = append(page.lines, "", v.Choices(r))
		notes(page, r.Notes)
		page.Row("Choose", command(v.Commands.Line("recover", "ID")))
	default:
		v.headline(page, r)
		v.said(page, r)
		done(page, r)
		v.stopped(page, r)
		v.others(page, r)
		page.Gap()
		cautions(page, r)
		page.Gap()
		v.next(page, r)
		v.suggest(page, r)
	}
	return page.String()
}

// Summary returns what `continue` shows before its question. It leaves room for that on 24 lines.
func (v View) Summary(recovery *schemas.Recovery) string {
	r := render.Complete(recovery)
	page := v.newPage()
	v.headline(page, r)
	goal(page, r.Past, 3)
	glance(page, r.Past, 3)
	v.stopped(page, r)
	cautions(page, r)
	v.next(page, r)
	return page.String()
}

// preview returns the few lines that a picker shows of the session under its cursor.
func (v View) preview(recovery *schemas.Recovery) string {
	r := render.Complete(recovery)
	v.Width--
	page := v.newPage()
	goal(page, r.Past, 2)
	page.Row("Session", brief(v.Commands.ShortID(r.Source.SessionID)+" in "+v.folder(r.Source.Workspace), 1))
	glance(page, r.Past, 1)
	fact(page, "It said", r.Present.LastWords, 2)
	page.Row("Next", brief(cmp.Or(r.Future.FirstUnperformed, &schemas.NextStep{}).Text, 1))
	return page.String()
}

// glance names the files in one line, and gives the last check.
func glance(page *Page, past *schemas.Past, checkLines int) {
	page.Row("Files", brief(strings.Join(render.Each(past.Files, func(file schemas.File) string { return file.Path }), ", "), 1))
	for _, check := range render.Last(past.Verifications, 1) {
		line := checkText(check)
		line.MaxLines = checkLines
		page.Row("Check", line)
	}
}

func fact(page *Page, label string, fact *schemas.Fact, lines int) {
	if fact != nil {
		page.Row(label, brief(fact.Text, lines))
	}
}

func (v View) session(client schemas.Client, id string) string {
	return title(client) + " session " + v.Commands.ShortID(id)
}

func (v View) nothingFound(page *Page, r *schemas.Recovery) {
	page.Say(Heading, "No session was found for "+v.folder(r.Root))
	page.Gap()
	page.Row("Searched", styled(Plain, r.Searched...)...)
	notes(page, r.Notes)
	page.Gap()
	page.Row("Try", command(v.Commands.Line("sessions", "--all")), command(v.Commands.Line("doctor")))
}

func (v View) headline(page *Page, r *schemas.Recovery) {
	source := r.Source
	if note := render.CarriedNote(r); note != nil {
		page.Say(Heading, render.Join(" · ", "Note of a "+title(note.Client)+" session", note.Path))
	} else if source.SessionID == "" {
		page.Say(Heading, "No session was found; this is what git and the notes show")
	} else {
		page.Say(Heading, render.Join(" · ", v.session(source.Client, source.SessionID), v.folder(source.Workspace), v.whenStamped(source.LastActivityAt)))
	}
	page.Gap()
}

func goal(page *Page, past *schemas.Past, lines int) {
	if past.Goal != nil {
		page.Row("Goal", Text{Words: render.Remark(past.Goal.Text, past.Goal.SecondHand), Style: Strong, MaxLines: lines})
	}
}

func (v View) said(page *Page, r *schemas.Recovery) {
	goal(page, r.Past, 6)
	page.Row("Continues", render.Each(r.Source.Continues, func(link schemas.Link) Text { return brief(v.session(link.Client, link.SessionID), 1) })...)
	directions := slices.DeleteFunc(slices.Clone(r.Past.UserDirections), func(said schemas.Said) bool {
		return said.EarlierTask || r.Past.Goal != nil && said.Ref == r.Past.Goal.Ref
	})
	page.Row("You said", latest(directions, shownDirections, func(said schemas.Said) Text { return brief(said.Text, 2) })...)
	fact(page, "It said", r.Present.LastWords, 3)
}

func done(page *Page, r *schemas.Recovery) {
	page.Row("Plan", planTexts(r.Future.Plan)...)
	page.Row("Files", latest(r.Past.Files, shownFiles, func(file schemas.File) Text { return Text{Words: render.File(file)} })...)
	checks := latest(r.Past.Verifications, shownChecks, checkText)
	for _, check := range render.Last(r.Past.Verifications, 1) {
		for _, line := range check.FailingLines[:min(len(check.FailingLines), shownFailures)] {
			checks = append(checks, Text{Words: line, Style: Faint, MaxLines: 1})
		}
	}
	page.Row("Checks", checks...)
	page.Row("Subagents", latest(r.Past.Children, shownChecks, func(child schemas.Child) Text { return brief(render.Subagent(child), 2) })...)
	if git := r.Present.Git; git != nil {
		page.Row("Git", brief(render.Git(git), 2), brief(render.If(len(git.OtherChanges) > 0, "other changes: "+strings.Join(git.OtherChanges, ", ")), 2))
	}
	page.Row("Notes", render.Each(r.Handoffs, func(note schemas.Handoff) Text { return brief(render.NoteLine(note), 1) })...)
}

var stepMarks = map[schemas.StepStatus]Text{
	schemas.StepDone:       {Words: "✓ ", Style: Faint},
	schemas.StepInProgress: {Words: "→ "},
	schemas.StepPending:    {Words: "· "},
	schemas.StepUnknown:    {Words: "? "},
}

// planTexts shows the part of a long plan that lies around its first open step.
func planTexts(plan []schemas.Step) []Text {
	open := slices.IndexFunc(plan, func(step schemas.Step) bool { return step.Status != schemas.StepDone })
	first := max(min(open-shownDoneSteps, len(plan)-shownSteps), 0)
	end := min(first+shownSteps, len(plan))
	texts := []Text{more(first, "earlier")}
	for _, step := range plan[first:end] {
		mark := stepMarks[step.Status]
		texts = append(texts, Text{Words: mark.Words + render.Remark(step.Text, step.Note), Style: mark.Style, MaxLines: 1})
	}
	return append(texts, more(len(plan)-end, "more"))
}

var outcomeStyles = map[schemas.Outcome]Style{schemas.OutcomePassed: Good, schemas.OutcomeFailed: Bad}

func checkText(check schemas.Verification) Text {
	// A long command must not push its outcome off the page.
	const commandBytes = 100
	check.Command = text.Line(check.Command, commandBytes)
	return Text{Words: render.Check(check), Style: outcomeStyles[check.Outcome], MaxLines: 3}
}

func (v View) stopped(page *Page, r *schemas.Recovery) {
	if !render.HasWork(r) || r.Liveness.Conversation.Status == schemas.LiveActive {
		return
	}
	stop := r.Present.Interruption
	reset := v.whenStamped(stop.ResetsAt)
	verb := ", which reset "
	if stop.ResetsAt > schemas.Timestamp(v.Now) {
		verb = ", which resets "
	}
	page.Row("Stopped", brief("It "+render.Cause(stop.Kind)+render.If(reset != "", verb+reset)+".", 2))
	fact(page, "Under way", r.Present.InProgress, 2)
}

func (v View) others(page *Page, r *schemas.Recovery) {
	describe := func(row schemas.SessionRow) Text {
		return brief(render.If(row.SessionID != r.Source.SessionID, v.Commands.ShortID(row.SessionID)+" "+v.Describe(row)), 1)
	}
	page.Row("Or maybe", render.Each(Candidates(r), describe)...)
	page.Row("Also open", render.Each(r.OtherUnfinished, func(other schemas.Unfinished) Text {
		return describe(schemas.SessionRow{SessionID: other.SessionID, Client: other.Client, LastActivityAt: other.LastActivityAt, Goal: other.Goal})
	})...)
}

// MayBeOpen is the warning for a conversation that its client is not known to have left, or "".
func MayBeOpen(r *schemas.Recovery) string {
	conversation := r.Liveness.Conversation
	// A client that may go on by itself has a warning of its own.
	if conversation.Status != schemas.LiveUnknown || r.Source.SessionID == "" || slices.Contains(r.Confidence.Doubts, schemas.DoubtMayResume) {
		return ""
	}
	return render.Join(": ", "The session may still be open", strings.Join(conversation.Evidence, "; ")) + ". Close it, so that two agents do not edit the same files."
}

func cautions(page *Page, r *schemas.Recovery) {
	page.Row("Conflict", styled(Bad, render.Each(r.Conflicts, func(conflict schemas.Conflict) string { return conflict.Text })...)...)
	page.Row("Ask first", render.Each(r.Authorization, func(consent schemas.Consent) Text { return brief(consent.Action+": "+consent.Text, 1) })...)
	isUnsure := r.Confidence.Thread != schemas.LevelHigh && r.Source.SessionID != ""
	page.Row("Caution", styled(Warning, render.If(isUnsure, "This may not be the session that you mean: "+r.Confidence.Why+"."), MayBeOpen(r))...)
	page.Row("At work", styled(Warning, render.Each(r.Liveness.Cautions, render.Caution)...)...)
	notes(page, r.Notes)
}

func (v View) next(page *Page, r *schemas.Recovery) {
	step := r.Future.FirstUnperformed
	switch {
	case render.NeedsRestore(r):
		page.Row("Next", Text{Words: step.Text, Style: Strong, MaxLines: 3}, command(v.Commands.On(r.Source.SessionID, "restore")))
	case len(r.Future.OpenQuestions) > 0:
		page.Row("Next", Text{Words: "Answer its question: " + r.Future.OpenQuestions[0].Text, Style: Strong, MaxLines: 4})
	case step == nil:
		page.Row("Next", brief("No unfinished step is on record.", 2))
	default:
		page.Row("Next", Text{Words: step.Text, Style: Strong, MaxLines: 3}, brief(step.Action, 3))
	}
}

// suggest ends the report with what to run, or with why to wait.
func (v View) suggest(page *Page, r *schemas.Recovery) {
	id := r.Source.SessionID
	if note := render.CarriedNote(r); note != nil {
		page.Row("Carry on", command(v.Commands.Line("continue", "--note", note.Path)))
		return
	}
	if id == "" {
		page.Row("Try", command(v.Commands.Line("sessions", "--all")))
		return
	}
	page.Row("Read it", command(v.Commands.On(id, "show")))
	if live := render.LiveWork(r); live != "" {
		page.Row("Wait", Text{Words: "Start no other agent yet: " + live + ".", Style: Bad})
		return
	}
	page.Row("Carry on", command(v.Commands.On(id, "continue")))
}

// latest words the last items of a list, after a count of those that it leaves out.
func latest[T any](items []T, count int, word func(T) Text) []Text {
	return append([]Text{more(len(items)-count, "earlier")}, render.Each(render.Last(items, count), word)...)
}

func more(count int, which string) Text {
	return Text{Words: render.If(count > 0, fmt.Sprintf("(%d %s)", count, which)), Style: Faint}
}
