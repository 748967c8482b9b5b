package tracker

import (
	"fmt"
	"slices"
)

// A fault is why the state cannot be trusted, with the smallest repair.
type fault struct {
	what    string
	repairs []string // one or two
}

func unreadable(path string, err error) *fault {
	return &fault{
		what:    path + " cannot be read: " + err.Error(),
		repairs: []string{"With the user's consent, keep a copy of the state file, then mend it or restore it from git.", "Failing that, rebuild the tracking with /prog init."},
	}
}

// inconsistency returns nil for a state that agrees with itself.
func inconsistency(s state) *fault {
	if s.CurrentID != nil && s.active() == nil {
		return &fault{
			what:    fmt.Sprintf("current_feature_id is %d, but no feature has that id", *s.CurrentID),
			repairs: []string{"With the user's consent, set current_feature_id to the right feature, or clear it and workflow_state.", "Then run /prog next."},
		}
	}
	w := s.Workflow
	if w.TotalTasks > 0 && len(w.CompletedTasks) > 0 && slices.Max(w.CompletedTasks) > w.TotalTasks {
		return &fault{
			what:    fmt.Sprintf("task %d is recorded as done, but total_tasks is %d", slices.Max(w.CompletedTasks), w.TotalTasks),
			repairs: []string{"With the user's consent, correct completed_tasks and total_tasks against the plan, or clear workflow_state."},
		}
	}
	return nil
}
