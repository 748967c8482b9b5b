package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// longestLimit is how long a usage limit is taken to last if its reset is not on record. Some are weekly.
const longestLimit = 7 * 24 * time.Hour

// A way is one way to carry on: a new session with the prompt, or the old one reopened.
type way struct {
	client launch.Installed
	resume []string // the arguments that reopen the session, or nil
	remark string
}

func (w way) cells() []terminal.Text {
	action := "Start " + w.client.Title
	if w.resume != nil {
		action = "Resume in " + w.client.Title
	}
	return []terminal.Text{{Words: action}, {Words: w.remark, Style: terminal.Faint}}
}

// An offer is what can be done with one recovered session.
type offer struct {
	source    *schemas.Source
	named     *launch.Installed
	installed []launch.Installed
	// quota says that the session's own client is out of quota, to follow its name. It is "" if it is not.
	quota string
	// resume is the command that reopens the session, or nil if that would not help.
	resume []string
}

func (t *takeover) offerFor(ctx context.Context, r *schemas.Recovery) offer {
	o := offer{source: r.Source, named: t.named, installed: t.installed, quota: quotaOf(t.view, r)}
	isFull := r.Present.Interruption.Kind == schemas.CauseContextOverflow
	if isFull || r.Liveness.Conversation.Status != schemas.LiveInactive {
		return o
	}
	// The recovery's own resume_command may have been cut to fit the budget.
	for _, session := range t.service.FindSessions(ctx, r.Source.SessionID) {
		if session.ID == r.Source.SessionID && session.Resume != "" && !session.Expired {
			o.resume = strings.Fields(session.Resume)
		}
	}
	return o
}

func quotaOf(v terminal.View, r *schemas.Recovery) string {
	stop := r.Present.Interruption
	if stop.Kind != schemas.CauseUsageLimit {
		return ""
	}
	if reset, err := time.Parse(time.RFC3339, stop.ResetsAt); err == nil {
		return render.If(reset.After(v.Now), "is out of quota, which resets "+v.When(stop.ResetsAt))
	}
	stopped, _ := time.Parse(time.RFC3339, r.Source.LastActivityAt)
	return render.If(v.Now.Sub(stopped) < longestLimit, "may still be out of quota")
}

func (o offer) isSource(c launch.Installed) bool { return c.ID == o.source.Client }

func (o offer) canResume(c launch.Installed) bool {
	return o.isSource(c) && len(o.resume) > 1 && o.resume[0] == c.Start.Program
}

func (o offer) namedIsOutOfQuota() bool {
	return o.named != nil && o.isSource(*o.named) && o.quota != ""
}

// ways lists the best first: the session's own client, unless it is out of quota, and
// there the native resume, which loses nothing. Beside a named client that is out of quota, the others are offered too.
func (o offer) ways() []way {
	clients := o.installed
	if o.named != nil && !o.namedIsOutOfQuota() {
		clients = []launch.Installed{*o.named}
	}
	var own, others []way
	for _, c := range clients {
		if !o.isSource(c) {
			others = append(others, way{client: c})
			continue
		}
		if o.canResume(c) {
			own = append(own, way{client: c, resume: o.resume[1:], remark: cmp.Or(o.quota, "reopens the whole conversation")})
		}
		own = append(own, way{client: c, remark: cmp.Or(o.quota, "a new session, with the recovery")})
	}
	if o.quota != "" {
		return slices.Concat(others, own)
	}
	return slices.Concat(own, others)
}

// quotaWarning says so if the user named the client that is out of quota.
func (o offer) quotaWarning(v terminal.View) string {
	page := v.NewPage()
	if o.namedIsOutOfQuota() {
		page.Say(terminal.Warning, o.named.Title+" is the client that hit its usage limit, and "+o.quota+".")
	}
	return page.String()
}

// remarks tells a user who is not asked what the picker would have shown.
func (o offer) remarks(v terminal.View) string {
	page := v.NewPage()
	if o.named != nil && o.canResume(*o.named) {
		page.Say(terminal.Plain, o.named.Title+" can also reopen the whole conversation:")
		page.Indent("  ", terminal.Text{Words: strings.Join(o.resume, " "), Style: terminal.Accent, Whole: true})
	}
	return o.quotaWarning(v) + page.String()
}

// commands lists the command line for each installed client.
func (o offer) commands(v terminal.View) string {
	page := v.NewPage()
	for _, w := range o.ways() {
		if w.resume == nil {
			line := v.Commands.On(o.source.SessionID, "continue", "--yes", terminal.ShortName(w.client.Client))
			page.Indent("  ", terminal.Text{Words: line + render.If(o.isSource(w.client) && o.quota != "", "  # "+o.quota), Whole: true})
		}
	}
	return page.String()
}
