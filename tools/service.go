// Package tools holds the MCP server and one file per tool. A tool checks its
// arguments, calls the collectors and hands the result to render.
package tools

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/workspace"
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
}

// call is what every tool works out first.
type call struct {
	workspace workspace.Workspace
	budget    int
}

// begin checks the enums in args and resolves the arguments that all tools share.
func begin[A any](s *Service, args A, common schemas.Common, defaultBudget int) (call, error) {
	if err := checkEnums(reflect.ValueOf(args), ""); err != nil {
		return call{}, err
	}
	if common.MaxTokens != 0 && common.MaxTokens < schemas.MinTokens {
		return call{}, fmt.Errorf("max_tokens: must be at least %d, got %d", schemas.MinTokens, common.MaxTokens)
	}
	dir := cmp.Or(common.Workspace, s.Workspace, s.Env.Get("CLAUDE_PROJECT_DIR"), s.Env.Dir)
	located, err := workspace.Locate(s.absolute(dir), s.Env.Home)
	if err != nil {
		return call{}, fmt.Errorf("workspace: %w", err)
	}
	return call{workspace: located, budget: cmp.Or(common.MaxTokens, defaultBudget)}, nil
}

func (s *Service) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(s.Env.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Env.Dir, path)
}

func checkEnums(value reflect.Value, name string) error {
	switch value.Kind() {
	case reflect.Struct:
		for member, field := range value.Fields() {
			key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			if err := checkEnums(field, key); err != nil {
				return err
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			if err := checkEnums(value.Index(i), name); err != nil {
				return err
			}
		}
	case reflect.String:
		enum, ok := value.Interface().(schemas.Enum)
		if ok && value.Len() > 0 && !slices.Contains(enum.Values(), value.String()) {
			return fmt.Errorf("%s: %.60q is not one of %s", name, value.String(), strings.Join(enum.Values(), ", "))
		}
	default:
	}
	return nil
}

// checkSessionID refuses an id that could name a path.
func checkSessionID(id string) error {
	if id != "" && !history.ValidID(id) {
		return fmt.Errorf("session_id: %.60q may hold only letters, digits, - and _, at most 128", id)
	}
	return nil
}
