package main

import (
	"context"
	"errors"
	"slices"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// offeredSessions is how many of the latest the picker has.
const offeredSessions = 20

// latestSessions returns the project's latest threads that fit the flags. It is an error if there are none.
func latestSessions(ctx context.Context, service *tools.Service, args schemas.RecoverArgs, limit int) (*schemas.Sessions, error) {
	filter := schemas.ListSessionsArgs{Client: args.Client, Query: args.Query, Since: args.Since, Limit: limit}
	listed, err := listSessions(ctx, service, filter)
	if err == nil && len(listed.Sessions) == 0 {
		err = errors.New("no " + searchFailure(filter))
	}
	return listed, err
}

// pickSession has the user choose among a recovery's rivals, or among the latest sessions if there are none.
func (t *takeover) pickSession(ctx context.Context, rivals []schemas.Candidate) error {
	listed, err := latestSessions(ctx, t.service, t.args, offeredSessions)
	switch {
	case listed == nil, err != nil && len(rivals) == 0:
		return err
	case len(rivals) > 0:
		listed.Sessions = render.Each(rivals, func(rival schemas.Candidate) schemas.SessionRow { return rowOf(rival, listed.Sessions) })
	}
	ids := render.Each(listed.Sessions, func(row schemas.SessionRow) string { return row.SessionID })
	t.view.Commands.KnownIDs = similarIDs(ctx, t.service, ids...)

	// A preview may still be in the making when the choice is made.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	view := t.view
	args := t.args
	preview := func(index int) string {
		one := args
		one.SessionID = ids[index]
		r, err := t.service.RecoverForHandover(ctx, one, "")
		if err != nil {
			return ""
		}
		return view.Preview(r)
	}
	columns, rows := view.SessionTable(listed)
	// The preview has the id, whose room goes to the title.
	rows = render.Each(rows, func(row []terminal.Text) []terminal.Text { return row[1:] })
	index, err := t.picker.PickWithPreview(ctx, "Which session?", columns[1:], rows, preview)
	if err == nil {
		t.args.SessionID = ids[index]
	}
	return err
}

// rowOf finds a rival in a listing, which knows more of it. A rival may be too old to be listed, or from a file.
func rowOf(rival schemas.Candidate, listed []schemas.SessionRow) schemas.SessionRow {
	if at := slices.IndexFunc(listed, func(row schemas.SessionRow) bool { return row.SessionID == rival.SessionID }); at >= 0 {
		return listed[at]
	}
	return schemas.SessionRow{SessionID: rival.SessionID, Client: rival.Client, LastActivityAt: rival.LastActivityAt, Goal: rival.Goal}
}
