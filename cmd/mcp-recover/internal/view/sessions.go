package view

import (
	"cmp"
	"path/filepath"
	"slices"

	"mcp-recover/cmd/mcp-recover/internal/plain"
	"mcp-recover/cmd/mcp-recover/internal/screen"
	"mcp-recover/schemas"
)

// nameWidth is the most that a branch or a project may take from the goal.
const nameWidth = 16

var endings = map[schemas.Cause]screen.Text{
	schemas.CauseNone:            {Words: "finished", Style: screen.Faint},
	schemas.CauseUsageLimit:      {Words: "usage limit", Style: screen.Warning},
	schemas.CauseContextOverflow: {Words: "context full", Style: screen.Warning},
	schemas.CauseAPIError:        {Words: "API error", Style: screen.Warning},
	schemas.CauseUserInterrupt:   {Words: "interrupted", Style: screen.Warning},
	schemas.CauseAwaitingUser:    {Words: "asked you", Style: screen.Warning},
	schemas.CauseAbrupt:          {Words: "cut off", Style: screen.Warning},
}

func ending(row schemas.SessionRow) screen.Text {
	switch {
	case row.Conversation == schemas.LiveActive:
		return screen.Text{Words: "working", Style: screen.Good}
	case row.Stopped == schemas.CauseNone && row.Unfinished:
		return screen.Text{Words: "unfinished", Style: screen.Warning}
	}
	return cmp.Or(endings[row.Stopped], screen.Text{Words: "unknown"})
}

// Sessions returns a table of threads. ifEmpty is the line that stands for a table without rows.
func (v View) Sessions(result *schemas.Sessions, ifEmpty string) string {
	page := v.NewPage()
	if len(result.Sessions) == 0 {
		page.Say(screen.Plain, ifEmpty)
		notes(page, result.Notes)
		return page.String()
	}
	page.Table(v.sessionTable(result))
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

// sessionTable has a column for the project only if some thread worked elsewhere.
func (v View) sessionTable(result *schemas.Sessions) ([]screen.Column, [][]screen.Text) {
	const projectColumn = 3
	columns := []screen.Column{{Title: "ID"}, {Title: "AGE"}, {Title: "CLIENT"}, {Title: "BRANCH", MaxWidth: nameWidth}, {Title: "ENDED"}, {Title: "GOAL"}}
	hasProjects := slices.ContainsFunc(result.Sessions, func(row schemas.SessionRow) bool { return row.Project != "" })
	if hasProjects {
		columns = slices.Insert(columns, projectColumn, screen.Column{Title: "PROJECT", MaxWidth: nameWidth})
	}
	return columns, plain.Each(result.Sessions, func(row schemas.SessionRow) []screen.Text {
		cells := []screen.Text{
			{Words: v.Commands.ShortID(row.SessionID), Style: screen.Accent},
			{Words: v.age(row.LastActivityAt)},
			{Words: v.shortName(row.Client)},
			{Words: cmp.Or(row.Branch, "-")},
			ending(row),
			{Words: row.Goal},
		}
		if hasProjects {
			cells = slices.Insert(cells, projectColumn, screen.Text{Words: filepath.Base(cmp.Or(row.Project, result.Root))})
		}
		return cells
	})
}

// A Choice is a thread that a person may mean.
type Choice struct {
	SessionID      string
	Client         schemas.Client
	LastActivityAt string
	Goal           string
}

// Candidates returns the threads between which a recovery could not decide for certain.
func Candidates(r *schemas.Recovery) []Choice {
	return plain.Each(r.Candidates, func(c schemas.Candidate) Choice { return Choice{c.SessionID, c.Client, c.LastActivityAt, c.Goal} })
}

// Listed returns the threads of a listing.
func Listed(result *schemas.Sessions) []Choice {
	return plain.Each(result.Sessions, func(row schemas.SessionRow) Choice {
		return Choice{row.SessionID, row.Client, row.LastActivityAt, row.Goal}
	})
}

// ChoiceTable lays threads out for a picker or a table.
func (v View) ChoiceTable(choices []Choice) ([]screen.Column, [][]screen.Text) {
	columns := []screen.Column{{Title: "ID"}, {Title: "AGE"}, {Title: "CLIENT"}, {Title: "GOAL"}}
	return columns, plain.Each(choices, func(c Choice) []screen.Text {
		return styled(screen.Plain, v.Commands.ShortID(c.SessionID), v.age(c.LastActivityAt), v.shortName(c.Client), c.Goal)
	})
}

// Choices returns a table of threads to choose from.
func (v View) Choices(choices []Choice) string {
	page := v.NewPage()
	page.Table(v.ChoiceTable(choices))
	return page.String()
}

// Describe words a thread in one line, for shell completion.
func (v View) Describe(c Choice) string {
	return plain.Line(plain.Join(", ", v.shortName(c.Client), v.When(c.LastActivityAt)) + ": " + c.Goal)
}
