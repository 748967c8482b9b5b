package render

import (
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

var (
	// localPath lists the top folders of real systems, so that a route such as /api/users stays.
	localPath = text.Regexp(`(^|[^\w./-]|file://)(?:/(?:home|Users|root|tmp|var|private|mnt|media|Volumes|opt|usr|etc|srv|nix|data|app|builds?|projects|code|src|bin|work|workspaces?)/|~/|[A-Za-z]:[\\/]|\\\\)[^\s"'` + "`" + `),;]*`)
	sessionID = text.Regexp(`\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|ses_\w{12,})\b`)
)

// Note returns a fitted recovery as a note that may leave this machine: without
// absolute paths, session ids or liveness. It rewrites the strings of r.
func Note(r *schemas.Recovery, home string) string {
	r = Complete(r)
	source := *r.Source
	private := []string{source.SessionID, "<id>"}
	for _, link := range source.Continues {
		private = append(private, link.SessionID, "<id>")
	}
	for _, folder := range []string{source.Workspace, source.SessionCwd} {
		if len(folder) > 1 && folder != home {
			private = append(private, folder+"/", "", folder+`\`, "", folder, ".")
		}
	}
	if len(home) > 1 {
		private = append(private, home, "~")
	}
	r.Past.UserDirections = notIn(r.Conversation, r.Past.UserDirections)
	for i := range r.Conversation {
		r.Conversation[i].Ref = "" // refs lead nowhere on another machine
	}
	replacer := strings.NewReplacer(private...)
	rewrite(r, func(text string) string {
		return sessionID().ReplaceAllString(localPath().ReplaceAllString(replacer.Replace(text), "${1}<path>"), "<id>")
	})
	var p Page
	p.title("Recovery note")
	p.line("Written " + r.SnapshotAt + " from a " + string(source.Client) + " session last active " + source.LastActivityAt + ". " + r.Notice)
	p.conflicts(r)
	p.future(r.Future)
	p.goal(r.Past)
	p.said(r)
	p.done(r, storedFile)
	p.stopped(r)
	p.heading("Caution")
	p.cautions(r)
	return p.String()
}

// storedFile is the form that package notes reads back, as it does the labels of this page.
func storedFile(file schemas.File) string {
	return file.Path + ": " + If(file.Deleted, "deleted, ") + Name(file.State) + If(file.Where != "", "; the edits are in "+file.Where)
}
