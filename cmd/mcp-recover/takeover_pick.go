package main

import (
	"context"
	"slices"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// offeredSessions is how many of the latest the picker has.
const offeredSessions = 20

// pickSession has the user choose among a recovery's rivals, or among the latest sessions if there are none.
func (t *takeover) pickSession(ctx context.Context, rivals []schemas.SessionRow) error {
	listed, err := latestSessions(ctx, t.service, t.args, offeredSessions)
	switch {
	case listed == nil, err != nil && len(rivals) == 0:
		return err
	case len(rivals) > 0:
		// The listing knows more of a rival, unless that is too old to be listed, or from a file.
		for i, rival := range rivals {
			if at := slices.IndexFunc(listed.Sessions, func(row schemas.SessionRow) bool { return row.SessionID == rival.SessionID }); at >= 0 {
				rivals[i] = listed.Sessions[at]
			}
		}
		listed.Sessions = rivals
	}

	// A preview may still be in the making when the choice is made.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	view := t.view
	args := t.args
	preview := func(index int) string {
		one := args
		one.SessionID = listed.Sessions[index].SessionID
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
		t.args.SessionID = listed.Sessions[index].SessionID
	}
	return err
}
