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

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// A takeover is one run of `continue`, or the handovers of one `run`. It talks on stderr, since stdout is for the prompt or the client.
type takeover struct {
	service   *tools.Service
	args      schemas.RecoverArgs
	yes       bool
	onlyPrint bool
	// enclosing is the id of the session in which the command was typed, if that is the one meant.
	enclosing string
	// reopened is the id of the session that is told only the news, if any.
	reopened string

	named      *launch.Installed // nil if the user named no client
	installed  []launch.Installed
	clientArgs []string

	stdout, stderr io.Writer
	view           terminal.View
	picker         *terminal.Picker // nil if there is no terminal to ask on
}

func newTakeover(service *tools.Service) *takeover {
	// Running the command says that the old session is given up, and its question stands for the tool's.
	args := schemas.RecoverArgs{Intent: schemas.IntentContinue, SourceAbandoned: true, Confirmed: true}
	args.MaxTokens = promptBudget
	return &takeover{service: service, args: args}
}

// connect is called once the flags are parsed.
func (t *takeover) connect(cmd *cobra.Command) {
	t.stdout = cmd.OutOrStdout()
	t.stderr = cmd.ErrOrStderr()
	t.view = newView(cmd, t.service, t.stderr)
	t.view.Commands.Transcript = t.args.Transcript
	t.picker = t.view.NewPicker(os.Stdin, t.stderr)
}

func (t *takeover) run(ctx context.Context) error {
	mayChooseAgain := t.args.SessionID == "" && t.args.Transcript == ""
	t.findEnclosing(ctx)
	for {
		r, err := t.settleSession(ctx)
		if err == nil && t.picker != nil && !t.yes && !t.onlyPrint {
			r, err = t.restoreFirst(ctx, r)
		}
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
		if err := t.pickSession(ctx, nil); err != nil {
			return err
		}
	}
}

// findEnclosing takes a command that is typed inside a client to mean that client's session.
// A prompt that is printed there is for that session, and so of another, unless it is at its limit.
func (t *takeover) findEnclosing(ctx context.Context) {
	env := t.service.Env
	place, err := host.Locate(t.absolute(t.service.Workspace), env.Home)
	if err != nil || t.args.Query != "" || t.args.Transcript != "" {
		return
	}
	session, found := search.NewCatalog(env, nil).Enclosing(ctx, liveness.Snapshot(env.PID), place.Root)
	if !found || cmp.Or(t.args.SessionID, session.ID) != session.ID || cmp.Or(t.args.Client, session.Client) != session.Client {
		return
	}
	if t.args.SessionID != "" || !t.onlyPrint || session.Quota(ctx).IsRefused {
		t.enclosing = session.ID
		t.args.SessionID = session.ID
	}
}

// restoreFirst offers to bring lost edits back, and returns the recovery as it is then.
func (t *takeover) restoreFirst(ctx context.Context, r *schemas.Recovery) (*schemas.Recovery, error) {
	if !render.NeedsRestore(r) {
		return r, nil
	}
	if err := offerRestore(ctx, t.service, t.view, t.picker, schemas.RestoreArgs{SessionID: r.Source.SessionID, Transcript: t.args.Transcript}, t.stderr); err != nil {
		return nil, err
	}
	t.say("\n")
	t.args.SessionID = r.Source.SessionID
	return t.recover(ctx)
}

// settleSession recovers one session, and has the user choose if it is not clear which.
func (t *takeover) settleSession(ctx context.Context) (*schemas.Recovery, error) {
	if t.args.Query != "" && t.args.SessionID == "" && t.args.Transcript == "" {
		// The tool would fall back on the likeliest session, which the user did not ask for.
		if _, err := latestSessions(ctx, t.service, t.args, 1); err != nil {
			return nil, err
		}
	}
	r, err := t.recover(ctx)
	if err != nil {
		return nil, err
	}
	isTied := r.Mode == schemas.ModeOfferChoices
	isInDoubt := len(r.Candidates) > 1 && r.Confidence.Thread != schemas.LevelHigh
	switch {
	case t.picker != nil && (isTied || isInDoubt && !t.yes):
		if err := t.pickSession(ctx, terminal.Candidates(r)); err != nil {
			return nil, err
		}
		if r, err = t.recover(ctx); err != nil {
			return nil, err
		}
	case isTied:
		t.say(t.view.Choices(r))
		return nil, errors.New("several sessions are about as likely; add the id of one")
	}
	return r, t.obstacle(r)
}

