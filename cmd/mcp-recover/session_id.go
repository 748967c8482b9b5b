package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	short := render.Each(ids[:min(len(ids), shown)], terminal.Commands{KnownIDs: ids}.ShortID)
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

// similarIDs returns the ids, in any project, that the short forms of these could be mistaken for.
// It searches once, for the start that they share, since a search by prefix skips most files.
func similarIDs(ctx context.Context, service *tools.Service, ids ...string) []string {
	if len(ids) == 0 {
		return nil
	}
	shared := ids[0][:min(len(ids[0]), terminal.ShortIDLength)]
	for _, id := range ids {
		for !strings.HasPrefix(id, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return idsWithPrefix(ctx, service, shared)
}

func idsOfChoices(choices []terminal.Choice) []string {
	return render.Each(choices, func(choice terminal.Choice) string { return choice.SessionID })
}

// idsOfRecovery returns the id of every session that a recovery names.
func idsOfRecovery(r *schemas.Recovery) []string {
	ids := idsOfChoices(terminal.Candidates(r))
	for _, other := range r.OtherUnfinished {
		ids = append(ids, other.SessionID)
	}
	if r.Source != nil {
		ids = append(ids, r.Source.SessionID)
		for _, link := range r.Source.Continues {
			ids = append(ids, link.SessionID)
		}
	}
	return ids
}
