package main

import (
	"context"
	"slices"
	"strings"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// A way is one way to carry on: a new session with the prompt, or the old one reopened.
type way struct {
	client  launch.Installed
	reopens *history.Session // nil for a new session
	isOut   bool             // of quota
	quota   string
	remark  string
}

func (w way) cells() []terminal.Text {
	action := "Start " + w.client.Title
	if w.reopens != nil {
		action = "Resume in " + w.client.Title
	}
	if w.isOut {
		return []terminal.Text{{Words: action}, {Words: w.quota, Style: terminal.Warning}}
	}
	return []terminal.Text{{Words: action}, {Words: render.Join(" · ", w.remark, w.quota), Style: terminal.Faint}}
}

// An offer is what can be done with one recovered session.
type offer struct {
	sessionID string
	// ways has the best first: a client that is not out of quota, the session's
	// own before others, and there the native resume, which loses nothing.
	ways []way
	// named is the best way of the client that the user named, or zero.
	named way
}

func (t *takeover) offerFor(ctx context.Context, r *schemas.Recovery) offer {
	o := offer{sessionID: r.Source.SessionID}
	quotas := search.Quotas(ctx, t.service.Env, render.Each(t.installed, func(c launch.Installed) schemas.Client { return c.ID })...)
	for i, client := range t.installed {
		fresh := way{client: client, isOut: quotas[i].IsOut(t.view.Now), quota: t.view.Quota(quotas[i])}
		if client.ID != r.Source.Client {
			o.ways = append(o.ways, fresh)
			continue
		}
		resumed := fresh
		resumed.reopens = t.reopenable(ctx, client, r)
		resumed.remark = "reopens the whole conversation"
		fresh.remark = "a new session, with the recovery"
		o.ways = slices.Insert(o.ways, 0, fresh)
		if resumed.reopens != nil {
			o.ways = slices.Insert(o.ways, 0, resumed)
		}
	}
	o.ways = slices.Concat(filter(o.ways, func(w way) bool { return !w.isOut }), filter(o.ways, func(w way) bool { return w.isOut }))
	if named := filter(o.ways, func(w way) bool { return t.named != nil && w.client.ID == t.named.ID }); len(named) > 0 {
		o.named = named[0]
		if !o.named.isOut { // otherwise the other clients are offered too
			o.ways = named
		}
	}
	return o
}

func filter(ways []way, keep func(way) bool) []way {
	return slices.DeleteFunc(slices.Clone(ways), func(w way) bool { return !keep(w) })
}

// reopenable returns the recovered session if reopening it in its client would help, and else nil.
func (t *takeover) reopenable(ctx context.Context, client launch.Installed, r *schemas.Recovery) *history.Session {
	if r.Present.Interruption.Kind == schemas.CauseContextOverflow || r.Liveness.Conversation.Status != schemas.LiveInactive {
		return nil
	}
	// The recovery's own resume_command may have been cut to fit the budget.
	for _, session := range t.service.FindSessions(ctx, r.Source.SessionID) {
		if session.ID == r.Source.SessionID && client.CanReopen(session) {
			return &session
		}
	}
	return nil
}

// quotaWarning says so if the user named a client that is out of quota.
func (o offer) quotaWarning(v terminal.View) string {
	return render.If(o.named.isOut, v.Paragraph(terminal.Warning, o.named.client.Title+": "+o.named.quota+"."))
}

// remarks tells a user who is not asked what the picker would have shown.
func (o offer) remarks(v terminal.View) string {
	if o.named.reopens == nil {
		return o.quotaWarning(v)
	}
	return o.quotaWarning(v) + v.Paragraph(terminal.Plain, o.named.client.Title+" can also reopen the whole conversation:") +
		v.Command(terminal.Accent, strings.Join(o.named.reopens.Resume, " "))
}

// commands lists the command line for each client.
func (o offer) commands(v terminal.View) string {
	return strings.Join(render.Each(o.ways, func(w way) string {
		line := v.Commands.On(o.sessionID, "continue", "--yes", terminal.ShortName(w.client.Client))
		return render.If(w.reopens == nil, v.Command(terminal.Plain, render.Join("  # ", line, w.quota)))
	}), "")
}
