package render

import "strings"

// toolTalk pairs what the server's own sentences say of fields and tools with words that need neither.
var toolTalk = strings.NewReplacer(
	"to future.open_questions", "to the open question",
	" (future.stop_rule)", "",
	"in source.workspace", "in the session's own folder",
	"so past.files", "so the list of files",
	"so past.verifications", "so the list of checks",
	" (context.recorded)", "",
	" (plan.problems)", "",
	"; call again", "",
	", call recover_session", ", run mcp-recover recover",
	"; pass session_id", "; pass --session-id",
	"save_stream (or /save-context) makes one; recover_session needs none", "An agent saves one when you ask; mcp-recover recover needs none",
	" read_evidence opens any ref, or a path by heading or lines.", "",
)

// Advice rewords a sentence of the server's own: a warning, a doubt or an action. It is not for recovered text.
func Advice(sentence string) string { return toolTalk.Replace(sentence) }
