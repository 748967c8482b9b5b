package main

import (
	"cmp"
	"context"
	"errors"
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
	launch.Installed
	reopens *history.Session // nil for a new session
	quota   search.Quota
}

// ways has the best first: a client that is not out of quota, the session's
// own before others, and there the native resume, which loses nothing.
func (t *takeover) ways(ctx context.Context) []way {
	installed := launch.FindAll(t.Env)
	quotas := search.Quotas(ctx, t.Env, render.Each(installed, func(client launch.Installed) schemas.Client { return client.ID })...)
	var usable, out []way
	for i, client := range installed {
		list := &usable
		if quotas[i].IsOut(t.Now) {
			list = &out
		}
		fresh := way{Installed: client, quota: quotas[i]}
		if client.ID != t.found.Source.Client {
			*list = append(*list, fresh)
			continue
		}
		*list = slices.Insert(*list, 0, fresh)
		if session := t.reopenable(ctx, client); session != nil {
			*list = slices.Insert(*list, 0, way{client, session, quotas[i]})
		}
	}
	return append(usable, out...)
}

// reopenable returns the recovered session if reopening it in its client would help, and else nil.
func (t *takeover) reopenable(ctx context.Context, client launch.Installed) *history.Session {
	if t.found.Present.Interruption.Kind == schemas.CauseContextOverflow || t.found.Liveness.Conversation.Status != schemas.LiveInactive {
		return nil
	}
	// The recovery's own resume_command may have been cut to fit the budget.
	for _, session := range t.FindSessions(ctx, t.found.Source.SessionID) {
		if session.ID == t.found.Source.SessionID && client.CanReopen(session) {
			return &session
		}
	}
	return nil
}

// chooseWay puts the one question, unless the command line answers it. It returns nil if the user wants another session.
func (t *takeover) chooseWay(ctx context.Context, mayChooseAgain bool) (*way, error) {
	ways := t.ways(ctx)
	if t.named != nil {
		own := slices.DeleteFunc(slices.Clone(ways), func(w way) bool { return w.ID != t.named.ID })
		best := append(own, way{Installed: *t.named})[0] // It may have left PATH since.
		if best.quota.IsOut(t.Now) {                     // The other clients are then offered too.
			t.Say(terminal.Warning, best.Title+": "+t.Quota(best.quota)+".")
		} else {
			ways = own
		}
		if t.yes || !t.CanAsk {
			return t.withoutAsking(best)
		}
	}
	if !t.CanAsk {
		for _, w := range ways {
			line := t.Commands.On(t.found.Source.SessionID, "continue", "--yes", terminal.ShortName(w.ID))
			t.SayCommand(terminal.Plain, render.If(w.reopens == nil, render.Join("  # ", line, t.Quota(w.quota))))
		}
		return nil, errors.New("there is no terminal to ask on; run one of these in a terminal")
	}
	options := render.Each(ways, t.cells)
	if mayChooseAgain {
		options = append(options, []terminal.Text{{Words: "Choose another session"}, {}})
	}
	index, err := t.Pick(ctx, "Carry on?", options)
	if err != nil || index == len(ways) {
		return nil, err
	}
	// The old agent may have gone on while the question waited.
	t.session.SessionID = t.found.Source.SessionID
	return &ways[index], cmp.Or(t.recover(ctx), t.obstacle())
}

// withoutAsking says what the picker would have offered first, and starts a new session only with --yes.
func (t *takeover) withoutAsking(best way) (*way, error) {
	if best.reopens != nil {
		t.Say(terminal.Plain, best.Title+" can also reopen the whole conversation:")
		t.SayCommand(terminal.Accent, strings.Join(best.reopens.Resume, " "))
	}
	if !t.yes {
		return nil, errors.New("there is no terminal to ask on; add --yes to start " + best.Title)
	}
	return &way{Installed: best.Installed}, nil
}

func (t *takeover) cells(w way) []terminal.Text {
	action := "Start "
	remark := render.If(w.ID == t.found.Source.Client, "a new session, with the recovery")
	if w.reopens != nil {
		action = "Resume in "
		remark = "reopens the whole conversation"
	}
	if w.quota.IsOut(t.Now) {
		return []terminal.Text{{Words: action + w.Title}, {Words: t.Quota(w.quota), Style: terminal.Warning}}
	}
	return []terminal.Text{{Words: action + w.Title}, {Words: render.Join(" · ", remark, t.Quota(w.quota)), Style: terminal.Faint}}
}

func (t *takeover) start(chosen way) error {
	opening := t.opening()
	opening.Args = t.clientArgs
	if chosen.reopens != nil {
		opening.Handover = ""
		opening.Reopen(*chosen.reopens)
	}
	t.Tell("Starting " + chosen.Title + "…\n")
	return chosen.Run(t.Env, opening, nil)
}
