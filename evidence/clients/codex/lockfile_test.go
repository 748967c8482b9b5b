package codex

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"mcp-recover/evidence/history"
)

// untestableLocks is a machine like Windows, on which the lock file exists.
type untestableLocks struct {
	history.Machine
	process history.Process
}

func (untestableLocks) Locked(string) (bool, error) { return false, errors.ErrUnsupported }

func (m untestableLocks) Processes() ([]history.Process, error) {
	return []history.Process{m.process}, nil
}

func TestALockThatCannotBeTestedIsJudgedByTheProcesses(t *testing.T) {
	session := history.Session{ID: "t1", Dir: `C:\tides`, Path: filepath.Join(t.TempDir(), "rollout.jsonl")}
	header := `{"type":"session_meta","payload":{"id":"t1","cwd":"C:\\tides","history_mode":"paginated"}}` + "\n"
	if err := os.WriteFile(session.Path, []byte(header), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, process := range map[history.State]history.Process{
		history.RunsInFolder: {Name: "codex-x86_64-pc-windows-msvc.exe", Dir: `C:\elsewhere`},
		history.Unknown:      {Name: "codex.exe", Depth: 1},
		history.Gone:         {Name: "notepad.exe", Dir: `C:\tides`},
	} {
		if got := New(history.Home{Dir: t.TempDir()}).Presence(session, untestableLocks{process: process}); got.State != want {
			t.Errorf("%+v: got %+v", process, got)
		}
	}
}
