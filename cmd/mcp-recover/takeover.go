package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// A takeover is one run of `continue`. It talks on stderr, since stdout is for the prompt or the client.
type takeover struct {
	service   *tools.Service
	args      schemas.RecoverArgs
	yes       bool
	onlyPrint bool

	named     *launch.Installed // nil if the user named no client
	installed []launch.Installed

	stdout, stderr io.Writer
	view           terminal.View
	picker         *terminal.Picker // nil if there is no terminal to ask on
}

func (t *takeover) run(ctx context.Context) error {
	mayChooseAgain := t.args.SessionID == "" && t.args.Transcript == ""
	for {
		r, err := t.settleSession(ctx)
		if err != nil {
			return err
		}
		if t.onlyPrint {
			return t.printPrompt(r)
		}
		t.say(t.view.Summary(r) + "\n")
		offer := t.offerFor(ctx, r)
		if t.yes && t.named != nil {
			t.say(offer.remarks(t.view))
			return t.open(r, way{client: *t.named})
		}
		chosen, err := t.ask(ctx, offer, mayChooseAgain)
		if err != nil {
			return err
		}
		if chosen != nil {
			return t.checkAgainAndOpen(ctx, r.Source.SessionID, *chosen)
		}
		if err := t.pickFromListing(ctx); err != nil {
			return err
		}
	}
}

// settleSession recovers one session, and has the user choose if it is not clear which.
func (t *takeover) settleSession(ctx context.Context) (*schemas.Recovery, error) {
	if t.args.Query != "" && t.args.SessionID == "" && t.args.Transcript == "" {
		// The tool would fall back on the likeliest session, which the user did not ask for.
		if _, err := t.listing(ctx, 1); err != nil {
			return nil, err
		}
	}
	r, err := t.recover(ctx)
	if err != nil {
		return nil, err
	}
	rivals := terminal.Candidates(r)
	isTied := r.Mode == schemas.ModeOfferChoices
	isInDoubt := len(rivals) > 1 && r.Confidence.Thread != schemas.LevelHigh
	switch {
	case t.picker != nil && (isTied || isInDoubt && !t.yes):
		if err := t.pickSession(ctx, rivals); err != nil {
			return nil, err
		}
		if r, err = t.recover(ctx); err != nil {
			return nil, err
		}
	case isTied:
		t.say(t.view.Choices(rivals))
		return nil, errors.New("several sessions are about as likely; add the id of one")
	}
	return r, t.obstacle(r)
}

// recover returns a Complete recovery.
func (t *takeover) recover(ctx context.Context) (*schemas.Recovery, error) {
	r, err := t.service.RecoverSession(ctx, history.Caller{}, t.args)
	if err != nil {
		return nil, err
	}
	t.view.Commands.KnownIDs = similarIDs(ctx, t.service, idsOfRecovery(r)...)
	return render.Complete(r), nil
}

// obstacle says why a recovery cannot be handed over, or is nil.
func (t *takeover) obstacle(r *schemas.Recovery) error {
	if r.Source.SessionID == "" {
		reason := "no " + searchFailure(schemas.ListSessionsArgs{Client: t.args.Client})
		switch {
		case r.Mode == schemas.ModeStop && r.Question == nil: // the tool asks nothing only of the session's own client
			reason = "this command runs inside that session; run it in another terminal"
		case t.args.SessionID != "" || t.args.Transcript != "":
			reason = "no conversation of that session can be read"
		}
		return errors.New(render.Line(render.Remark(reason, render.Each(r.Skipped[:min(len(r.Skipped), 1)], render.Advice)...)))
	}
	if live := render.LiveWork(r); live != "" {
		return fmt.Errorf("%s; run this again once it has stopped", render.Line(live))
	}
	return nil
}

// listing returns the project's latest threads that fit the flags. It is an error if there are none.
func (t *takeover) listing(ctx context.Context, limit int) ([]terminal.Choice, error) {
	filter := schemas.ListSessionsArgs{Client: t.args.Client, Query: t.args.Query, Limit: limit}
	listed, err := listSessions(ctx, t.service, filter)
	if err != nil {
		return nil, err
	}
	if len(listed.Sessions) == 0 {
		return nil, errors.New("no " + searchFailure(filter))
	}
	return terminal.Listed(listed), nil
}

