package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// offeredSessions is how many of the latest the picker has.
const offeredSessions = 20

// A takeover is one run of `continue`.
type takeover struct {
	handover
	yes, onlyPrint bool
	named          *launch.Installed // nil if the user named no client
	clientArgs     []string
}

func (a *app) continueCommand() *cobra.Command {
	t := &takeover{handover: handover{app: a}}
	cmd := &cobra.Command{
		Use:   "continue [CLIENT] [SESSION] [-- ARGS]",
		Short: "Start another agent on the work that the last one left",
		Long: "Recovers a session and starts CLIENT in its project, with the goal, the\n" +
			"conversation and the next step as the opening prompt. CLIENT needs nothing\n" +
			"installed, and is given ARGS. On a terminal, whatever is left out is offered\n" +
			"as a choice.",
		Example: "  mcp-recover continue\n" +
			"  mcp-recover continue codex\n" +
			"  mcp-recover continue claude 5a3f1c9e --yes -- --model opus\n" +
			"  mcp-recover continue --print > prompt.md",
		ValidArgsFunction: func(cmd *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
			first, _ := complete(1, a.clientOffers)(cmd, words, typed)
			sessions, directive := complete(2, a.sessionOffers)(cmd, words, typed)
			return append(first, sessions...), directive
		},
		RunE: func(cmd *cobra.Command, words []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				t.clientArgs = words[dash:]
				words = words[:dash]
			}
			if err := t.readWords(words); err != nil {
				return err
			}
			err := t.run(cmd.Context())
			if errors.Is(err, terminal.ErrCancelled) {
				return errors.New("cancelled; nothing was started")
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&t.yes, "yes", "y", false, "start CLIENT without asking")
	cmd.Flags().BoolVar(&t.onlyPrint, "print", false, "write the prompt to stdout, and start nothing")
	cmd.Flags().IntVar(&t.maxTokens, "max-tokens", promptBudget, "size limit of the recovery in the prompt, at least 800")
	cmd.Flags().StringVar(&a.session.Transcript, "note", "", "go by the recovery note in this `file`")
	a.anchorFlags(cmd, "client", "from", "query", "since", "transcript")
	cmd.Flags().Lookup("from").Usage = "the same as --`client`"
	cmd.MarkFlagsMutuallyExclusive("note", "transcript")
	return cmd
}

// readWords takes a lone word for a client if it names one, and else for a session.
// It fails before any conversation is read if there is nothing to start.
func (t *takeover) readWords(words []string) error {
	row, notClient := clients.Find(clients.All(), append(slices.Clip(words), "")[0])
	switch {
	case len(words) > 2:
		return fmt.Errorf("%.60q is one word too many; the client's own arguments follow --", words[2])
	case len(t.clientArgs) > 0 && t.onlyPrint:
		return errors.New("--print starts no client, so nothing may follow --")
	case notClient == nil:
		named, err := launch.Find(t.Env, row)
		if err != nil && !t.onlyPrint {
			return err
		}
		t.named = &named
		return t.nameSession(words[1:])
	case len(words) == 2:
		return fmt.Errorf("client: %w", notClient)
	}
	switch err := t.nameSession(words); {
	case errors.Is(err, errUnknownSession):
		return fmt.Errorf("%.60q is neither a session's id nor a client (%s)", words[0], strings.Join(clients.IDs(clients.All()), ", "))
	case err != nil || t.onlyPrint:
		return err
	case len(t.clientArgs) > 0:
		return errors.New("name the client that the arguments after -- are for")
	case len(launch.FindAll(t.Env)) == 0:
		return errors.New("no supported client is on PATH; `mcp-recover continue --print` writes the prompt, to paste into any agent")
	}
	return nil
}

func (t *takeover) run(ctx context.Context) error {
	mayChooseAgain := !t.namesSession()
	t.findEnclosing(ctx)
	for {
		if err := t.settleSession(ctx); err != nil {
			return err
		}
		if t.onlyPrint {
			t.Say(terminal.Warning, terminal.MayBeOpen(t.found))
			_, err := fmt.Fprintln(t.cmd.OutOrStdout(), t.prompt())
			return err
		}
		t.Tell(t.Summary(t.found) + "\n")
		chosen, err := t.chooseWay(ctx, mayChooseAgain)
		switch {
		case err != nil:
			return err
		case chosen != nil:
			return t.start(*chosen)
		}
		if err := t.pickSession(ctx, nil); err != nil {
			return err
		}
	}
}

// findEnclosing takes a command that is typed inside a client to mean that client's session.
// A prompt that is printed there is for that session, and so of another, unless it is at its limit.
func (t *takeover) findEnclosing(ctx context.Context) {
	setting, err := t.Setting()
	if err != nil || t.session.Query != "" || t.session.Transcript != "" {
		return
	}
	session, found := search.NewCatalog(t.Env, nil).Enclosing(ctx, liveness.Snapshot(t.Env.PID), setting.Workspace.Root)
	if !found || cmp.Or(t.session.SessionID, session.ID) != session.ID || cmp.Or(t.session.Client, session.Client) != session.Client {
		return
	}
	if t.session.SessionID != "" || !t.onlyPrint || session.Quota(ctx).IsRefused {
		t.enclosing = session.ID
		t.session.SessionID = session.ID
	}
}

// settleSession recovers one session. The user chooses it if it is not clear which, and is offered its lost edits.
func (t *takeover) settleSession(ctx context.Context) error {
	if t.session.Query != "" && !t.namesSession() {
		// The tool would fall back on the likeliest session, which the user did not ask for.
		if _, err := t.latestSessions(1); err != nil {
			return err
		}
	}
	if err := t.recover(ctx); err != nil {
		return err
	}
	isTied := t.found.Mode == schemas.ModeOfferChoices
	isInDoubt := len(t.found.Candidates) > 1 && t.found.Confidence.Thread != schemas.LevelHigh
	switch {
	case t.CanAsk && (isTied || isInDoubt && !t.yes):
		if err := t.pickSession(ctx, terminal.Candidates(t.found)); err != nil {
			return err
		}
		if err := t.recover(ctx); err != nil {
			return err
		}
	case isTied:
		t.Tell(t.Choices(t.found))
		return errors.New("several sessions are about as likely; add the id of one")
	}
	if err := t.obstacle(); err != nil || !t.CanAsk || t.yes || t.onlyPrint {
		return err
	}
	return t.restoreFirst(ctx)
}

// pickSession has the user choose among a recovery's rivals, or among the latest sessions if there are none.
func (t *takeover) pickSession(ctx context.Context, rivals []schemas.SessionRow) error {
	listed, err := t.latestSessions(offeredSessions)
	if listed == nil || err != nil && len(rivals) == 0 {
		return err
	}
	// The listing knows more of a rival, unless that is too old to be listed, or from a file.
	for i, rival := range rivals {
		if at := slices.IndexFunc(listed.Sessions, func(row schemas.SessionRow) bool { return row.SessionID == rival.SessionID }); at >= 0 {
			rivals[i] = listed.Sessions[at]
		}
	}
	if len(rivals) > 0 {
		listed.Sessions = rivals
	}
	// A preview may still be in the making when the choice is made.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args := t.args()
	t.session.SessionID, err = t.PickSession(ctx, listed, func(id string) (*schemas.Recovery, error) {
		one := args
		one.SessionID = id
		return tools.Handover("").Call(ctx, t.Service, one)
	})
	return err
}
