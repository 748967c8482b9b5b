package recovery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/decide"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// confirmation asks the one question. It names the step and every doubt, and each
// option that calls again carries the whole answer, so that no second question follows.
func (b *builder) confirmation(ctx context.Context, f *Findings, decision decide.Decision) *schemas.Question {
	if b.Intent != schemas.IntentContinue {
		offered := b.outcome.Rivals
		if offered == nil {
			offered = b.outcome.Ranks[:1]
		}
		options := b.threadOptions(ctx, offered)
		options[0].Label += " (recommended)"
		return &schemas.Question{
			Text:    "Is this the work you mean? I ask because " + b.outcome.Reason + ".",
			Options: append(options, schemas.Option{Label: "None of these"}),
		}
	}
	if asked := f.Task.OpenQuestion(); asked.Text != "" && !decision.NeedsRelease {
		return &schemas.Question{
			Text:    "The session stopped to ask: " + quoted(asked.Text, sentenceBytes) + otherDoubts(decision),
			Options: []schemas.Option{{Label: "Take over, with my answer to that (recommended)"}, {Label: "No, only report"}},
		}
	}
	step := "Look into the conflicts and go on?"
	if next := nextStep(f.Task); next != nil {
		step = "Take over, starting with: " + strings.TrimRight(text.Line(next.Text, sentenceBytes), ".:?") + "?"
	}
	yes := schemas.Option{Label: "Yes, take over (recommended)"}
	if decision.NeedsRelease {
		yes = schemas.Option{Label: "Yes, the old conversation is closed or given up: take over (recommended)", Arguments: b.retry(f.Thread.ID, true)}
	}
	options := []schemas.Option{yes}
	if rivals := b.outcome.Rivals; len(rivals) > 1 && decision.Confidence.Thread != schemas.LevelHigh {
		options = append(options, b.threadOptions(ctx, rivals[1:])...)
	}
	return &schemas.Question{
		Text:    step + " I ask because " + strings.Join(decision.Doubts, "; ") + ".",
		Options: append(options, schemas.Option{Label: "No, only report"}),
	}
}

func otherDoubts(decision decide.Decision) string {
	doubts := slices.DeleteFunc(slices.Clone(decision.Doubts), func(doubt string) bool { return doubt == decide.OpenQuestion })
	if len(doubts) == 0 {
		return ""
	}
	return " Mind that " + strings.Join(doubts, "; ") + "."
}

func (b *builder) offerChoices(ctx context.Context) {
	result := b.result
	result.Mode = schemas.ModeOfferChoices
	result.Candidates = b.candidates(ctx)
	result.OtherUnfinished = b.otherUnfinished(ctx)
	result.Recommendation = "Several sessions are about as likely. Show the options as a numbered list, wait for the user's choice, then call again with its arguments."
	result.Question = &schemas.Question{Text: "Which work do you mean?", Options: b.threadOptions(ctx, b.outcome.Rivals)}
	if b.Intent == schemas.IntentContinue {
		result.Question.Text = "Which work shall I take over?"
	}
	result.Confidence = &schemas.Confidence{Thread: b.outcome.Level, Continuation: schemas.LevelInsufficient, Overall: schemas.LevelInsufficient, Why: b.outcome.Reason}
}

func (b *builder) threadOptions(ctx context.Context, ranks []decide.Rank) []schemas.Option {
	var options []schemas.Option
	for _, rank := range ranks {
		thread := b.search.Load(ctx, b.outcome.Candidates[rank.Index])
		label := fmt.Sprintf("%s, %s: %s", thread.Client, thread.LastActive().UTC().Format("Jan 2 15:04 MST"), titleOf(thread))
		status := b.search.ActivityOf(thread).Status
		givesUp := status == schemas.LiveUnknown && b.Intent == schemas.IntentContinue && !b.Abandoned
		if status == schemas.LiveActive {
			label += " (still at work)"
		} else if givesUp {
			label += " (may still be open; choosing it gives it up)"
		}
		options = append(options, schemas.Option{Label: label, Arguments: b.retry(thread.ID, givesUp)})
	}
	return options
}

func (b *builder) retry(sessionID string, givesUp bool) *schemas.Retry {
	retry := &schemas.Retry{
		SessionID: sessionID, Transcript: b.Transcript, Intent: string(b.Intent),
		SourceAbandoned: b.Abandoned || givesUp, Confirmed: b.Intent == schemas.IntentContinue,
	}
	for _, kind := range b.Witnesses {
		retry.Evidence = append(retry.Evidence, string(kind))
	}
	return retry
}

func titleOf(thread *Thread) string {
	if thread.Task.Goal == nil {
		return "(no goal on record)"
	}
	return text.Line(thread.Task.Goal.Text, titleBytes)
}