// recover returns a Complete recovery.
func (t *takeover) recover(ctx context.Context) (*schemas.Recovery, error) {
	r, err := t.service.RecoverForHandover(ctx, t.args, t.reopened)
	if err != nil {
		return nil, err
	}
	t.view.Now = t.service.Env.Now()
	t.view.Commands.KnownIDs = knownIDs(ctx, t.service)
	r = render.Complete(r)
	if r.Source.SessionID == t.enclosing && r.Liveness.Conversation.Status == schemas.LiveActive {
		r.Liveness.Conversation.Status = schemas.LiveUnknown // What it is busy with is this command.
	}
	return r, nil
}

// obstacle says why a recovery cannot be handed over, or is nil.
func (t *takeover) obstacle(r *schemas.Recovery) error {
	if !render.HasWork(r) {
		reason := "no " + searchFailure(schemas.ListSessionsArgs{Client: t.args.Client, Since: t.args.Since})
		if t.args.SessionID != "" || t.args.Transcript != "" {
			reason = "no conversation of that session can be read"
		}
		return errors.New(render.Line(render.Remark(reason, r.Skipped[:min(len(r.Skipped), 1)]...)))
	}
	if live := render.LiveWork(r); len(r.Liveness.GitLocks) > 0 { // waiting never helps, and the text has the remedy
		return errors.New(render.Line(live))
	} else if live != "" {
		return fmt.Errorf("%s; run this again once it has stopped", render.Line(live))
	}
	return nil
}

// ask puts the one question. It returns nil if the user wants another session.
func (t *takeover) ask(ctx context.Context, offer offer, mayChooseAgain bool) (*way, error) {
	ways := offer.ways
	if t.picker == nil {
		t.say(offer.remarks(t.view))
		if t.named != nil {
			return nil, errors.New("there is no terminal to ask on; add --yes to start " + t.named.Title)
		}
		t.say(offer.commands(t.view))
		return nil, errors.New("there is no terminal to ask on; run one of these in a terminal")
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
	opening := launch.Opening{Dir: t.workspace(r), Args: t.clientArgs}
	if chosen.reopens == nil {
		opening.Handover = t.handover(r)
	} else {
		opening.Reopen(*chosen.reopens)
	}
	t.say("Starting " + chosen.client.Title + "…\n")
	return chosen.client.Run(t.service.Env, opening, nil)
}

func (t *takeover) workspace(r *schemas.Recovery) string {
	return cmp.Or(r.Source.Workspace, r.Root, t.service.Env.Dir)
}

func (t *takeover) handover(r *schemas.Recovery) *launch.Handover {
	return &launch.Handover{Text: t.prompt(r), Pointer: func(file string) string { return render.Pointer(r, file) }}
}

func (t *takeover) printPrompt(r *schemas.Recovery) error {
	t.say(t.view.Paragraph(terminal.Warning, terminal.MayBeOpen(r)))
	_, err := fmt.Fprintln(t.stdout, t.prompt(r))
	return err
}

func (t *takeover) prompt(r *schemas.Recovery) string {
	client := r.Source.Client
	if note := render.CarriedNote(r); note != nil {
		client = note.Client
	}
	return render.Prompt(render.Handover{
		Recovery:       r,
		Title:          t.view.Title(client),
		ReturnsTo:      t.reopened,
		ShowCommand:    t.commandOn("show", r.Source.SessionID),
		RestoreCommand: t.commandOn("restore", r.Source.SessionID),
		ProgramFolder:  t.folderOffPath(),
	})
}

// commandOn gives a command that must work in the agent's shell, which may be in another folder.
func (t *takeover) commandOn(name, sessionID string) string {
	words := []string{name, sessionID}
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
