package tools

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf16"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/project/compact"
	"mcp-recover/evidence/project/tracker"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// maxBrief is the most that Claude Code passes on whole, in UTF-16 code units.
const maxBrief = 9900

// Reminder returns what the user and the model are told when the edit count
// reaches a threshold. Both are "" while compaction is suppressed.
func (s *Service) Reminder(dir string, count int) (toUser, toModel string, err error) {
	c, err := s.beginIn(dir)
	if err != nil || compact.ReadHarness(s.Env, c.workspace, &schemas.Notes{}).Suppression() != "" {
		return "", "", err
	}
	return fmt.Sprintf("mcp-recover: %d edits in this session. Consider /compact at the next boundary.", count),
		fmt.Sprintf("This session has made %d edits. At the next boundary (a step finished, checks passing), write down decisions "+
			"and the user's spoken preferences, then suggest /compact to the user. Do not break off unfinished work for it.", count), nil
}

// Brief returns resume_context's report for a session that was just compacted, or "" if there is nothing to tell.
func (s *Service) Brief(ctx context.Context, dir string, caller history.Caller) (string, error) {
	// Markdown is nearly always shorter than the JSON that the budget counts.
	for budget := maxBrief * 11 / 40; budget >= schemas.MinTokens; budget = budget * 3 / 4 {
		result, err := s.ResumeContext(ctx, caller, schemas.ResumeArgs{Common: schemas.Common{Workspace: dir, MaxTokens: budget}})
		if err != nil || result.Status == schemas.StatusEmpty {
			return "", err
		}
		result.Skipped = nil // nobody asked for those files
		if brief := render.Resume(result); len(utf16.Encode([]rune(brief))) < maxBrief {
			return brief, nil
		}
	}
	return "The context was compacted. Call resume_context for what the summary left out.", nil
}

// Greeting returns a line each for a fresh session on work that another left
// unfinished here lately, and on a tracked feature that is half done; or else "".
func (s *Service) Greeting(ctx context.Context, dir string, caller history.Caller) (string, error) {
	c, err := s.beginIn(dir)
	if err != nil {
		return "", err
	}
	lines := render.Greeting(recovery.Interrupted(ctx, s.setting(c, caller))) + "\n" + halfDoneFeature(tracker.HalfDone(c.workspace))
	return render.Redact(strings.TrimSpace(lines)), nil
}

func halfDoneFeature(feature *schemas.Feature, project *schemas.Project) string {
	if feature == nil {
		return ""
	}
	return fmt.Sprintf("progress-tracker has feature %d, %q, in progress (%d of %d features are complete). If the user wants it carried on, call progress_check.",
		feature.ID, feature.Name, project.Completed, project.Total)
}

// Takeover returns what the user and the model are told when other agents have
// carried on the caller's work. Both are "" if none has, or if that has been said.
func (s *Service) Takeover(ctx context.Context, dir string, caller history.Caller) (toUser, toModel string, err error) {
	c, err := s.beginIn(dir)
	if err != nil {
		return "", "", err
	}
	toUser, toModel = render.News(recovery.TakenOver(ctx, s.setting(c, caller)))
	c.secrets.Examine(ctx, []string{toUser, toModel})
	return c.secrets.Text(toUser), c.secrets.Text(toModel), nil
}
