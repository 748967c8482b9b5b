package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/schemas"
)

// The sections in this file make up the Markdown report, the note and the prompt. Their
// headings, paragraphs and labels hold no recovered text, since the prompt leaves those unquoted.

// Recovery lays out a fitted recovery.
func Recovery(recovery *schemas.Recovery) *Page {
	r := Complete(recovery)
	var p Page
	p.title("Recovery: " + Name(r.Mode))
	p.line(r.Recommendation)
	p.question(r.Question)
	p.section("Candidates", Each(r.Candidates, func(c schemas.Candidate) string {
		return Remark(c.Goal, string(c.Client)+" "+c.SessionID, c.LastActivityAt, c.Signal)
	}))
	p.conflicts(r)
	if recovery.Past != nil {
		p.goal(r.Past)
		p.said(r)
		p.done(r, File)
	}
	if recovery.Present != nil {
		p.stopped(r)
	}
	if recovery.Future != nil {
		p.future(r.Future)
	}
	for _, note := range r.Handoffs {
		p.heading("Note: " + NoteLine(note))
		p.quote(note.Excerpt)
	}
	p.section("Also left unfinished", Each(r.OtherUnfinished, func(other schemas.Unfinished) string {
		return Remark(other.Goal, string(other.Client)+" "+other.SessionID, other.LastActivityAt)
	}))
	p.heading("Safety and source")
	p.row("Conversation", Remark(string(r.Liveness.Conversation.Status), r.Liveness.Conversation.Evidence...))
	p.row("Workspace", Remark(string(r.Liveness.Workspace.Status), r.Liveness.Workspace.Evidence...))
	p.doubts(r)
	p.cautions(r)
	p.source(r.Source)
	p.places(r)
	p.list("Cannot be recovered", r.Inaccessible...)
	p.row("Searched", strings.Join(r.Searched, "; "))
	p.notes(r.Notes)
	p.say(r.Notice)
	return &p
}

func (p *Page) conflicts(r *schemas.Recovery) {
	if len(r.Conflicts) > 0 {
		p.heading("Conflicts")
	}
	for _, conflict := range r.Conflicts {
		p.row(Name(conflict.Kind), conflict.Text)
	}
}

func (p *Page) goal(past *schemas.Past) {
	goal := cmp.Or(past.Goal, &schemas.Said{Text: "(not on record)"})
	p.heading("Goal")
	p.row("Not in the user's own words", goal.SecondHand)
	p.say(If(goal.Basis == schemas.BasisImplied && goal.SecondHand == "", "Picked among the user's prompts by position; the conversation decides:"))
	p.quote(goal.Text)
}

// said gives the conversation, and those of the user's words that it lacks.
func (p *Page) said(r *schemas.Recovery) {
	p.conversation(r.Conversation)
	p.list("User, in the parts that are left out", Each(notIn(r.Conversation, r.Past.UserDirections), saidLine)...)
}

func notIn(conversation []schemas.Entry, directions []schemas.Said) []schemas.Said {
	return slices.DeleteFunc(slices.Clone(directions), func(said schemas.Said) bool {
		return slices.ContainsFunc(conversation, func(entry schemas.Entry) bool { return entry.Role == schemas.RoleUser && entry.Ref == said.Ref })
	})
}

var speakers = map[schemas.Role]string{
	schemas.RoleUser:     "User",
	schemas.RoleAgent:    "Agent",
	schemas.RoleAction:   "Actions",
	schemas.RoleSubagent: "Subagent's report",
	schemas.RoleSummary:  "Summary, written by a model",
	schemas.RoleGap:      "Gap",
}

func (p *Page) conversation(entries []schemas.Entry) {
	if len(entries) > 0 {
		p.heading("Conversation")
	}
	for i, entry := range entries {
		if i == 0 || entry.Role != schemas.RoleAction || entries[i-1].Role != schemas.RoleAction {
			p.gap()
			p.add(Speaker, speakers[entry.Role], entry.Ref)
		}
		p.addLines(Quote, entry.Text)
	}
	p.gap()
}

