package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/tools"
)

func runCommand(service *tools.Service) *cobra.Command {
	r := &relay{takeover: newTakeover(service)}
	cmd := &cobra.Command{
		Use:   "run CLIENT...",
		Short: "Work in one agent, and hand over by itself at each usage limit",
		Long: "Starts the first CLIENT that has quota left. At its usage limit the next takes\n" +
			"over; when all are out, the earliest reset is waited for; and a client that\n" +
			"comes back is reopened in its own session. Quote a CLIENT with its arguments.",
		Example: "  mcp-recover run claude codex\n" +
			"  mcp-recover run \"claude --model opus\" \"codex --search\"\n" +
			"  mcp-recover run claude codex --prompt \"Work through TODO.md\"",
		ValidArgsFunction: clientCompletion(service),
		RunE: func(cmd *cobra.Command, words []string) (err error) {
			if cmd.ArgsLenAtDash() >= 0 {
				return errors.New(`quote each client with its arguments, as in: mcp-recover run "claude --model opus" codex`)
			}
			if r.rota, err = readRota(service.Env, words); err != nil {
				return err
			}
			if r.connect(cmd); r.picker == nil {
				return errors.New("run needs a terminal to hand to the clients; in a script, use `mcp-recover continue CLIENT --yes`")
			}
			return r.run(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&r.firstPrompt, "prompt", "", "the first prompt, as `text`")
	cmd.Flags().IntVar(&r.args.MaxTokens, "max-tokens", promptBudget, "size limit of each handover, at least 800")
	return cmd
}

// readRota fails before anything is started, and not hours later at the first limit.
func readRota(env host.Env, words []string) (launch.Rota, error) {
	if len(words) == 0 {
		return nil, errors.New("name the clients in your order of preference, as in: mcp-recover run claude codex")
	}
	var rota launch.Rota
	for _, word := range words {
		seat, err := readSeat(env, word)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(rota, func(other *launch.Seat) bool { return other.ID == seat.ID }) {
			return nil, fmt.Errorf("%s is named twice; a client that has quota again gets another turn anyway", seat.Title)
		}
		rota = append(rota, seat)
	}
	return rota, nil
}

// readSeat splits a client from its arguments as a shell would, but runs nothing.
func readSeat(env host.Env, word string) (*launch.Seat, error) {
	fields, err := shell.Fields(word, env.Get)
	if err != nil || len(fields) == 0 {
		return nil, fmt.Errorf("%.60q is not a client with its arguments, quoted as for a shell", word)
	}
	row, err := clients.Find(clients.All(), fields[0])
	if err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}
	installed, err := launch.Find(env, row)
	if err != nil {
		return nil, err
	}
	seat := &launch.Seat{Installed: installed, Args: fields[1:]}
	for _, flag := range row.Start.Alone {
		if !slices.Contains(seat.Args, flag) {
			seat.Args = slices.Insert(seat.Args, 0, flag)
		}
	}
	return seat, launch.Check(installed.Path, seat.Args...)
}
