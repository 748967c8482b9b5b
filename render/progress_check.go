package render

import (
	"fmt"
	"strings"

	"mcp-recover/schemas"
)

// Progress lays a result out as the progress-recovery skill's report, the handoff block last.
func Progress(r *schemas.Progress) *Page {
	var p Page
	p.title("Progress: case " + string(r.Case))
	p.line(r.Summary)
	p.gap()
	if project := r.Project; project != nil {
		p.row("Project", fmt.Sprintf("%s %d/%d features (%d%%)", project.Name, project.Completed, project.Total, project.Percent))
	}
	p.feature("Feature", r.Feature)
	p.feature("Last completed", r.LastCompleted)
	p.feature("Next feature", r.NextFeature)
	p.row("Phase", r.Phase)
	p.row("Saved next action", r.NextAction)
	if plan := r.Plan; plan != nil {
		p.row("Plan", Remark(If(!plan.Valid, "in")+"valid", plan.Path))
		p.list("Plan problems", plan.Problems...)
		p.row("Next task", plan.NextTask)
	}
	if match := r.Context; match != nil {
		p.row("Context", Remark(string(match.Status), match.Note))
		if match.Status != schemas.Aligned {
			p.row("Recorded", checkoutText(match.Recorded))
			p.row("Current", checkoutText(match.Current))
		}
	}
	p.row("Uncommitted", strings.Join(r.DirtyFiles, ", "))
	p.row("Escalate", r.Escalation)
	if len(r.Actions) > 0 {
		p.heading("Next actions")
		p.numbered(r.Actions)
	}
	p.question(r.Question)
	p.notes(r.Notes)
	if r.Handoff != "" {
		p.heading("Handoff")
		p.addLines(Code, r.Handoff)
	}
	p.endBody()
	return &p
}

func (p *Page) feature(label string, feature *schemas.Feature) {
	if feature != nil {
		p.row(label, Remark(fmt.Sprintf("%d %s", feature.ID, feature.Name), feature.Bucket, If(feature.Deferred, "deferred")))
	}
}

func checkoutText(checkout schemas.Checkout) string {
	return checkout.Branch + If(checkout.Worktree != "", " in "+checkout.Worktree)
}
