// Package tools holds the MCP server and one file per tool. A tool checks its
// arguments, calls the collectors and hands the result to render.
package tools

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/rs/zerolog"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// Service runs the tools, for the MCP server and the command line alike. It
// keeps no state between calls. A tool's method returns its result redacted
// and within budget, and an error only for a bad argument or a failed write.
type Service struct {
	Env       host.Env
	Workspace string   // used when a call names none
	Histories []string // home folders of other machines or profiles
	Log       zerolog.Logger

	// The handler sets these on a copy of the service, for one MCP call.
	maxDefaultBudget int // what the calling client passes on whole, or 0
	reservedTokens   int // kept free for a warning that the handler adds
}

// call is what every tool works out first.
type call struct {
	workspace host.Workspace
	budget    int             // in tokens
	secrets   *search.Secrets // of the threads that the call has read
}

// fit makes a result ready to leave: redacted, and within the budget.
func (c call) fit(ctx context.Context, result schemas.Result, cuts ...render.Cut) {
	render.Fit(result, c.budget, cuts...)
	c.withhold(ctx, result)
}

// withhold takes out of a fitted result whatever is a secret anywhere in the threads that were read.
func (c call) withhold(ctx context.Context, result schemas.Result) {
	c.secrets.Examine(ctx, render.Quotes(result))
	render.Withhold(result, &c.secrets.Secrets, c.budget)
}

func (s *Service) setting(c call, caller history.Caller) recovery.Setting {
	setting := recovery.Setting{Env: s.Env, Workspace: c.workspace, Caller: caller, Secrets: c.secrets}
	for _, dir := range s.Histories {
		setting.Histories = append(setting.Histories, s.absolute(dir))
	}
	return setting
}

// begin checks the enums in args and resolves the arguments that all tools share.
func begin[A any](s *Service, args A, common schemas.Common, defaultBudget int) (call, error) {
	if err := checkEnums(reflect.ValueOf(args), ""); err != nil {
		return call{}, err
	}
	if common.MaxTokens != 0 && common.MaxTokens < schemas.MinTokens {
		return call{}, fmt.Errorf("max_tokens: must be at least %d, got %d", schemas.MinTokens, common.MaxTokens)
	}
	dir := cmp.Or(s.namedWorkspace(common), s.Env.Dir)
	located, err := host.Locate(s.absolute(dir), s.Env.Home)
	if err != nil {
		return call{}, fmt.Errorf("workspace: %w", err)
	}
	if s.maxDefaultBudget > 0 {
		defaultBudget = min(defaultBudget, s.maxDefaultBudget)
	}
	return call{workspace: located, budget: cmp.Or(common.MaxTokens, defaultBudget) - s.reservedTokens, secrets: &search.Secrets{}}, nil
}

// beginIn is begin for what has no arguments and no budget. dir may be empty.
func (s *Service) beginIn(dir string) (call, error) {
	return begin(s, struct{}{}, schemas.Common{Workspace: dir}, 0)
}

// namedWorkspace returns the folder that the call, the command line or the client's environment names, or "".
func (s *Service) namedWorkspace(common schemas.Common) string {
	flag := s.Workspace
	if flag == "${workspaceFolder}" { // an editor's variable, from a client that does not expand it
		flag = ""
	}
	return cmp.Or(common.Workspace, flag, s.Env.Get("CLAUDE_PROJECT_DIR"))
}

// absolute takes ~ for the home folder, and starts a relative path at the working directory.
func (s *Service) absolute(path string) string {
	if path == "~" {
		return s.Env.Home
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(s.Env.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Env.Dir, path)
}
