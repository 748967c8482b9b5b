package render

import (
	"fmt"

	"mcp-recover/schemas"
)

// Compact lays out the recommendation and what it rests on.
func Compact(r *schemas.CompactStats) *Page {
	var p Page
	p.title("Compact: " + Name(r.Recommendation))
	p.list("Reasons", r.Reasons...)
	p.list("Write down first", r.Preserve...)
	p.row("Edits", Remark(fmt.Sprint(r.Count), Join(", ", fmt.Sprintf("next reminder at %d", r.NextReminderAt), r.CountedFrom)))
	if size := r.Context; size != nil {
		p.row("Context", fmt.Sprintf("%d tokens", size.Tokens)+If(size.Window > 0, fmt.Sprintf(" of %d", size.Window)))
	}
	if limit := r.UsageLimit; limit != nil {
		p.row("Usage limit", fmt.Sprintf("%d%% spent", limit.Percent)+If(limit.ResetsAt != "", ", resets at "+limit.ResetsAt))
	}
	p.list("In progress", r.WIPTasks...)
	p.endBody()
	p.notes(r.Notes)
	return &p
}

// CompactLines writes the five key=value lines of harness-compact's show-stats script, then whatever else is known.
func CompactLines(r *schemas.CompactStats) *Page {
	var p Page
	p.addLines(Paragraph, fmt.Sprintf("count=%d\nthreshold=%d\nnext_reminder_at=%d\nsession_age_minutes=%d\nwip_task_count=%d\n",
		r.Count, r.Threshold, r.NextReminderAt, r.SessionAge, r.WIPCount))
	if size := r.Context; size != nil {
		p.line(fmt.Sprintf("context_tokens=%d", size.Tokens))
		p.line(If(size.Window > 0, fmt.Sprintf("context_window=%d", size.Window)))
	}
	for _, warning := range r.Warnings {
		p.line("warning=" + warning)
	}
	for _, skipped := range r.Skipped {
		p.line("skipped=" + skipped)
	}
	return &p
}
