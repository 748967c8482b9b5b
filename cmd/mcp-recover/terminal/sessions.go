package terminal

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/search"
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
	page := v.newPage()
	if len(result.Sessions) == 0 {
		page.Say(Plain, ifEmpty)
		notes(page, result.Notes)
		return page.String()
	}
	header, rows := v.sessionTable(result)
	page.table(header, rows, render.Each(result.Sessions, func(row schemas.SessionRow) string { return row.Matched })...)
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

// PickSession returns the id of the thread that a person chooses, who is shown the recovery of the one under the cursor.
func (v View) PickSession(ctx context.Context, listed *schemas.Sessions, recovery func(id string) (*schemas.Recovery, error)) (string, error) {
	_, rows := v.sessionTable(listed)
	index, err := v.run(ctx, &menu{
		question: "Which session?",
		options:  render.Each(rows, func(row []Text) []Text { return row[1:] }), // The preview has the id.
		preview: func(index int) string {
			found, err := recovery(listed.Sessions[index].SessionID)
			if err != nil {
				return ""
			}
			return v.preview(found)
		},
	})
	return listed.Sessions[index].SessionID, err
}

// sessionTable has a column for the project only if some thread worked elsewhere.
func (v View) sessionTable(result *schemas.Sessions) (header []string, rows [][]Text) {
	const projectColumn = 3
	header = []string{"ID", "AGE", "CLIENT", "BRANCH", "ENDED", "TITLE"}
	hasProjects := slices.ContainsFunc(result.Sessions, func(row schemas.SessionRow) bool { return row.Project != "" })
	if hasProjects {
		header = slices.Insert(header, projectColumn, "PROJECT")
	}
	name := func(words string) Text { return Text{Words: truncate(render.Line(words), nameWidth)} }
	return header, render.Each(result.Sessions, func(row schemas.SessionRow) []Text {
		cells := []Text{
			{Words: v.Commands.ShortID(row.SessionID), Style: Accent},
			{Words: v.age(row.LastActivityAt)},
			{Words: ShortName(row.Client)},
			name(cmp.Or(row.Branch, "-")),
			ending(row),
			{Words: cmp.Or(row.Title, row.Goal)},
		}
		if hasProjects {
			cells = slices.Insert(cells, projectColumn, name(filepath.Base(cmp.Or(row.Project, result.Root))))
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
	page := v.newPage()
	page.table([]string{"ID", "AGE", "CLIENT", "GOAL"}, render.Each(r.Candidates, func(c schemas.Candidate) []Text {
		return styled(Plain, v.Commands.ShortID(c.SessionID), v.age(c.LastActivityAt), ShortName(c.Client), c.Goal)
	}))
	return page.String()
}

// Describe words a thread in one line.
func (v View) Describe(row schemas.SessionRow) string {
	return render.Line(render.Join(", ", ShortName(row.Client), v.whenStamped(row.LastActivityAt)) + ": " + cmp.Or(row.Title, row.Goal))
}

// Quota words a client's latest record of its usage, to follow its name. It is "" if that says nothing of now.
func (v View) Quota(q search.Quota) string {
	switch {
	case q.IsOut(v.Now) && q.ResetsAt.IsZero():
		return "hit its limit " + v.when(q.At) + "; no reset is on record"
	case q.IsOut(v.Now):
		return "out of quota until " + v.Clock(q.ResetsAt) + ", " + v.when(q.ResetsAt)
	case !q.IsRefused && q.Percent > 0 && q.ResetsAt.After(v.Now):
		return fmt.Sprintf("%.0f%% used %s", q.Percent, v.when(q.At))
	}
	return ""
}

// Quotas returns a line for each client of which something is known, and a blank one after them.
func (v View) Quotas(quotas []search.Quota) string {
	page := v.newPage()
	for _, quota := range quotas {
		style := Faint
		if quota.IsOut(v.Now) {
			style = Warning
		}
		if words := v.Quota(quota); words != "" {
			page.Say(style, title(quota.Client)+": "+words)
		}
	}
	return page.String() + render.If(len(page.lines) > 0, "\n")
}
