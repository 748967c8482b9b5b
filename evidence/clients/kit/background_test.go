package kit_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

func TestANotificationEndsItsTask(t *testing.T) {
	for notification, want := range map[string]struct {
		status history.Status
		exit   int
		output string
	}{
		"<status>running</status>":                                           {history.Background, 0, ""},
		"<status>completed</status><summary>Done (exit code 0)</summary>":    {history.Succeeded, 0, ""},
		"<status>completed</status><exit-code>2</exit-code>":                 {history.Failed, 2, ""},
		"<status>failed</status><summary>Done (exit code 0)</summary>":       {history.Failed, 1, ""},
		"<status>killed</status><result>a &lt; &quot;b&quot;</result>":       {history.CutOff, 0, `a < "b"`},
		"<status>failed</status><result><status>completed</status></result>": {history.Failed, 1, "<status>completed</status>"},
	} {
		got := clienttest.Last(t, told(func(s *kit.Stream) {
			call, _ := s.Take(s.Call(history.Event{Tool: history.Command}).ID)
			s.Detach(call, "", "job")
			s.EndTask(kit.NotifiedEnd("<task-id>job</task-id>" + notification))
		}), history.Result)
		if got.Status != want.status || got.Exit != want.exit || got.Printed() != want.output {
			t.Errorf("%s: status %v, exit %d, output %q", notification, got.Status, got.Exit, got.Printed())
		}
	}
}
