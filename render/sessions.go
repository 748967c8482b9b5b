package render

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"mcp-recover/evidence/recovery"
	"mcp-recover/schemas"
)

// Listed words a listing as the result of list_sessions.
func Listed(listing recovery.Listing) *schemas.Sessions {
	result := &schemas.Sessions{Status: schemas.StatusOK, Sessions: listing.Rows, Notes: notesOf(listing.Coverage)}
	if len(listing.Rows) == 0 {
		result.Status = schemas.StatusEmpty
	}
	result.Warnings = nonEmpty(
		counted(listing.Weaker, "weaker match(es) are left out; raise the limit to see them"),
		counted(listing.Unread, "older session(s) were not read; raise the limit to see them"))
	return result
}

// Diagnosed words what doctor found of the histories.
func Diagnosed(coverage recovery.Coverage, clients []recovery.Health) *schemas.Diagnosis {
	return &schemas.Diagnosis{Notes: notesOf(coverage), Clients: Each(clients, func(health recovery.Health) schemas.ClientHealth {
		health.ClientHealth.Problems = Problems(health.Problems)
		return health.ClientHealth
	})}
}

// Sessions returns the workspace's threads as a table.
func Sessions(result *schemas.Sessions) string {
	var p Page
	if len(result.Sessions) == 0 {
		p.line("No sessions were found for " + result.Root + ". `mcp-recover doctor` shows where it looked.")
	} else {
		rows := []byte("SESSION\tCLIENT\tLAST ACTIVE\tSTOPPED\tCONVERSATION\tFILES\tTITLE | GOAL | MATCH\n")
		for _, s := range result.Sessions {
			rows = fmt.Appendf(rows, "%s\t%s\t%s\t%s\t%s\t%d\t%s\n", Line(s.SessionID), s.Client, s.LastActivityAt, s.Stopped, s.Conversation, s.Files, Line(Join(" | ", s.Title, s.Goal, s.Matched)))
		}
		var aligned strings.Builder
		table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
		_, _ = table.Write(rows) // it writes to memory
		_ = table.Flush()
		p.addLines(Paragraph, aligned.String())
	}
	p.notes(result.Notes)
	return p.String()
}

// Diagnosis lays out doctor's findings.
func Diagnosis(result *schemas.Diagnosis) *Page {
	var p Page
	p.title("mcp-recover doctor")
	p.row("Workspace", result.Root)
	p.row("Git", cmp.Or(result.Git, "not on PATH, so the state of a repository is unknown"))
	var absent []string
	for _, client := range result.Clients {
		if !client.Installed && !client.Present && len(client.Problems) == 0 {
			if !client.Foreign {
				absent = append(absent, string(client.Client))
			}
			continue
		}
		p.heading(string(client.Client) + If(client.Foreign, " (--history)"))
		p.row("Looked in", client.Looked+If(!client.Installed, " (not there)"))
		p.row("Sessions", If(client.Installed, fmt.Sprintf("%d, of which %d in or above this project", client.Sessions, client.Here)))
		p.row("Server", client.Registration)
		p.row("Unrecognised records", strings.Join(client.Unrecognized, ", "))
		p.list("Problems", client.Problems...)
	}
	if len(absent) > 0 {
		p.heading("Not found")
		p.line(strings.Join(absent, ", ") + ". With --json, doctor says where it looked.")
	}
	p.notes(result.Notes)
	p.endBody()
	return &p
}
