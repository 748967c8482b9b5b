package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// unknownSessionError says that no session's id begins as a person typed it.
type unknownSessionError struct{ typed string }

func (e unknownSessionError) Error() string {
	return fmt.Sprintf("no session has the id %.60q; `mcp-recover sessions --all` lists them", e.typed)
}

// wholeID returns the id of the one session that begins as a person typed it.
func wholeID(ctx context.Context, service *tools.Service, typed string) (string, error) {
	const shown = 5
	if typed == "" {
		return "", unknownSessionError{typed}
	}
	ids := idsWithPrefix(ctx, service, typed)
	switch {
	case slices.Contains(ids, typed):
		return typed, nil
	case len(ids) == 0:
		return "", unknownSessionError{typed}
	case len(ids) == 1:
		return ids[0], nil
	}
	short := render.Each(ids[:min(len(ids), shown)], terminal.Commands{KnownIDs: func(string) []string { return ids }}.ShortID)
	return "", fmt.Errorf("%d sessions fit %q; type more of the id: %s", len(ids), typed, strings.Join(short, ", ")+render.If(len(ids) > shown, ", …"))
}

// nameSession makes args name the session that a person typed. In a transcript file, the tool finds it.
func nameSession(ctx context.Context, service *tools.Service, args *schemas.RecoverArgs, typed string) (err error) {
	args.SessionID = typed
	if args.Transcript == "" {
		args.SessionID, err = wholeID(ctx, service, typed)
	}
	return err
}

// nameOrLatest is nameSession for a command's words. With none, it names the latest session that fits args.
func nameOrLatest(ctx context.Context, service *tools.Service, args *schemas.RecoverArgs, words []string) error {
	switch {
	case len(words) > 0:
		return nameSession(ctx, service, args, words[0])
	case args.Transcript != "":
		return nil
	}
	latest, err := latestSessions(ctx, service, *args, 1)
	if err == nil {
		args.SessionID = latest.Sessions[0].SessionID
	}
	return err
}

func idsWithPrefix(ctx context.Context, service *tools.Service, prefix string) []string {
	ids := render.Each(service.FindSessions(ctx, prefix), func(session history.Session) string { return session.ID })
	slices.Sort(ids)
	return slices.Compact(ids)
}

// knownIDs returns a search for the ids that a short one could be mistaken for. It looks for
// the first prefix alone, which skips most files, and lists all ids once if it is given another.
func knownIDs(ctx context.Context, service *tools.Service) func(prefix string) []string {
	ctx = context.WithoutCancel(ctx) // the line that follows a Ctrl-C names a session too
	var first atomic.Pointer[string]
	ofFirst := sync.OnceValue(func() []string { return idsWithPrefix(ctx, service, *first.Load()) })
	all := sync.OnceValue(func() []string { return idsWithPrefix(ctx, service, "") })
	return func(prefix string) []string {
		if first.CompareAndSwap(nil, &prefix) || *first.Load() == prefix {
			return ofFirst()
		}
		return all()
	}
}
