package schemas

import (
	_ "embed"
	"strings"
)

// Client names a coding agent whose history can be read.
type Client string

// Some values of Client. Values lists them all.
const (
	ClientClaudeCode Client = "claude-code"
	ClientCodex      Client = "codex"
	ClientGeminiCLI  Client = "gemini-cli"
	ClientOpenCode   Client = "opencode"
	ClientCopilotCLI Client = "copilot-cli"
)

// clientIDs is generated from the table of clients, which this package cannot import.
//
//go:embed clients.txt
var clientIDs string

// Values implements Enum.
func (Client) Values() []string { return strings.Fields(clientIDs) }

// Intent is what the caller wants to do with a recovery.
type Intent string

// The values of Intent.
const (
	IntentObserve   Intent = "observe"
	IntentSummarize Intent = "summarize"
	IntentContinue  Intent = "continue"
)

// Values implements Enum.
func (Intent) Values() []string { return names(IntentObserve, IntentSummarize, IntentContinue) }

// Evidence is a kind of witness that a recovery may consult.
type Evidence string

// The values of Evidence.
const (
	EvidenceTranscript Evidence = "transcript"
	EvidenceTasks      Evidence = "tasks"
	EvidenceRepo       Evidence = "repo"
	EvidenceScratch    Evidence = "scratch"
	EvidenceHandoffs   Evidence = "handoffs"
)

// Values implements Enum.
func (Evidence) Values() []string {
	return names(EvidenceTranscript, EvidenceTasks, EvidenceRepo, EvidenceScratch, EvidenceHandoffs)
}

// Mode is what the caller should do next.
type Mode string

// The values of Mode.
const (
	ModeStop         Mode = "stop"
	ModeOfferChoices Mode = "offer_choices"
	ModeObserveOnly  Mode = "observe_only"
	ModeSummarize    Mode = "summarize"
	ModeContinue     Mode = "continue"
	ModeConfirm      Mode = "confirm"
)

// RecoveryType is how the work can be picked up.
type RecoveryType string

// The values of RecoveryType.
const (
	SemanticContinuation RecoveryType = "semantic_continuation"
	StatusReconstruction RecoveryType = "status_reconstruction"
	NativeResume         RecoveryType = "native_resume"
)

// Live is whether something is at work.
type Live string

// The values of Live.
const (
	LiveActive   Live = "active"
	LiveInactive Live = "inactive"
	LiveUnknown  Live = "unknown"
)

// Level is a degree of confidence.
type Level string

// The values of Level.
const (
	LevelInsufficient Level = "insufficient"
	LevelLow          Level = "low"
	LevelMedium       Level = "medium"
	LevelHigh         Level = "high"
)

// ConflictKind names a disagreement between witnesses.
type ConflictKind string

// The values of ConflictKind.
const (
	ConflictClaimContradicted ConflictKind = "claim_contradicted"
	ConflictClaimUnverified   ConflictKind = "claim_unverified"
	ConflictEditsMissing      ConflictKind = "edits_missing"
	ConflictEditedSince       ConflictKind = "edited_since"
	ConflictBranchChanged     ConflictKind = "branch_changed"
	ConflictHeadMoved         ConflictKind = "head_moved"
	ConflictStaleHandoff      ConflictKind = "stale_handoff"
	ConflictGitOperation      ConflictKind = "git_operation"
)

// FileState is what has become of an edit.
type FileState string

// The values of FileState.
const (
	FileUncommitted  FileState = "uncommitted"
	FileCommitted    FileState = "committed"
	FileChangedSince FileState = "changed_since"
	FileReverted     FileState = "reverted"
	FileMissing      FileState = "missing"
	FileUnknown      FileState = "unknown"
)

// Outcome is the result of a check.
type Outcome string

// The values of Outcome.
const (
	OutcomePassed   Outcome = "passed"
	OutcomeFailed   Outcome = "failed"
	OutcomeNoResult Outcome = "no_result"
	OutcomeUnknown  Outcome = "unknown"
)

// Cause is why a turn ended.
type Cause string

// The values of Cause.
const (
	CauseNone            Cause = "none"
	CauseUsageLimit      Cause = "usage_limit"
	CauseContextOverflow Cause = "context_overflow"
	CauseAPIError        Cause = "api_error"
	CauseUserInterrupt   Cause = "user_interrupt"
	CauseAwaitingUser    Cause = "awaiting_user"
	CauseAbrupt          Cause = "abrupt"
	CauseUnknown         Cause = "unknown"
)

// Values implements Enum.
func (Cause) Values() []string {
	return names(CauseNone, CauseUsageLimit, CauseContextOverflow, CauseAPIError,
		CauseUserInterrupt, CauseAwaitingUser, CauseAbrupt, CauseUnknown)
}

// Stage is how far the task had come.
type Stage string

// The values of Stage.
const (
	StageDiscovery      Stage = "discovery"
	StageImplementation Stage = "implementation"
	StageValidation     Stage = "validation"
	StageReview         Stage = "review"
	StageHandoff        Stage = "handoff"
	StageUnknown        Stage = "unknown"
)

// PlanSource is where a plan was found.
type PlanSource string

// The values of PlanSource.
const (
	PlanTool  PlanSource = "tool"
	PlanProse PlanSource = "prose"
	PlanNone  PlanSource = "none"
)

// StepStatus is the state of a plan's step.
type StepStatus string

// The values of StepStatus.
const (
	StepDone       StepStatus = "done"
	StepInProgress StepStatus = "in_progress"
	StepPending    StepStatus = "pending"
	StepUnknown    StepStatus = "unknown"
)

// Basis says whether the source stated something or only implied it.
type Basis string

// The values of Basis.
const (
	BasisExplicit Basis = "explicit"
	BasisImplied  Basis = "implied"
)

// Doubt is something on the machine or in the record that stands in the way of a takeover.
type Doubt string

// The values of Doubt.
const (
	DoubtThread          Doubt = "may_be_another_session"
	DoubtConflict        Doubt = "conflict"
	DoubtCarriedOn       Doubt = "already_carried_on"
	DoubtOtherWork       Doubt = "other_uncommitted_work"
	DoubtOtherActivity   Doubt = "other_activity"
	DoubtDamagedRecord   Doubt = "damaged_record"
	DoubtPartialRecord   Doubt = "partial_record"
	DoubtEvidenceLeftOut Doubt = "evidence_left_out"
	DoubtGitUnknown      Doubt = "git_unknown"
	DoubtFilesUnchecked  Doubt = "files_unchecked"
	DoubtUnendedCommand  Doubt = "unended_command"
	DoubtOpenQuestion    Doubt = "open_question"
	DoubtUserInterrupted Doubt = "user_interrupted"
	DoubtMayBeOpen       Doubt = "client_may_be_open"
	DoubtMayResume       Doubt = "client_may_resume"
)
