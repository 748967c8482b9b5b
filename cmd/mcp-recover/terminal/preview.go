package terminal

import (
	"strings"

	"mcp-recover/render"
	"mcp-recover/schemas"
)

// Preview returns the few lines that a picker shows of the session under its cursor.
func (v View) Preview(recovery *schemas.Recovery) string {
	r := render.Complete(recovery)
	v.Width--
	page := v.NewPage()
	goal(page, r.Past, 2)
	page.Row("Session", brief(v.Commands.ShortID(r.Source.SessionID)+" in "+v.folder(r.Source.Workspace), 1))
	page.Row("Files", brief(strings.Join(render.Each(r.Past.Files, func(file schemas.File) string { return file.Path }), ", "), 1))
	for _, check := range render.Last(r.Past.Verifications, 1) {
		line := checkText(check)
		line.MaxLines = 1
		page.Row("Check", line)
	}
	if words := r.Present.LastWords; words != nil {
		page.Row("It said", brief(words.Text, 2))
	}
	if step := r.Future.FirstUnperformed; step != nil {
		page.Row("Next", brief(step.Text, 1))
	}
	return page.String()
}
