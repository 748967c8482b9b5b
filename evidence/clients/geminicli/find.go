package geminicli

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

type project struct{ folder, dir string }

// chat is one file of a thread.
type chat struct {
	id, path, dir string
	size          int64
	modified      time.Time
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: filepath.Join(s.roots[0], "tmp")}
	inScope := s.projectsIn(scope, &listing)
	var chats []chat
	for _, project := range inScope {
		chats = append(chats, project.chats(ctx, scope, &listing)...)
	}
	listing.Sessions = mergeByID(chats)
	if len(chats) == 0 && ctx.Err() == nil {
		for _, project := range inScope {
			listing.Sessions = append(listing.Sessions, project.expired(ctx, scope)...)
		}
	}
	return listing
}

func (s source) projectsIn(scope history.Scope, listing *history.Listing) []project {
	var found []project
	for _, root := range s.roots {
		if !kit.Installed(root) {
			continue
		}
		listing.Installed = true
		known := s.projects(root, scope.Roots)
		for _, entry := range listing.ReadDir(filepath.Join(root, "tmp")) {
			if !entry.IsDir() {
				continue
			}
			folder := filepath.Join(root, "tmp", entry.Name())
			if dir := known.dirOf(folder); scope.AdmitsDir(dir) {
				found = append(found, project{folder, dir})
			}
		}
	}
	return found
}

func (p project) chats(ctx context.Context, scope history.Scope, listing *history.Listing) []chat {
	var found []chat
	folder := filepath.Join(p.folder, "chats")
	entries := listing.ReadDir(folder)
	hasChildren := map[string]bool{}
	for _, entry := range entries {
		if entry.IsDir() {
			hasChildren[entry.Name()] = true
		}
	}
	for _, entry := range entries {
		isFile := entry.Type()&(fs.ModeDir|fs.ModeSymlink) == 0
		if ctx.Err() != nil || !isFile || !mayHold(entry.Name(), scope.IDPrefix) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		head, err := readHeader(path)
		info, statErr := entry.Info()
		switch failure := cmp.Or(err, statErr); {
		case failure != nil:
			listing.Problems = append(listing.Problems, kit.Problem(path, failure))
		case head.id == "" && info.Size() > 0:
			listing.Problems = append(listing.Problems, path+": no session record at its start")
		case head.id != "" && !head.isChild && scope.AdmitsID(head.id):
			if hasChildren[head.id] {
				head.modified = kit.Dater(lastActivity).WithChildren(head.modified, filepath.Join(folder, head.id))
			}
			found = append(found, chat{id: head.id, path: path, dir: p.dir, size: info.Size(), modified: head.modified})
		}
	}
	return found
}

// mayHold judges from a file's name, which ends in the first eight characters of the id.
func mayHold(name, idPrefix string) bool {
	stem, isChat := strings.CutSuffix(strings.TrimSuffix(name, "l"), ".json")
	return isChat && strings.HasPrefix(stem, "session-") && strings.Contains(stem, "-"+idPrefix[:min(len(idPrefix), 8)])
}

// mergeByID makes one session of files that share an id. The transcript is the
// largest file of the newest layout, so never a stub.
func mergeByID(chats []chat) []history.Session {
	slices.SortFunc(chats, func(a, b chat) int {
		newerLayoutFirst := strings.Compare(filepath.Ext(b.path), filepath.Ext(a.path))
		return cmp.Or(strings.Compare(a.id, b.id), newerLayoutFirst, cmp.Compare(b.size, a.size))
	})
	var sessions []history.Session
	for i, file := range chats {
		if i == 0 || file.id != chats[i-1].id {
			sessions = append(sessions, newSession(file.id, file.path, file.dir))
		}
		session := &sessions[len(sessions)-1]
		session.Dir = cmp.Or(session.Dir, file.dir)
		session.Modified = kit.Later(session.Modified, file.modified)
		if file.path != session.Path {
			session.Parts = append(session.Parts, file.path)
		}
	}
	return sessions
}
