package render

import (
	"fmt"
	"slices"

	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/task"
	"mcp-recover/schemas"
)

const (
	// whenToGoAhead is what a reader has to find in the conversation before it may skip the question.
	whenToGoAhead = "the conversation names the next step, that step only reads, edits or checks this working tree, and the user set no point at which to stop"
	// whatToState is what only the reader can find in the conversation.
	whatToState = "the decisions, rejected approaches and any stop rule that you find in the conversation"

	// HowToTakeOver goes with every text that sends an agent to recover_session.
	HowToTakeOver = "State " + whatToState + ". Skip its question only if question.unless is there and all of it holds."

	summarize   = "Tell the user where things stand, with " + whatToState + "."
	needConsent = "Whatever reaches outside or cannot be undone needs its own consent."
)

var doubtWords = map[schemas.Doubt]string{
	schemas.DoubtThread:          "this may not be the session that is meant",
	schemas.DoubtConflict:        "the evidence conflicts",
	schemas.DoubtCarriedOn:       "another agent has already carried this work on",
	schemas.DoubtOtherWork:       "there is other uncommitted work",
	schemas.DoubtOtherActivity:   "something else is at work in this folder",
	schemas.DoubtDamagedRecord:   "part of the record could not be read",
	schemas.DoubtPartialRecord:   "only part of the thread is on record or was tracked",
	schemas.DoubtEvidenceLeftOut: "some evidence was left out on request",
	schemas.DoubtGitUnknown:      "the state of git is unknown",
	schemas.DoubtFilesUnchecked:  "not all of its edits could be checked",
	schemas.DoubtUnendedCommand:  "it stopped in a call that may have taken effect",
	schemas.DoubtOpenQuestion:    "a question to the user is unanswered",
	schemas.DoubtUserInterrupted: "the user interrupted this work",
	schemas.DoubtMayBeOpen:       "the old conversation may still be open",
	schemas.DoubtMayResume:       "an old client is still open, and may go on at its limit's reset",
}

// doubtsText names every doubt, or is "".
func doubtsText(confidence *schemas.Confidence) string {
	return Join("; ", Each(confidence.Doubts, func(doubt schemas.Doubt) string { return doubtWords[doubt] })...)
}

func (w wording) mind() string {
	doubts := doubtsText(&w.Decision.Confidence)
	return If(doubts != "", "Mind that "+doubts+".")
}

func (w wording) confidence() *schemas.Confidence {
	none := schemas.LevelInsufficient
	confidence := w.Decision.Confidence
	switch {
	case w.Decision.Mode == schemas.ModeStop:
		return &schemas.Confidence{Thread: none, Continuation: none, Overall: none}
	case w.Findings == nil:
		confidence = schemas.Confidence{Thread: w.Choice.Level, Continuation: none, Overall: none}
	}
	confidence.Why = reasonWords[w.Choice.Reason]
	return &confidence
}

// recommendation is the server's own voice, so it quotes nothing recovered.
func (w wording) recommendation() string {
	switch mode := w.Decision.Mode; {
	case mode == schemas.ModeOfferChoices:
		return "Several sessions are about as likely. Show the options as a numbered list, wait for the user's choice, then call again with its arguments."
	case mode == schemas.ModeStop:
		return w.adviceOnNothing()
	case mode == schemas.ModeObserveOnly:
		return adviceToObserve(w.Liveness)
	case w.Thread == nil:
		return adviceOnTraces[mode]
	}
	canResume := w.Type == schemas.NativeResume && !w.Task.Finished()
	return Join(" ", w.adviceOnLoss(), w.adviceOnThread(), If(canResume, "The user could also reopen the session with source.resume_command."))
}

func (w wording) adviceOnLoss() string {
	next := w.gettingEditsBack()
	return If(next != nil && next.Tool != "", "Edits of this session are missing. First call "+restoreTool+
		" with source.session_id to preview what can be brought back, and with apply once the user agrees.")
}

func (w wording) adviceOnThread() string {
	switch mode := w.Decision.Mode; {
	case mode == schemas.ModeContinue && w.Confirmed:
		return Join(" ", summarize, "They have agreed to the takeover: go on from future.first_unperformed, keeping to their words.", w.mind(), needConsent)
	case mode == schemas.ModeContinue:
		return summarize + " Then run the check in future.first_unperformed.action, and go further only as the user's words allow. " + needConsent
	case mode == schemas.ModeConfirm:
		return summarize + " Ask the question before you change anything" + If(w.Decision.OnlyWordsLeft, ", except as question.unless allows") + "."
	case len(w.Conflicts) > 0 || w.Task.Start().Kind != task.NothingOpen:
		return Join(" ", summarize, If(len(w.Conflicts) > 0, "Put the conflicts first."), "Change nothing yet; if they want the work carried on, call again with intent continue.")
	}
	return Join(" ", "The agent ended its turn; only the conversation shows whether the work is done.",
		If(len(w.Task.AllChecks.Failures()) > 0, "A check failed and has not passed since."), summarize, "Ask what comes next, unless they have said.")
}

var adviceOnTraces = map[schemas.Mode]string{
	schemas.ModeContinue:  "The user has agreed. No transcript was read, so go on from the notes and the uncommitted changes, and check what they claim.",
	schemas.ModeConfirm:   "No transcript was read. Show the user what the notes and the uncommitted changes suggest, and ask before acting on it.",
	schemas.ModeSummarize: "No transcript was read. Show the user what the notes and the uncommitted changes suggest, and change nothing yet.",
}

