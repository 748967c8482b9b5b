package render

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-recover/schemas"
)

// Recovery returns a fitted recovery as Markdown.
func Recovery(r *schemas.Recovery) string {
	var p page
	p.heading(1, "Recovery: "+Name(r.Mode))
	p.line(r.Recommendation)
	p.question(r.Question)
	p.candidates(r.Candidates)
	p.conflicts(r.Conflicts)
	p.goal(r.Past)
	p.conversation(r.Conversation)
	p.past(r.Past, len(r.Conversation) > 0)
	p.present(r.Present, len(r.Conversation) > 0)
	p.future(r.Future)
	for _, note := range r.Handoffs {
		p.heading(2, "Note: "+note.Path+If(note.Stale, " (out of date)"))
		p.quote(note.Excerpt)
	}
	p.section("Also left unfinished", Each(r.OtherUnfinished, func(other schemas.Unfinished) string {
		return other.Goal + remarks(string(other.Client)+" "+other.SessionID, other.LastActivityAt)
	}))
	p.heading(2, "Safety and source")
	p.safety(r)
	p.source(r.Source)
	p.list("Cannot be recovered", r.Inaccessible)
	p.row("Searched", strings.Join(r.Searched, "; "))
	p.notes(r.Notes)
	p.gap()
	p.line(r.Notice)
	return p.String()
}

func factText(fact schemas.Fact) string { return fact.Text }

func (p *page) fact(label string, fact *schemas.Fact) {
	if fact != nil {
		p.row(label, fact.Text)
	}
}

func (p *page) candidates(candidates []schemas.Candidate) {
	if len(candidates) > 0 {
		p.heading(2, "Candidates")
	}
	for _, c := range candidates {
		p.row(string(c.Client), c.SessionID+", "+c.LastActivityAt+": "+c.Goal+remarks(c.Signal))
	}
}

func (p *page) conflicts(conflicts []schemas.Conflict) {
	if len(conflicts) > 0 {
		p.heading(2, "Conflicts")
	}
	for _, conflict := range conflicts {
		p.row(Name(conflict.Kind), conflict.Text)
	}
}

func (p *page) goal(past *schemas.Past) {
	if past == nil {
		return
	}
	goal := cmp.Or(past.Goal, &schemas.Said{Text: "(not on record)"})
	p.heading(2, "Goal"+remarks(goal.SecondHand))
	p.quote(goal.Text)
}

// past leaves out the user's words if a conversation has given them.
func (p *page) past(past *schemas.Past, hasConversation bool) {
	if past == nil {
		return
	}
	if !hasConversation {
		p.list("The user also said", Each(past.UserDirections, func(said schemas.Said) string {
			return said.Text + If(said.InReplyTo != "", " (to: "+said.InReplyTo+")") + If(said.EarlierTask, " (in an earlier task)")
		}))
		p.list("Earlier goals", Each(past.EarlierGoals, factText))
	} else if len(past.Files)+len(past.Verifications)+len(past.Children) > 0 {
		p.heading(2, "What was done")
	}
	p.list("Files", Each(past.Files, func(file schemas.File) string {
		return file.Path + ": " + If(file.Deleted, "deleted, ") + Name(file.State) + If(file.Where != "", "; the edits are in "+file.Where)
	}))
	p.list("Checks", Each(past.Verifications, Check))
	for _, check := range past.Verifications {
		p.list("Failing lines of "+Line(check.Command), check.FailingLines)
	}
	p.list("Subagents", Each(past.Children, Subagent))
}

func (p *page) present(present *schemas.Present, hasConversation bool) {
	if present == nil {
		return
	}
	stop := present.Interruption
	p.heading(2, "Where it stopped")
	p.row("Interruption", Name(stop.Kind)+remarks(stop.Detail)+If(stop.ResetsAt != "", "; resets at "+stop.ResetsAt))
	p.fact("Last completed", present.LastCompleted)
	p.fact("In progress", present.InProgress)
	if !hasConversation {
		p.fact("Last words", present.LastWords)
	}
	if git := present.Git; git != nil {
		p.row("Git", Git(git))
		p.row("Other changes", strings.Join(git.OtherChanges, ", "))
		p.list("Recent commits", git.RecentCommits)
	}
}

func (p *page) future(future *schemas.Future) {
	if future == nil {
		return
	}
	p.heading(2, "Next")
	if next := future.FirstUnperformed; next != nil {
		p.row("Next step", next.Text+remarks(string(next.Basis)))
		p.row("Action", next.Action)
		p.row("Open plan step", next.PlanStep)
	} else {
		p.row("Next step", "none on record")
	}
	p.row("Plan file", future.PlanFile)
	p.list("Plan", Each(future.Plan, stepLine))
	if check := future.SuccessCheck; check != nil {
		p.row("Success check", check.Text+remarks(string(check.Basis)))
	}
	p.list("Open questions", Each(future.OpenQuestions, factText))
}

func (p *page) safety(r *schemas.Recovery) {
	if live := r.Liveness; live != nil {
		p.row("Conversation", string(live.Conversation.Status)+remarks(strings.Join(live.Conversation.Evidence, "; ")))
		p.row("Workspace", string(live.Workspace.Status)+remarks(strings.Join(live.Workspace.Evidence, "; ")))
		p.list("Also at work", Each(live.Cautions, Caution))
	}
	p.caution(r)
}

// caution writes what stays true on another machine.
func (p *page) caution(r *schemas.Recovery) {
	if c := r.Confidence; c != nil {
		p.row("Confidence", fmt.Sprintf("thread %s, continuation %s", c.Thread, c.Continuation))
	}
	p.list("Needs fresh consent", Each(r.Authorization, Consent))
	p.list("Only likely", Each(r.Inferences, inferenceLine))
	p.row("Read first", strings.Join(r.Instructions, ", "))
}

func (p *page) source(source *schemas.Source) {
	if source == nil {
		return
	}
	p.row("Session", fmt.Sprintf("%s %s, last active %s", source.Client, source.SessionID, source.LastActivityAt))
	p.list("Continues", Each(source.Continues, func(link schemas.Link) string { return string(link.Client) + " " + link.SessionID }))
	p.row("Transcript", source.Transcript)
	p.row("Worked in", source.Workspace)
	p.row("Started in", If(source.SessionCwd != source.Workspace, source.SessionCwd))
	p.list("Scratch", Each(source.Scratch, func(place schemas.Scratch) string { return fmt.Sprintf("%s (%d bytes)", place.Path, place.Bytes) }))
	p.row("Resume", source.ResumeCommand)
}
