package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

const (
	// timeToCancel precedes each handover. After a reset it also allows for a clock that is ahead.
	timeToCancel = 5 * time.Second
	// recheckAfter is how long live work is left alone before it is looked at again.
	recheckAfter = 5 * time.Second
	// atOnce is how soon a client's exit is more likely a failure to start.
	atOnce = 3 * time.Second
)

// diskConflicts are those in which the working tree is not as the last agent left it.
var diskConflicts = []schemas.ConflictKind{
	schemas.ConflictEditsMissing, schemas.ConflictEditedSince, schemas.ConflictBranchChanged, schemas.ConflictHeadMoved,
}

// A relay is one run of `run`. Its takeover names the session that last met a limit, if any has.
type relay struct {
	*takeover
	rota        launch.Rota
	firstPrompt string
	dir         string
}

func (r *relay) run(ctx context.Context) error {
	env := r.service.Env
	if r.args.MaxTokens < schemas.MinTokens {
		return fmt.Errorf("--max-tokens: must be at least %d", schemas.MinTokens)
	}
	place, err := host.Locate(r.absolute(r.service.Workspace), env.Home)
	if err != nil {
		return fmt.Errorf("workspace: %w", err)
	}
	r.dir = place.Dir
	for _, seat := range r.rota[:max(len(r.rota)-1, 1)] {
		if seat.Start.HidesLimit {
			r.tell(terminal.Warning, seat.Title+" records no usage limit while it is open, so it is never left for another.")
		}
	}
	// A Ctrl-C that a client has answered ends nothing here.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	for {
		seat, opening, err := r.prepare(ctx)
		switch {
		case errors.Is(err, terminal.ErrCancelled) && r.args.SessionID != "":
			return errors.New("cancelled; to carry on later, run: " + r.view.Commands.On(r.args.SessionID, "continue"))
		case err != nil:
			return err
		}
		if err := r.work(ctx, seat, opening); !errors.Is(err, launch.ErrEnded) {
			return err
		}
	}
}

// prepare returns when it is time to start the next client.
func (r *relay) prepare(ctx context.Context) (*launch.Seat, launch.Opening, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	isHandover := r.args.SessionID != ""
	if isHandover {
		recovered, err := r.recover(ctx)
		if err != nil {
			return nil, launch.Opening{}, err
		}
		r.say(r.view.Summary(recovered) + "\n")
	}
	seat, err := r.awaitTurn(ctx, isHandover)
	if err != nil || !isHandover {
		return seat, launch.Opening{Dir: r.dir, Prompt: r.firstPrompt}, err
	}
	if seat.Reopens() {
		r.reopened = seat.Session.ID
		defer func() { r.reopened = "" }()
	}
	// The disk may have changed during the wait.
	recovered, err := r.awaitQuiet(ctx)
	if err == nil {
		recovered, err = r.restoreFirst(ctx, recovered)
	}
	if err != nil {
		return nil, launch.Opening{}, err
	}
	if recovered, err = r.settleConflicts(ctx, recovered, seat); err != nil {
		return nil, launch.Opening{}, err
	}
	opening := launch.Opening{Dir: r.workspace(recovered), Handover: r.handover(recovered)}
	if seat.Reopens() {
		opening.Reopen(*seat.Session)
	}
	return seat, opening, ctx.Err()
}

// awaitTurn chooses the next client, and waits for its reset or for the user to cancel.
func (r *relay) awaitTurn(ctx context.Context, isHandover bool) (*launch.Seat, error) {
	env := r.service.Env
	quotas := search.Quotas(ctx, env, render.Each(r.rota, func(seat *launch.Seat) schemas.Client { return seat.ID })...)
	r.view.Now = env.Now()
	seat, at := r.rota.Next(quotas, r.view.Now)
	if isHandover || seat != r.rota[0] || at.After(r.view.Now) {
		r.say(r.view.Quotas(quotas))
	}
	switch {
	case seat == nil:
		return nil, errors.New("every client is out of quota, and no reset is on record; to carry on later, run: " + r.view.Commands.On(r.args.SessionID, "continue"))
	case at.After(r.view.Now):
		r.tell(terminal.Plain, "Every client is out of quota. Waiting for "+seat.Title+", until "+r.view.Clock(at)+".")
	case !isHandover:
		return seat, nil
	}
	return seat, r.picker.Countdown(ctx, verbFor(seat), at.Add(timeToCancel), env.Now)
}

