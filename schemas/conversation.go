package schemas

// Entry is one piece of a thread in its own words. A text that was cut keeps both ends, with […] between them.
type Entry struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	Ref  string `json:"ref,omitempty" fit:"whole"`
}

// Role is who or what speaks in an Entry.
type Role string

// The values of Role.
const (
	RoleUser     Role = "user"
	RoleAgent    Role = "agent"
	RoleAction   Role = "action"
	RoleSubagent Role = "subagent"
	RoleSummary  Role = "summary"
	RoleGap      Role = "gap"
)

// Values implements Enum.
func (Role) Values() []string {
	return names(RoleUser, RoleAgent, RoleAction, RoleSubagent, RoleSummary, RoleGap)
}