func adviceToObserve(live liveness.Report) string {
	switch {
	case live.Conversation.Status == schemas.LiveActive:
		return "The other agent is still working. Report this snapshot and change nothing; call again once it has stopped."
	case len(live.GitLocks) > 0:
		return "A git lock has outlived its process (see liveness), and waiting will not help. Change nothing; ask the user whether to remove it, then call again."
	case live.Workspace.Status != schemas.LiveInactive:
		return "Something may be changing the workspace (see liveness). Report this snapshot, change nothing, and call again once that is resolved."
	}
	return "Report this snapshot and change nothing."
}

func (w wording) adviceOnNothing() string {
	switch {
	case w.OwnWork == recovery.OwnIsMeant:
		return "The work is your own session's, not another's. Call resume_context."
	case w.Transcript != "":
		return "The transcript file holds no conversation, or could not be read for a reason given in skipped. Tell the user, and ask the question."
	case w.SessionID != "":
		return "No session with that id was found; its client may have deleted it. Ask the question, or call again without session_id."
	case !w.Since.IsZero() || w.Client != "":
		return "No session of this project fits the arguments. Call again without since and client, or ask the question."
	}
	return "No earlier session was found for this project. Ask the question. If its client is not among those searched, " +
		"find out from that client's documentation where it keeps its history; for another machine, start this server with --history."
}

// question is the one question, or nil. It names every doubt, and each option
// that calls again carries the whole answer, so that no second question follows.
func (w wording) question() *schemas.Question {
	wantsToGoOn := w.Intent == schemas.IntentContinue
	switch mode := w.Decision.Mode; {
	case mode == schemas.ModeStop && w.OwnWork != recovery.OwnIsMeant:
		return &schemas.Question{Text: "Where did the earlier conversation run: in which client, folder or machine? A session id or a transcript file would also do."}
	case mode == schemas.ModeOfferChoices && wantsToGoOn:
		return &schemas.Question{Text: "Which work shall I take over?", Options: Each(w.Rivals, w.option)}
	case mode == schemas.ModeOfferChoices:
		return &schemas.Question{Text: "Which work do you mean?", Options: Each(w.Rivals, w.option)}
	case mode != schemas.ModeConfirm:
		return nil
	case w.Thread == nil:
		return &schemas.Question{
			Text:    "No transcript was found. Go on from the notes and the uncommitted changes?",
			Options: []schemas.Option{{Label: "Yes, go on from them (recommended)"}, {Label: "No, I will say where the conversation ran"}},
		}
	case !wantsToGoOn:
		options := slices.Concat([]schemas.Option{{Label: "Yes (recommended)"}}, w.otherOptions(), []schemas.Option{{Label: "No"}})
		return &schemas.Question{Text: "Is this the work you mean? I ask because " + reasonWords[w.Choice.Reason] + ".", Options: options}
	}
	return w.takeoverQuestion()
}

func (w wording) takeoverQuestion() *schemas.Question {
	yes := schemas.Option{Label: "Yes, take over"}
	switch {
	case w.Decision.Has(schemas.DoubtMayBeOpen):
		yes = schemas.Option{Label: "Yes, the old conversation is closed or given up: take over", Arguments: w.retry(w.Thread.ID, true)}
	case w.Decision.Has(schemas.DoubtOpenQuestion):
		yes.Label = "Yes, with my answer to its question"
	}
	// A session that has carried the work on is the better one to take over.
	options := slices.Concat(Each(Last(w.CarriedOnBy, 1), w.option), []schemas.Option{yes}, w.otherOptions(), []schemas.Option{{Label: "No, only report"}})
	options[0].Label += " (recommended)"
	return &schemas.Question{
		Text:    Join(" ", "Take over this work?", w.mind()),
		Unless:  If(w.Decision.OnlyWordsLeft, "Skip the question if the user has just asked you to carry on, "+whenToGoAhead+"."),
		Options: options,
	}
}

func (w wording) otherOptions() []schemas.Option {
	if len(w.Rivals) == 0 || w.Choice.Level == schemas.LevelHigh {
		return nil
	}
	return Each(w.Rivals[1:], w.option)
}

func (w wording) option(rival recovery.Rival) schemas.Option {
	givesUp := rival.Live == schemas.LiveUnknown && w.Intent == schemas.IntentContinue && !w.Abandoned
	label := fmt.Sprintf("%s, %s: %s", rival.Client, rival.LastActive.UTC().Format("Jan 2 15:04 MST"), goalLine(rival.Goal))
	label = Remark(label, If(rival.Live == schemas.LiveActive, "still at work"), If(givesUp, "may still be open; choosing it gives it up"))
	retry := w.retry(rival.ID, givesUp)
	if slices.ContainsFunc(w.CarriedOnBy, func(successor recovery.Rival) bool { return successor.ID == rival.ID }) {
		retry.Transcript = ""
	}
	return schemas.Option{Label: label, Arguments: retry}
}

func (w wording) retry(sessionID string, givesUp bool) *schemas.Retry {
	return &schemas.Retry{
		Workspace: w.scope.Workspace, SessionID: sessionID, Transcript: w.Transcript, Intent: string(w.Intent),
		Evidence:        Each(w.Evidence, func(kind schemas.Evidence) string { return string(kind) }),
		SourceAbandoned: w.Abandoned || givesUp, Confirmed: w.Intent == schemas.IntentContinue,
	}
}