func verbFor(seat *launch.Seat) string {
	if seat.Reopens() {
		return "Reopening " + seat.Title
	}
	return "Starting " + seat.Title
}

// awaitQuiet returns the recovery once nothing else is changing the workspace.
func (r *relay) awaitQuiet(ctx context.Context) (*schemas.Recovery, error) {
	env := r.service.Env
	for said := ""; ; {
		recovered, err := r.recover(ctx)
		if err != nil {
			return nil, err
		}
		live := render.LiveWork(recovered)
		if live == "" {
			return recovered, r.obstacle(recovered)
		}
		if live != said {
			said = live
			r.tell(terminal.Warning, "Waiting, since "+live+".")
		}
		if err := r.picker.Countdown(ctx, "Looking again", env.Now().Add(recheckAfter), env.Now); err != nil {
			return nil, err
		}
	}
}

// settleConflicts asks the user, however long that takes, if the working tree is not as the last agent left it.
func (r *relay) settleConflicts(ctx context.Context, recovered *schemas.Recovery, seat *launch.Seat) (*schemas.Recovery, error) {
	page := r.view.NewPage()
	for _, conflict := range recovered.Conflicts {
		if slices.Contains(diskConflicts, conflict.Kind) {
			page.Say(terminal.Bad, conflict.Text)
		}
	}
	if page.String() == "" {
		return recovered, nil
	}
	r.say(page.String())
	options := [][]terminal.Text{{{Words: "Yes, and tell " + seat.Title + " of it"}}, {{Words: "No, stop here"}}}
	index, err := r.picker.Pick(ctx, "The working tree is not as it was left. Carry on?", make([]terminal.Column, 1), options)
	if err != nil || index != 0 {
		return nil, cmp.Or(err, terminal.ErrCancelled)
	}
	return r.awaitQuiet(ctx)
}

// work runs a client until it exits, or returns launch.ErrEnded at its limit.
func (r *relay) work(ctx context.Context, seat *launch.Seat, opening launch.Opening) error {
	env := r.service.Env
	opening.Args = seat.Args
	watch := launch.NewWatch(env, seat, opening.Dir)
	var limit *launch.Limit
	var nextCheck time.Time
	r.say(verbFor(seat) + "…\n")
	began := env.Now()
	err := seat.Run(env, opening, func(pid int) bool {
		if limit = watch.Look(ctx, pid); limit == nil || env.Now().Before(nextCheck) {
			return false
		}
		r.args.SessionID = limit.Session.ID
		nextCheck = env.Now().Add(recheckAfter)
		return !limit.HasOpenCommand || !r.isWorkspaceBusy(ctx)
	})
	exit, hasFailed := errors.AsType[launch.ExitError](err)
	switch {
	case errors.Is(err, launch.ErrEnded):
		r.rota.Retire(seat, limit)
	case (hasFailed || err == nil) && env.Now().Sub(began) < atOnce:
		r.tell(terminal.Warning, fmt.Sprintf("%s exited at once, with status %d; no other client was started.", seat.Title, exit.Code))
	}
	return err
}

func (r *relay) isWorkspaceBusy(ctx context.Context) bool {
	recovered, err := r.recover(ctx)
	return err == nil && recovered.Liveness.Workspace.Status == schemas.LiveActive
}

func (r *relay) tell(style terminal.Style, words string) {
	page := r.view.NewPage()
	page.Say(style, words)
	r.say(page.String())
}
