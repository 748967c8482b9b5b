package schemas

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

// Values implements Enum.
func (Doubt) Values() []string {
	return names(DoubtThread, DoubtConflict, DoubtCarriedOn, DoubtOtherWork, DoubtOtherActivity, DoubtDamagedRecord,
		DoubtPartialRecord, DoubtEvidenceLeftOut, DoubtGitUnknown, DoubtFilesUnchecked, DoubtUnendedCommand,
		DoubtOpenQuestion, DoubtUserInterrupted, DoubtMayBeOpen, DoubtMayResume)
}
