package terminal

import (
	"cmp"
	"path/filepath"
	"slices"

	"mcp-recover/render"
	"mcp-recover/schemas"
)

// nameWidth is the most that a branch or a project may take from the goal.
const nameWidth = 16

var endings = map[schemas.Cause]Text{
	schemas.CauseNone:            {Words: "finished", Style: Faint},
	schemas.CauseUsageLimit:      {Words: "usage limit", Style: Warning},
	schemas.CauseContextOverflow: {Words: "context full", Style: Warning},
	schemas.CauseAPIError:        {Words: "API error", Style: Warning},
	schemas.CauseUserInterrupt:   {Words: "interrupted", Style: Warning},
	schemas.CauseAwaitingUser:    {Words: "asked you", Style: Warning},
	schemas.CauseAbrupt:          {Words: "cut off", Style: Warning},
}

func ending(row schemas.SessionRow) Text {
	switch {
	case row.Conversation == schemas.LiveActive:
		return Text{Words: "working", Style: Good}
	case row.Stopped == schemas.CauseNone && row.Unfinished:
		return Text{Words: "unfinished", Style: Warning}
	}
	return cmp.Or(endings[row.Stopped], Text{Words: "unknown"})
}

// Sessions returns a table of threads. ifEmpty is the line that stands for a table without rows.
func (v View) Sessions(result *schemas.Sessions, ifEmpty string) string {
	page := v.NewPage()
	if len(result.Sessions) == 0 {
		page.Say(Plain, ifEmpty)
		notes(page, result.Notes)
		return page.String()
	}
	columns, rows := v.SessionTable(result)
	page.table(columns, rows, render.Each(result.Sessions, func(row schemas.SessionRow) string { return row.Matched })...)
	page.Gap()
	notes(page, result.Notes)
	if v.IsTerminal {
		first := slices.IndexFunc(result.Sessions, func(row schemas.SessionRow) bool {
			return row.Unfinished && row.Conversation != schemas.LiveActive
		})
		page.Row("Look", command(v.Commands.On(result.Sessions[max(first, 0)].SessionID, "recover")))
		if first >= 0 {
			page.Row("Carry on", command(v.Commands.On(result.Sessions[first].SessionID, "continue")))
		}
	}
	return page.String()
}

// SessionTable lays threads out for a table or a picker. It has a column for the project only if some thread worked elsewhere.
func (v View) SessionTable(result *schemas.Sessions) ([]Column, [][]Text) {
	const projectColumn = 3
	columns := []Column{{Title: "ID"}, {Title: "AGE"}, {Title: "CLIENT"}, {Title: "BRANCH", MaxWidth: nameWidth}, {Title: "ENDED"}, {Title: "TITLE"}}
	hasProjects := slices.ContainsFunc(result.Sessions, func(row schemas.SessionRow) bool { return row.Project != "" })
	if hasProjects {
		columns = slices.Insert(columns, projectColumn, Column{Title: "PROJECT", MaxWidth: nameWidth})
	}
	return columns, render.Each(result.Sessions, func(row schemas.SessionRow) []Text {
		cells := []Text{
			{Words: v.Commands.ShortID(row.SessionID), Style: Accent},
			{Words: v.age(row.LastActivityAt)},
			{Words: v.shortName(row.Client)},
			{Words: cmp.Or(row.Branch, "-")},
			ending(row),
			{Words: cmp.Or(row.Title, row.Goal)},
		}
		if hasProjects {
			cells = slices.Insert(cells, projectColumn, Text{Words: filepath.Base(cmp.Or(row.Project, result.Root))})
		}
		return cells
	})
}

// Candidates returns the threads between which a recovery could not decide for certain.
func Candidates(r *schemas.Recovery) []schemas.SessionRow {
	return render.Each(r.Candidates, func(c schemas.Candidate) schemas.SessionRow {
		return schemas.SessionRow{SessionID: c.SessionID, Client: c.Client, LastActivityAt: c.LastActivityAt, Goal: c.Goal}
	})
}

// Choices returns a table of a recovery's candidates.
func (v View) Choices(r *schemas.Recovery) string {
	page := v.NewPage()
	page.table([]Column{{Title: "ID"}, {Title: "AGE"}, {Title: "CLIENT"}, {Title: "GOAL"}}, render.Each(r.Candidates, func(c schemas.Candidate) []Text {
		return styled(Plain, v.Commands.ShortID(c.SessionID), v.age(c.LastActivityAt), v.shortName(c.Client), c.Goal)
	}))
	return page.String()
}

// Describe words a thread in one line.
func (v View) Describe(row schemas.SessionRow) string {
	return render.Line(render.Join(", ", v.shortName(row.Client), v.When(row.LastActivityAt)) + ": " + cmp.Or(row.Title, row.Goal))
}