func (t *takeover) pickFromListing(ctx context.Context) error {
	const offered = 20
	choices, err := t.listing(ctx, offered)
	if err != nil {
		return err
	}
	t.view.Commands.KnownIDs = similarIDs(ctx, t.service, idsOfChoices(choices)...)
	return t.pickSession(ctx, choices)
}

func (t *takeover) pickSession(ctx context.Context, choices []terminal.Choice) error {
	columns, rows := t.view.ChoiceTable(choices)
	index, err := t.picker.Pick(ctx, "Which session?", columns, rows)
	if err == nil {
		t.args.SessionID = choices[index].SessionID
	}
	return err
}

// ask puts the one question. It returns nil if the user wants another session.
func (t *takeover) ask(ctx context.Context, offer offer, mayChooseAgain bool) (*way, error) {
	ways := offer.ways()
	if t.picker == nil {
		t.say(offer.remarks(t.view))
		if t.named != nil {
			return nil, errors.New("there is no terminal to ask on; add --yes to start " + t.named.Title)
		}
		t.say(offer.commands(t.view))
		return nil, errors.New("there is no terminal to ask on; name a client and add --yes")
	}
	t.say(offer.quotaWarning(t.view))
	options := render.Each(ways, way.cells)
	if mayChooseAgain {
		options = append(options, []terminal.Text{{Words: "Choose another session"}, {}})
	}
	index, err := t.picker.Pick(ctx, "Carry on?", make([]terminal.Column, 2), options)
	if err != nil || index == len(ways) {
		return nil, err
	}
	return &ways[index], nil
}

// checkAgainAndOpen recovers once more, since the old agent may have gone on while the question waited.
func (t *takeover) checkAgainAndOpen(ctx context.Context, sessionID string, chosen way) error {
	t.args.SessionID = sessionID
	r, err := t.recover(ctx)
	if err == nil {
		err = t.obstacle(r)
	}
	if err != nil {
		return err
	}
	return t.open(r, chosen)
}

func (t *takeover) open(r *schemas.Recovery, chosen way) error {
	env := t.service.Env
	dir := cmp.Or(r.Source.Workspace, r.Root, env.Dir)
	t.say("Starting " + chosen.client.Title + "…\n")
	if chosen.resume == nil {
		pointer := func(path string) string { return render.Pointer(r, path) }
		return chosen.client.WithPrompt(env, dir, launch.Prompt{Text: t.prompt(r), Pointer: pointer})
	}
	// A client looks for a session among those of the folder that it is started in.
	if info, err := os.Stat(r.Source.SessionCwd); err == nil && info.IsDir() {
		dir = r.Source.SessionCwd
	}
	return chosen.client.With(env, dir, chosen.resume)
}

func (t *takeover) printPrompt(r *schemas.Recovery) error {
	page := t.view.NewPage()
	page.Say(terminal.Warning, terminal.MayBeOpen(r))
	t.say(page.String())
	_, err := fmt.Fprintln(t.stdout, t.prompt(r))
	return err
}

func (t *takeover) prompt(r *schemas.Recovery) string {
	return render.Prompt(render.Handover{
		Recovery:      r,
		Title:         t.view.Title(r.Source.Client),
		ShowCommand:   t.showCommand(r.Source.SessionID),
		ProgramFolder: t.folderOffPath(),
	})
}

// showCommand must work in the agent's shell, which may be in another folder.
func (t *takeover) showCommand(sessionID string) string {
	words := []string{"show", sessionID}
	for _, home := range t.service.Histories {
		words = append(words, "--history", t.absolute(home))
	}
	if t.args.Transcript != "" {
		words = append(words, "--transcript", t.absolute(t.args.Transcript))
	}
	return terminal.Commands{}.Line(words...)
}

// folderOffPath returns the folder of this program if a shell would not find it by name, and else "".
func (t *takeover) folderOffPath() string {
	path, err := os.Executable()
	if _, onPath := t.service.Env.Program(terminal.Program); onPath || err != nil {
		return ""
	}
	return filepath.Dir(path)
}

// absolute leaves a path that begins with "~" for this program to expand when it is run again.
func (t *takeover) absolute(path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	return filepath.Join(t.service.Env.Dir, path)
}

// say ignores errors, since a closed stderr is no reason not to start.
func (t *takeover) say(text string) { _, _ = io.WriteString(t.stderr, text) }
