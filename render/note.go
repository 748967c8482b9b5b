package render

import (
	"strings"

	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/recovery"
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

// NoteObstacle returns nil if the note may be written.
func NoteObstacle(found *recovery.Report, destination notes.Destination, args schemas.SaveNoteArgs) *schemas.SavedNote {
	if found.Findings == nil || found.Thread == nil {
		return &schemas.SavedNote{Status: schemas.StatusEmpty, Reason: "session_id names no single session other than your own; for your own work use save_stream"}
	}
	refuse := func(reason string) *schemas.SavedNote {
		return &schemas.SavedNote{Status: schemas.StatusEmpty, Reason: reason, Liveness: Liveness(found.Liveness)}
	}
	retry := &schemas.Retry{Workspace: args.Workspace, SessionID: args.SessionID, Path: args.Path, AllowTracked: args.AllowTracked, SourceAbandoned: args.SourceAbandoned}
	ask := func(reason, question string) *schemas.SavedNote {
		return &schemas.SavedNote{Status: schemas.StatusNeedsInput, Reason: reason, Question: &schemas.Question{
			Text: question, Options: []schemas.Option{{Label: "Yes, save it", Arguments: retry}, {Label: "No, do not save it"}},
		}}
	}
	switch {
	case found.Thread.Checkout == nil || found.Thread.Checkout.Root != found.Root:
		return refuse("the session worked in another folder; call with that folder as workspace")
	case found.Liveness.Conversation.Status == schemas.LiveActive:
		return refuse("the source conversation is still active")
	case found.Liveness.Workspace.Status != schemas.LiveInactive:
		return refuse("something may be changing the workspace")
	case found.Liveness.Conversation.Status == schemas.LiveUnknown && !args.SourceAbandoned:
		retry.SourceAbandoned = true
		return ask("the source conversation may still be open", "Have you given up the old conversation?")
	case destination.SeenByGit && !args.AllowTracked:
		retry.AllowTracked = true
		return ask("git does not ignore that path", "The note could be committed and shared from there. Save it there all the same?")
	}
	return nil
}
