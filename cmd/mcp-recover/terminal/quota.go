package terminal

import (
	"fmt"

	"mcp-recover/evidence/search"
	"mcp-recover/render"
)

// Quota words a client's latest record of its usage, to follow its name. It is "" if that says nothing of now.
func (v View) Quota(q search.Quota) string {
	switch {
	case q.IsOut(v.Now) && q.ResetsAt.IsZero():
		return "hit its limit " + v.when(q.At) + "; no reset is on record"
	case q.IsOut(v.Now):
		return "out of quota until " + v.Clock(q.ResetsAt) + ", " + v.when(q.ResetsAt)
	case !q.IsRefused && q.Percent > 0 && q.ResetsAt.After(v.Now):
		return fmt.Sprintf("%.0f%% used %s", q.Percent, v.when(q.At))
	}
	return ""
}

// Quotas returns a line for each client of which something is known, and a blank one after them.
func (v View) Quotas(quotas []search.Quota) string {
	page := v.NewPage()
	for _, quota := range quotas {
		style := Faint
		if quota.IsOut(v.Now) {
			style = Warning
		}
		if words := v.Quota(quota); words != "" {
			page.Say(style, v.Title(quota.Client)+": "+words)
		}
	}
	return page.String() + render.If(len(page.lines) > 0, "\n")
}
