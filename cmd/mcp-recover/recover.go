package main

import (
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func recoverCommand(service *tools.Service) *cobra.Command {
	var args schemas.RecoverArgs
	cmd := &cobra.Command{Use: "recover", Short: "Show what the last agent was doing here, and what comes next"}
	flags := cmd.Flags()
	flags.StringVar(&args.SessionID, "session-id", "", "the session's `id`, or a unique prefix")
	flags.StringVar(&args.Query, "query", "", "remembered `words`, a file or an error")
	flags.StringVar(&args.Since, "since", "", "only sessions active since this `time` (2h, 3d, 2026-01-31)")
	flags.StringVar(&args.Transcript, "transcript", "", "a history `file` to read")
	flags.BoolVar(&args.SourceAbandoned, "source-abandoned", false, "the old conversation is given up")
	flags.BoolVar(&args.Confirmed, "confirmed", false, "with --intent continue: do not ask the question")
	flags.Func("evidence", "comma-separated `kinds` to use: "+strings.Join(schemas.Evidence("").Values(), ", "), func(list string) error {
		for kind := range strings.SplitSeq(list, ",") {
			args.Evidence = append(args.Evidence, schemas.Evidence(strings.TrimSpace(kind)))
		}
		return nil
	})
	enumFlag(cmd, &args.Client, "client", "only this client's sessions")
	enumFlag(cmd, &args.Intent, "intent", "what you want to do")
	return report(cmd, service.Env, &args, &args.Common, service.RecoverSession, render.Recovery)
}
