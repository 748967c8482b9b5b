package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/schemas"
)

// Stream lays a result out as the load-context skill's report does.
func Stream(r *schemas.LoadedStream) *Page {
	var p Page
	if r.Stream != nil {
		p.stream(r)
		p.endBody()
		p.heading("🎯 Next Step")
	}
	if r.Question == nil {
		p.line(r.NextStep)
	}
	p.question(r.Question)
	p.notes(r.Notes)
	return &p
}

func (p *Page) stream(r *schemas.LoadedStream) {
	p.streamHeader(r.Stream)
	p.section("📂 Available Streams", Each(r.Available, StreamLabel))
	p.section("🎯 Project Context", slices.Concat(r.Project, r.Refs))
	p.section("🎯 Active Work", r.ActiveWork)
	p.section("📋 Task Snapshot", r.TaskSnapshot)
	p.nextTasks(r.NextTasks)
	p.section("💬 Session Context", orNone(r.SessionContext))
	p.section("📌 Standing", r.Standing)
	p.section("💡 Learnings", r.Learnings)
	p.section("🚫 Dead Ends", r.DeadEnds)
	if len(r.HotFiles) == 0 {
		p.section("📁 Hot Files", orNone(nil))
	}
	p.namedFiles("📁 Hot Files", r.HotFiles)
	p.namedFiles("🧠 Thinking Artifacts", r.ThinkingArtifacts)
	p.namedFiles("📄 Resources", r.Resources)
	p.gap()
	p.row("⛔ Ignore", strings.Join(r.Ignore, "; "))
	p.row("🧪 Tests", r.TestScript)
}

// StreamLabel describes a stream in one line, marked if it is archived.
func StreamLabel(entry schemas.StreamEntry) string {
	day, _, _ := strings.Cut(entry.Saved, "T")
	return Join(": ", Remark(entry.Name, Join(", ", entry.Status, day, If(entry.Archived, "📦 from done/"))), entry.Focus)
}

func (p *Page) streamHeader(stream *schemas.Stream) {
	p.title("🔄 Session Resume: " + stream.Name + If(stream.Archived, " 📦 (from done/)"))
	p.row("Stream", Remark(stream.Name, stream.Path))
	p.row("Saved", Remark(cmp.Or(stream.Saved, "unknown"), If(stream.CommitsSince > 0, fmt.Sprintf("commits since: %d", stream.CommitsSince))))
	p.row("Status", cmp.Or(stream.Status, "unknown"))
	p.row("Branch", stream.Branch)
	p.row("Focus", cmp.Or(stream.Focus, "none saved"))
	p.row("Goal", cmp.Or(stream.Goal, "none saved"))
	p.row("Continues", stream.Predecessor)
}

func (p *Page) nextTasks(tasks []string) {
	const shown = 3
	p.heading("✅ NextTasks (a snapshot to confirm)")
	p.numbered(orNone(tasks[:min(len(tasks), shown)]))
	if len(tasks) > shown {
		p.gap()
		p.line(fmt.Sprintf("%d more with --json.", len(tasks)-shown))
	}
}

func (p *Page) namedFiles(title string, files []schemas.NamedFile) {
	if len(files) > 0 {
		p.heading(title)
	}
	for _, file := range files {
		path := Remark(file.Path, If(file.Outside, "outside the workspace, not read"), If(file.Exists != nil && !*file.Exists, "gone"), If(file.Changed, "changed since the save"))
		p.add(Bullet, "", Join(": ", path, file.Note))
		p.quote(file.Excerpt)
	}
}

func orNone(items []string) []string {
	if len(items) == 0 {
		return []string{"none saved"}
	}
	return items
}
