// Package tools holds the MCP server and one file per tool. A tool checks its
// arguments, calls the collectors and hands the result to render.
package tools

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/rs/zerolog"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// Service is what the tools run in. It keeps no state between calls: an MCP call has a copy of its own.
type Service struct {
	Env       host.Env
	Workspace string   // used when a call names none
	Histories []string // home folders of other machines or profiles
	Caller    history.Caller
	Log       zerolog.Logger

	maxDefaultBudget int // what the calling client passes on whole, or 0
	reservedTokens   int // kept free for a warning that the handler adds
}

// A Tool is one description for the MCP server and the command line alike.
type Tool[A schemas.Arguments, R schemas.Result] struct {
	name, title, description string

	budget     int  // in tokens, unless the call names one
	writes     bool // it may overwrite or remove files of its own kind
	alwaysLoad bool // clients that defer tools are asked to show this one at once
	run        func(context.Context, *call, A) (R, error)
}

// Call returns the result redacted and within budget, and an error only for a bad argument or a failed write.
func (t Tool[A, R]) Call(ctx context.Context, s *Service, args A) (result R, err error) {
	c, err := s.begin(args, t.budget)
	if err != nil {
		return result, err
	}
	return t.run(ctx, c, args)
}

// A call is one run of a tool.
type call struct {
	recovery.Setting
	service *Service
	budget  int // in tokens
}

// begin checks the enums in args and resolves the arguments that all tools share.
func (s *Service) begin(args schemas.Arguments, defaultBudget int) (*call, error) {
	if err := checkEnums(reflect.ValueOf(args), ""); err != nil {
		return nil, err
	}
	common := args.Shared()
	if common.MaxTokens != 0 && common.MaxTokens < schemas.MinTokens {
		return nil, fmt.Errorf("max_tokens: must be at least %d, got %d", schemas.MinTokens, common.MaxTokens)
	}
	workspace, err := host.Locate(s.Env.Absolute(s.namedWorkspace(common)), s.Env.Home)
	if err != nil {
		return nil, fmt.Errorf("workspace: %w", err)
	}
	setting := recovery.Setting{
		Env:       s.Env,
		Workspace: workspace,
		Histories: render.Each(s.Histories, s.Env.Absolute),
		Caller:    s.Caller,
		Secrets:   &search.Secrets{},
	}
	return &call{setting, s, s.budget(common, defaultBudget)}, nil
}

// Setting is the circumstances of a call that has no arguments.
func (s *Service) Setting() (recovery.Setting, error) {
	c, err := s.begin(schemas.Common{}, 0)
	if err != nil {
		return recovery.Setting{}, err
	}
	return c.Setting, nil
}

func (s *Service) budget(common schemas.Common, byDefault int) int {
	byDefault = min(byDefault, cmp.Or(s.maxDefaultBudget, byDefault))
	return cmp.Or(common.MaxTokens, byDefault) - s.reservedTokens
}

// namedWorkspace returns the folder that the call, the command line or the client's environment names, or "".
func (s *Service) namedWorkspace(common schemas.Common) string {
	flag := s.Workspace
	if flag == "${workspaceFolder}" { // an editor's variable, from a client that does not expand it
		flag = ""
	}
	return cmp.Or(common.Workspace, flag, s.Env.Get("CLAUDE_PROJECT_DIR"))
}

// fit makes a result ready to leave: redacted, and within the budget.
func (c *call) fit(ctx context.Context, result schemas.Result, cuts ...render.Cut) {
	result.Footer().Root = cmp.Or(result.Footer().Root, c.Workspace.Root)
	render.Fit(result, c.budget, cuts...)
	c.withhold(ctx, result, c.budget)
}

// withhold takes out of a fitted result whatever is a secret anywhere in the threads that were read.
func (c *call) withhold(ctx context.Context, result schemas.Result, budget int) {
	c.Secrets.Examine(ctx, render.Quotes(result))
	render.Withhold(result, &c.Secrets.Secrets, budget)
}
