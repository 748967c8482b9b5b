package droid

import (
	"context"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: filepath.Join(s.root, "sessions"), Installed: kit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	files := kit.InspectAll(ctx, s.sessionFiles(ctx, &listing), func(path string) inspected {
		return inspect(ctx, path, scope)
	})
	children := map[string][]header{}
	for _, file := range files {
		kit.AddFindings(&listing, file.Finding)
		if caller := file.header.caller; caller != "" {
			children[caller] = append(children[caller], file.header)
		}
	}
	listing.Sessions = kit.NewestCopies(listing.Sessions)
	for i := range listing.Sessions {
		session := &listing.Sessions[i]
		session.Parts = descendants(session.ID, children)
		for _, child := range session.Parts {
			session.Modified = kit.Later(session.Modified, kit.LastTime(child))
		}
	}
	return listing
}

// Side questions are forks that a user asks in passing. Listed, they would stand in for the thread that they were forked from.
const (
	sideQuestionFolder = "btw"
	sideQuestionTag    = "btw-fork"
)

func (s source) sessionFiles(ctx context.Context, listing *history.Listing) []string {
	walker := kit.Walker{Root: s.root, Listing: listing}
	files, projects := walker.List(ctx, filepath.Join(s.root, "sessions"))
	for _, project := range projects {
		if filepath.Base(project) != sideQuestionFolder {
			logs, _ := walker.List(ctx, project)
			files = append(files, logs...)
		}
	}
	return files
}

// inspected is a file with its header, which for a subagent is all that is read.
type inspected struct {
	kit.Finding
	header header
}

func inspect(ctx context.Context, path string, scope history.Scope) inspected {
	header, problems := readHeader(ctx, path)
	file := inspected{header: header}
	if header.id == "" && scope.AdmitsID(filepath.Base(path)) {
		file.Problems = problems
	}
	if header.id == "" || header.caller != "" || !scope.AdmitsID(header.id) {
		return file
	}
	dir, admitted := kit.DirInScope(scope, header.dir, header.movedTo)
	if !admitted {
		return file
	}
	if settings := readSettings(path); !slices.Contains(settings.tags, sideQuestionTag) {
		file.Session = newSession(header, dir, settings)
	}
	return file
}

// unattendedTags mark a session that "droid exec", a schedule or another agent started.
var unattendedTags = []string{"exec", "automation", "mission-worker", "subagent"}

func newSession(header header, dir string, settings settings) history.Session {
	return history.Session{
		Client:     client,
		ID:         header.id,
		Path:       header.path,
		Dir:        dir,
		Modified:   kit.LastTime(header.path),
		Resume:     "droid --resume " + header.id,
		Unattended: slices.ContainsFunc(settings.tags, func(tag string) bool { return slices.Contains(unattendedTags, tag) }),
	}
}

// descendants returns the files of a session's subagents, and of theirs.
// It takes them out of children, so that a circle of damaged headers ends.
func descendants(id string, children map[string][]header) []string {
	var files []string
	own := children[id]
	delete(children, id)
	for _, child := range own {
		files = append(files, child.path)
		files = append(files, descendants(child.id, children)...)
	}
	return files
}
