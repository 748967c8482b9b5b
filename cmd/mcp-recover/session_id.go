package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
)

var errUnknownSession = errors.New("no session has the id")

// nameSession takes a command's word, if it has one, for the start of one session's id. In a transcript file, the tool finds it.
func (a *app) nameSession(words []string) error {
	const shown = 5
	if len(words) == 0 {
		return nil
	}
	typed := words[0]
	ids := []string{typed}
	if a.session.Transcript == "" {
		ids = a.idsWithPrefix(a.cmd.Context(), typed)
	}
	switch {
	case len(ids) == 0 || typed == "":
		return fmt.Errorf("%w %.60q; `mcp-recover sessions --all` lists them", errUnknownSession, typed)
	case len(ids) == 1 || ids[0] == typed: // an id sorts before those that it begins
		a.session.SessionID = ids[0]
		return nil
	}
	short := render.Each(ids[:min(len(ids), shown)], terminal.Commands{KnownIDs: func(string) []string { return ids }}.ShortID)
	return fmt.Errorf("%d sessions fit %q; type more of the id: %s", len(ids), typed, strings.Join(short, ", ")+render.If(len(ids) > shown, ", …"))
}

// nameOrLatest is nameSession, which without a word names the latest session that fits the flags.
func (a *app) nameOrLatest(words []string) error {
	if len(words) > 0 || a.session.Transcript != "" {
		return a.nameSession(words)
	}
	latest, err := a.latestSessions(1)
	if err == nil {
		a.session.SessionID = latest.Sessions[0].SessionID
	}
	return err
}

func (a *app) idsWithPrefix(ctx context.Context, prefix string) []string {
	ids := render.Each(a.FindSessions(ctx, prefix), func(session history.Session) string { return session.ID })
	slices.Sort(ids)
	return slices.Compact(ids)
}

// knownIDs returns a search for the ids that a short one could be mistaken for. It looks for
// the first prefix alone, which skips most files, and lists all ids once if it is given another.
func (a *app) knownIDs() func(prefix string) []string {
	ctx := context.WithoutCancel(a.cmd.Context()) // the line that follows a Ctrl-C names a session too
	var first atomic.Pointer[string]
	ofFirst := sync.OnceValue(func() []string { return a.idsWithPrefix(ctx, *first.Load()) })
	all := sync.OnceValue(func() []string { return a.idsWithPrefix(ctx, "") })
	return func(prefix string) []string {
		if first.CompareAndSwap(nil, &prefix) || *first.Load() == prefix {
			return ofFirst()
		}
		return all()
	}
}
