package tools

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
)

func (s *Service) setting(c call, caller history.Caller) recovery.Setting {
	setting := recovery.Setting{Env: s.Env, Workspace: c.workspace, Caller: caller}
	for _, dir := range s.Histories {
		setting.Histories = append(setting.Histories, s.absolute(dir))
	}
	return setting
}

// ownThread reads the calling session. Its error is no fault of the call, and belongs under `skipped`.
func (s *Service) ownThread(ctx context.Context, c call, caller history.Caller) (*recovery.Own, error) {
	return recovery.FindOwn(ctx, s.setting(c, caller))
}

// interruptedWork returns one line on recent unfinished work by another session, or "".
func (s *Service) interruptedWork(ctx context.Context, c call, caller history.Caller) string {
	return recovery.Interrupted(ctx, s.setting(c, caller))
}
