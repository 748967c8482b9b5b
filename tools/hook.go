package tools

import (
	"context"
	"unicode/utf16"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/compact"
	"mcp-recover/evidence/project/tracker"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// maxBrief is the most that Claude Code passes on whole, in UTF-16 code units.
const maxBrief = 9900

// Brief returns resume_context's report for a session that was just compacted, or "" if there is nothing to tell.
func (s *Service) Brief(ctx context.Context) (string, error) {
	// Markdown is nearly always shorter than the JSON that the budget counts.
	for budget := maxBrief * 11 / 40; budget >= schemas.MinTokens; budget = budget * 3 / 4 {
		result, err := ResumeContext.Call(ctx, s, schemas.ResumeArgs{Common: schemas.Common{MaxTokens: budget}})
		if err != nil || result.Status == schemas.StatusEmpty {
			return "", err
		}
		result.Skipped = nil // nobody asked for those files
		if brief := render.Resume(result).String(); len(utf16.Encode([]rune(brief))) < maxBrief {
			return brief, nil
		}
	}
	return "The context was compacted. Call resume_context for what the summary left out.", nil
}

// Reminder returns what the user and the model are told when the edit count
// reaches a threshold. Both are "" while compaction is suppressed.
func Reminder(setting recovery.Setting, count int) (toUser, toModel string) {
	if compact.ReadHarness(setting.Env, setting.Workspace, &host.Remarks{}).Hold != compact.NoHold {
		return "", ""
	}
	return render.Reminder(count)
}

// Greeting returns a line each for a fresh session on work that another left
// unfinished here lately, and on a tracked feature that is half done; or else "".
func Greeting(ctx context.Context, setting recovery.Setting) string {
	feature, project := tracker.HalfDone(setting.Workspace)
	return render.Redact(render.Join("\n", render.Greeting(recovery.Interrupted(ctx, setting)), render.HalfDone(feature, project)))
}

// News returns what the user and the model are told when other agents have
// carried on the caller's work. Both are "" if none has, or if that has been said.
func News(ctx context.Context, setting recovery.Setting) (toUser, toModel string) {
	toUser, toModel = render.News(recovery.TakenOver(ctx, setting))
	setting.Secrets.Examine(ctx, []string{toUser, toModel})
	return setting.Secrets.Text(toUser), setting.Secrets.Text(toModel)
}