func (p *Page) done(r *schemas.Recovery, fileLine func(schemas.File) string) {
	past := r.Past
	if len(past.Files)+len(past.Verifications)+len(past.Children) > 0 {
		p.heading("What was done, as it stands now")
	}
	p.list("Files", marked(r, "past.files", Each(past.Files, fileLine))...)
	p.list("Checks", marked(r, "past.verifications", checkLines(past.Verifications))...)
	p.list("Subagents", marked(r, "past.children", Each(past.Children, Subagent))...)
}

// marked ends a list by saying so if it lost items to the budget.
func marked(r *schemas.Recovery, field string, items []string) []string {
	return append(slices.Clone(items), If(len(items) > 0 && slices.Contains(r.Truncated, field), "(not all are listed)"))
}

func checkLines(checks []schemas.Verification) []string {
	var lines []string
	for _, check := range checks {
		lines = append(lines, Check(check))
		lines = append(lines, Each(check.FailingLines, func(line string) string { return "↳ " + line })...)
	}
	return lines
}

func (p *Page) stopped(r *schemas.Recovery) {
	present, stop := r.Present, r.Present.Interruption
	p.heading("Where it stopped")
	p.row("Interruption", Remark(Name(stop.Kind), stop.Detail)+If(stop.ResetsAt != "", "; resets at "+stop.ResetsAt))
	p.fact("In progress", present.InProgress)
	if len(r.Conversation) == 0 {
		p.fact("Last completed", present.LastCompleted)
		p.fact("Last words", present.LastWords)
	}
	if git := present.Git; git != nil {
		p.row("Git", Git(git))
		p.list("Other changes, which the session does not explain; do not discard them", marked(r, "present.git.other_changes", git.OtherChanges)...)
		p.list("Recent commits", git.RecentCommits...)
	}
}

func (p *Page) fact(label string, fact *schemas.Fact) {
	if fact != nil {
		p.row(label, fact.Text)
	}
}

func (p *Page) future(future *schemas.Future) {
	p.heading("Next step")
	next := cmp.Or(future.FirstUnperformed, &schemas.NextStep{Text: "none on record"})
	p.row("Next step", Remark(next.Text, string(next.Basis)))
	p.row("Action", next.Action)
	p.row("Open plan step", next.PlanStep)
	p.row("Plan file", future.PlanFile)
	p.list("Plan", Each(future.Plan, stepLine)...)
	if check := future.SuccessCheck; check != nil {
		p.row("Success check", Remark(check.Text, string(check.Basis)))
	}
	for _, question := range future.OpenQuestions {
		p.row("Open question", question.Text)
	}
}

// cautions are those that stay true on another machine.
func (p *Page) cautions(r *schemas.Recovery) {
	p.row("Confidence", If(r.Confidence.Thread != "", fmt.Sprintf("thread %s, continuation %s", r.Confidence.Thread, r.Confidence.Continuation)))
	p.list("Old commands whose like needs fresh consent", Each(r.Authorization, consentLine)...)
	p.list("Likely, but not proven", Each(r.Inferences, func(inference schemas.Inference) string { return Remark(inference.Text, inference.Reason) })...)
	p.list("Instruction files", r.Instructions...)
}

func (p *Page) doubts(r *schemas.Recovery) {
	p.list("Still at work here; leave its files alone", Each(r.Liveness.Cautions, Caution)...)
	p.row("Doubts", doubtsText(r.Confidence))
}

func (p *Page) places(r *schemas.Recovery) {
	p.row("Worked in, and paths are relative to", r.Source.Workspace)
	p.row("Started in", If(r.Source.SessionCwd != r.Source.Workspace, r.Source.SessionCwd))
	p.list("Images that the user gave", Each(r.Images, func(image schemas.Image) string {
		return cmp.Or(image.Path, "one that is not on disk; ask for it if it matters")
	})...)
}

func (p *Page) source(source *schemas.Source) {
	p.row("Session", If(source.SessionID != "", fmt.Sprintf("%s %s, last active %s", source.Client, source.SessionID, source.LastActivityAt)))
	p.list("Continues", Each(source.Continues, func(link schemas.Link) string { return string(link.Client) + " " + link.SessionID })...)
	p.row("Transcript", source.Transcript)
	p.list("Scratch", Each(source.Scratch, func(place schemas.Scratch) string { return fmt.Sprintf("%s (%d bytes)", place.Path, place.Bytes) })...)
	p.row("Resume", source.ResumeCommand)
}
