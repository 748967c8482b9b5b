package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/tools"
)

// promptBudget is twice a tool result's, since the agent has no tool to fetch more with.
const promptBudget = 8000

func continueCommand(service *tools.Service) *cobra.Command {
	t := newTakeover(service)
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
		ValidArgsFunction: continueCompletion(service),
		RunE: func(cmd *cobra.Command, words []string) error {
			t.connect(cmd)
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				t.clientArgs = words[dash:]
				words = words[:dash]
			}
			if err := t.readArguments(cmd.Context(), words); err != nil {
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
	cmd.Flags().IntVar(&t.args.MaxTokens, "max-tokens", promptBudget, "size limit of the recovery in the prompt, at least 800")
	clientFlag(cmd, &t.args.Client, "from")
	cmd.Flags().Lookup("from").Usage = "the same as --`client`"
	anchorFlags(cmd, &t.args)
	cmd.Flags().StringVar(&t.args.Transcript, "note", "", "go by the recovery note in this `file`")
	cmd.MarkFlagsMutuallyExclusive("note", "transcript")
	return cmd
}

// readArguments takes a lone word for a client if it names one, and else for a session.
func (t *takeover) readArguments(ctx context.Context, words []string) error {
	switch {
	case len(words) > 2:
		return fmt.Errorf("%.60q is one word too many; the client's own arguments follow --", words[2])
	case len(t.clientArgs) > 0 && t.onlyPrint:
		return errors.New("--print starts no client, so nothing may follow --")
	case len(words) == 0:
		return t.findClients(nil)
	}
	all := clients.All()
	named, err := clients.Find(all, words[0])
	if err == nil {
		if err := t.findClients(&named); err != nil || len(words) == 1 {
			return err
		}
		return nameSession(ctx, t.service, &t.args, words[1])
	}
	if len(words) == 2 {
		return fmt.Errorf("client: %w", err)
	}
	err = nameSession(ctx, t.service, &t.args, words[0])
	if errors.As(err, &unknownSessionError{}) {
		return fmt.Errorf("%.60q is neither a session's id nor a client (%s)", words[0], strings.Join(clients.IDs(all), ", "))
	}
	if err != nil {
		return err
	}
	return t.findClients(nil)
}

// findClients fails before any history is read if there is nothing to start.
func (t *takeover) findClients(named *clients.Client) error {
	if t.onlyPrint {
		return nil
	}
	t.installed = installedClients(t.service.Env)
	if named != nil {
		found, err := launch.Find(t.service.Env, *named)
		t.named = &found
		return err
	}
	if len(t.clientArgs) > 0 {
		return errors.New("name the client that the arguments after -- are for")
	}
	if len(t.installed) == 0 {
		return errors.New("no supported client is on PATH; `mcp-recover continue --print` writes the prompt, to paste into any agent")
	}
	return nil
}

func installedClients(env host.Env) []launch.Installed {
	var installed []launch.Installed
	for _, row := range clients.All() {
		if found, err := launch.Find(env, row); err == nil {
			installed = append(installed, found)
		}
	}
	return installed
}
