package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// addNoteFlag makes `recover --note FILE` write the recovery in place of showing it.
func addNoteFlag(cmd *cobra.Command, service *tools.Service, args *schemas.RecoverArgs) {
	path := cmd.Flags().String("note", "", "write a recovery note for another machine to this `file`")
	cmd.MarkFlagsMutuallyExclusive("note", "json")
	cmd.MarkFlagsMutuallyExclusive("note", "transcript")
	show := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if !cmd.Flags().Changed("note") {
			return show(cmd, words)
		}
		return writeNote(cmd, service, *args, *path)
	}
}

// writeNote takes the command itself for the user's answer to the tool's questions.
func writeNote(cmd *cobra.Command, service *tools.Service, args schemas.RecoverArgs, path string) error {
	found, err := service.RecoverSession(cmd.Context(), history.Caller{}, args)
	switch {
	case err != nil:
		return err
	case found.Mode == schemas.ModeOfferChoices:
		return errors.New("several sessions are about as likely; add the id of one, which `mcp-recover sessions` lists")
	case found.Source == nil:
		return errors.New("no " + searchFailure(schemas.ListSessionsArgs{Client: args.Client, Since: args.Since}))
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(files.Resolve(service.Env.Dir), path)
	}
	saved, err := service.SaveRecoveryNote(cmd.Context(), history.Caller{}, schemas.SaveNoteArgs{
		SessionID: found.Source.SessionID, Path: path, AllowTracked: true, SourceAbandoned: true,
	})
	if err != nil {
		return err
	}
	if saved.Saved == "" {
		return errors.New("no note was written: " + saved.Reason)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. It holds no file's content, so bring the uncommitted files too.\nThere, run: mcp-recover continue --note %s\n",
		render.Line(saved.Saved), shell.Quote(saved.Saved))
	return err
}
