package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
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

// A relay is one run of `run`. Its session is the one that last met a limit, if any has.
type relay struct {
	handover
	rota  launch.Rota
	first launch.Opening
}

func (a *app) runCommand() *cobra.Command {
	r := &relay{handover: handover{app: a}}
	cmd := &cobra.Command{
		Use:   "run CLIENT...",
		Short: "Work in one agent, and hand over by itself at each usage limit",
		Long: "Starts the first CLIENT that has quota left. At its usage limit the next takes\n" +
			"over; when all are out, the earliest reset is waited for; and a client that\n" +
			"comes back is reopened in its own session. Quote a CLIENT with its arguments.",
		Example: "  mcp-recover run claude codex\n" +
			"  mcp-recover run \"claude --model opus\" \"codex --search\"\n" +
			"  mcp-recover run claude codex --prompt \"Work through TODO.md\"",
		ValidArgsFunction: complete(math.MaxInt, a.clientOffers),
		RunE: func(cmd *cobra.Command, words []string) error {
			if err := r.readWords(words); err != nil {
				return err
			}
			err := r.run(cmd.Context())
			if errors.Is(err, terminal.ErrCancelled) && r.namesSession() {
				return r.givenUp("cancelled")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&r.first.Prompt, "prompt", "", "the first prompt, as `text`")
	cmd.Flags().IntVar(&r.maxTokens, "max-tokens", promptBudget, "size limit of each handover, at least 800")
	return cmd
}

// readWords fails before anything is started, and not hours later at the first limit.
func (r *relay) readWords(words []string) (err error) {
	switch {
	case r.cmd.ArgsLenAtDash() >= 0:
		return errors.New(`quote each client with its arguments, as in: mcp-recover run "claude --model opus" codex`)
	case len(words) == 0:
		return errors.New("name the clients in your order of preference, as in: mcp-recover run claude codex")
	case r.maxTokens < schemas.MinTokens:
		return fmt.Errorf("--max-tokens: must be at least %d", schemas.MinTokens)
	}
	if r.rota, err = launch.NewRota(r.Env, words); err != nil {
		return err
	}
	if r.View = r.view(r.cmd.ErrOrStderr()); !r.CanAsk {
		return errors.New("run needs a terminal to hand to the clients; in a script, use `mcp-recover continue CLIENT --yes`")
	}
	setting, err := r.Setting()
	r.first.Dir = setting.Workspace.Dir
	return err
}

func (r *relay) run(ctx context.Context) error {
	for _, seat := range r.rota[:max(len(r.rota)-1, 1)] {
		if seat.Start.HidesLimit {
			r.Say(terminal.Warning, seat.Title+" records no usage limit while it is open, so it is never left for another.")
		}
	}
	// A Ctrl-C that a client has answered ends nothing here.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	for {
		seat, err := r.prepare(ctx)
		if err != nil {
			return err
		}
		if err := r.work(ctx, seat); !errors.Is(err, launch.ErrEnded) {
			return err
		}
	}
}

func (r *relay) givenUp(reason string) error {
	return errors.New(reason + "; to carry on later, run: " + r.Commands.On(r.session.SessionID, "continue"))
}

// prepare returns when it is time to start the next client.
func (r *relay) prepare(ctx context.Context) (*launch.Seat, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if !r.namesSession() {
		return r.awaitTurn(ctx)
	}
	r.reopened = ""
	if err := r.recover(ctx); err != nil {
		return nil, err
	}
	r.Tell(r.Summary(r.found) + "\n")
	seat, err := r.awaitTurn(ctx)
	if err != nil {
		return nil, err
	}
	if seat.Reopens() {
		r.reopened = seat.Session.ID
	}
	return seat, cmp.Or(r.settleDisk(ctx, seat), ctx.Err())
}

// awaitTurn chooses the next client, and waits for its reset or for the user to cancel.
func (r *relay) awaitTurn(ctx context.Context) (*launch.Seat, error) {
	quotas := search.Quotas(ctx, r.Env, render.Each(r.rota, func(seat *launch.Seat) schemas.Client { return seat.ID })...)
	r.Now = r.Env.Now()
	seat, at := r.rota.Next(quotas, r.Now)
	if r.namesSession() || seat != r.rota[0] || at.After(r.Now) {
		r.Tell(r.Quotas(quotas))
	}
	switch {
	case seat == nil:
		return nil, r.givenUp("every client is out of quota, and no reset is on record")
	case at.After(r.Now):
		r.Say(terminal.Plain, "Every client is out of quota. Waiting for "+seat.Title+", until "+r.Clock(at)+".")
	case !r.namesSession():
		return seat, nil
	}
	return seat, r.Countdown(ctx, verbFor(seat), at.Add(timeToCancel), r.Env.Now)
}

func verbFor(seat *launch.Seat) string {
	if seat.Reopens() {
		return "Reopening " + seat.Title
	}
	return "Starting " + seat.Title
}

// settleDisk looks at the disk, which may have changed during the wait. If the
// working tree is not as the last agent left it, it asks the user, however long that takes.
func (r *relay) settleDisk(ctx context.Context, seat *launch.Seat) error {
	if err := r.awaitQuiet(ctx); err != nil {
		return err
	}
	if err := r.restoreFirst(ctx); err != nil {
		return err
	}
	conflicts := slices.DeleteFunc(slices.Clone(r.found.Conflicts), func(c schemas.Conflict) bool { return !slices.Contains(diskConflicts, c.Kind) })
	if len(conflicts) == 0 {
		return nil
	}
	for _, conflict := range conflicts {
		r.Say(terminal.Bad, conflict.Text)
	}
	index, err := r.Ask(ctx, "The working tree is not as it was left. Carry on?", "Yes, and tell "+seat.Title+" of it", "No, stop here")
	if err != nil || index != 0 {
		return cmp.Or(err, terminal.ErrCancelled)
	}
	return r.awaitQuiet(ctx)
}

// awaitQuiet recovers again and again, until nothing else is changing the workspace.
func (r *relay) awaitQuiet(ctx context.Context) error {
	for said := ""; ; {
		if err := r.recover(ctx); err != nil {
			return err
		}
		live := render.LiveWork(r.found)
		if live == "" {
			return r.obstacle()
		}
		if live != said {
			said = live
			r.Say(terminal.Warning, "Waiting, since "+live+".")
		}
		if err := r.Countdown(ctx, "Looking again", r.Env.Now().Add(recheckAfter), r.Env.Now); err != nil {
			return err
		}
	}
}

// work runs a client until it exits, or returns launch.ErrEnded at its limit.
func (r *relay) work(ctx context.Context, seat *launch.Seat) error {
	opening := r.first
	if r.namesSession() {
		opening = r.opening()
	}
	if seat.Reopens() {
		opening.Reopen(*seat.Session)
	}
	opening.Args = seat.Args
	watch := launch.NewWatch(r.Env, seat, opening.Dir)
	var limit *launch.Limit
	var nextCheck time.Time
	r.Tell(verbFor(seat) + "…\n")
	began := r.Env.Now()
	err := seat.Run(r.Env, opening, func(pid int) bool {
		if limit = watch.Look(ctx, pid); limit == nil || r.Env.Now().Before(nextCheck) {
			return false
		}
		r.session.SessionID = limit.Session.ID
		nextCheck = r.Env.Now().Add(recheckAfter)
		isBusy := limit.HasOpenCommand && r.recover(ctx) == nil && r.found.Liveness.Workspace.Status == schemas.LiveActive
		return !isBusy
	})
	exit, hasFailed := errors.AsType[launch.ExitError](err)
	switch {
	case errors.Is(err, launch.ErrEnded):
		r.rota.Retire(seat, limit)
	case (hasFailed || err == nil) && r.Env.Now().Sub(began) < atOnce:
		r.Say(terminal.Warning, fmt.Sprintf("%s exited at once, with status %d; no other client was started.", seat.Title, exit.Code))
	}
	return err
}
