package kit

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// Find implements history.Source.
func (l *Logs) Find(ctx context.Context, scope history.Scope) history.Listing {
	search := &Search{Scope: scope, Dirs: map[string]string{}, ctx: ctx}
	looks := InspectAll(ctx, l.List(search), func(path string) look {
		if !scope.Since.IsZero() && dateOf(path).at.Before(scope.Since) {
			return look{}
		}
		folder, _, _ := CutLast(path, string(filepath.Separator))
		return l.inspect(&File{Path: path, Dir: search.Dirs[folder], Scope: scope, Listed: true, ctx: ctx})
	})
	looks = append(looks, search.added...)
	if l.ResumesAnywhere && len(scope.Roots) > 0 {
		others := l.launchedElsewhere(search, looks)
		looks = append(looks, l.resumedHere(search, others)...)
		search.Others = func(since time.Time, wanted func(dir string) bool) []history.Session {
			return l.among(ctx, others, since, wanted, looks)
		}
	}
	search.Sessions = l.sessionsOf(search, looks)
	search.Installed = search.Installed || len(search.Sessions) > 0
	if ctx.Err() != nil {
		search.Sessions = nil
	} else if len(search.Sessions) == 0 && scope.Since.IsZero() {
		for _, file := range search.PromptLogs {
			search.Sessions = append(search.Sessions, l.Prompts.sessions(ctx, file, l.Name, scope)...)
		}
	}
	slices.SortFunc(search.Sessions, func(a, b history.Session) int { return strings.Compare(a.ID, b.ID) })
	return search.Listing
}

// sessionsOf makes one session of the files that belong together.
func (l *Logs) sessionsOf(search *Search, looks []look) []history.Session {
	headers := make([]Header, 0, len(looks))
	subagents := map[string][]Header{}
	for _, found := range looks {
		search.Problems = append(search.Problems, found.problems...)
		switch {
		case found.Header == nil:
		case found.Parent != "":
			subagents[found.Parent] = append(subagents[found.Parent], *found.Header)
		default:
			headers = append(headers, *found.Header)
		}
	}
	headers = followOn(l.merge(headers))
	for i := range headers {
		headers[i].Subagents = descendants(headers[i].ID, subagents)
	}
	return InspectAll(search.ctx, headers, func(header Header) history.Session {
		return l.withChildren(search.ctx, l.sessionOf(header))
	})
}

// merge makes one session of the files that share an id. The first in order is its transcript, and the others its Parts.
func (l *Logs) merge(headers []Header) (merged []Header) {
	order := l.Order
	if order == nil {
		order = func(a, b Header) int { return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(b.Path, a.Path)) }
	}
	slices.SortStableFunc(headers, order)
	places := make(map[string]int, len(headers))
	merged = headers[:0]
	for _, file := range headers {
		at, isSeen := places[file.ID]
		if !isSeen {
			places[file.ID] = len(merged)
			merged = append(merged, file)
			continue
		}
		session := &merged[at]
		session.Parts = append(session.Parts, file.Path)
		session.Dir = cmp.Or(session.Dir, file.Dir)
		session.Modified = Later(session.Modified, file.Modified)
		session.Next = cmp.Or(file.Next, session.Next)
	}
	return merged
}

// followOn makes a session that was continued in one later in the list a Part of that one.
func followOn(headers []Header) []Header {
	for i, earlier := range headers {
		if earlier.Next == "" {
			continue
		}
		if at := slices.IndexFunc(headers, func(later Header) bool { return later.ID == earlier.Next }); at > i {
			headers[at].Parts = slices.Concat(earlier.Parts, []string{earlier.Path}, headers[at].Parts)
			headers[i].ID = ""
		}
	}
	return slices.DeleteFunc(headers, func(header Header) bool { return header.ID == "" })
}

// look is what one file showed.
type look struct {
	*Header   // of a session in scope or a subagent, or nil
	problems  []history.Problem
	elsewhere dated // set if it was launched out of scope
}

// dated is a file with the time at which it was written.
type dated struct {
	path string
	at   time.Time
	dir  string // the launch folder, if the file has been opened
}

func (l *Logs) inspect(file *File) look {
	edges, err := jsonl.OpenEdges(file.Path, startBytes)
	if err != nil {
		return look{problems: []history.Problem{history.ProblemOf(file.Path, err)}}
	}
	defer edges.Close()
	file.Edges = edges
	header := l.Start(file)
	header.Path = file.Path
	scope := file.Scope
	switch {
	case header.Skipped:
		return look{}
	case !history.ValidID(header.ID):
		return look{problems: file.whyNoHeader()}
	case header.Parent != "" && file.Listed:
		return look{Header: new(header)}
	case !scope.AdmitsID(header.ID):
		return look{}
	case !file.Elsewhere && !header.MayHaveMoved && !header.placeIn(scope):
		return look{elsewhere: dated{file.Path, file.FileTime(), header.Dir}}
	}
	return l.inspectEnd(file, header)
}

// inspectEnd is apart from inspect so that the many headers which are out of scope need no memory.
func (l *Logs) inspectEnd(file *File, header Header) look {
	l.end(file, &header)
	if header.Skipped && file.damaged > 0 {
		return look{problems: file.whyNoHeader()}
	}
	if header.Skipped || !header.placeIn(file.Scope) || file.Elsewhere && !isWithin(file.Scope, header.Dir) {
		return look{problems: file.problems}
	}
	return look{Header: &header}
}

func (l *Logs) end(file *File, header *Header) {
	if l.End != nil {
		l.End(file, header)
	}
	if header.Modified.IsZero() {
		header.Modified = file.Latest(1, func(record jsonl.Value) time.Time { return record.Get("timestamp").Time() })
	}
}

func (f *File) whyNoHeader() []history.Problem {
	isBeingWritten := len(f.Start()) < startBytes && !bytes.Contains(f.Start(), []byte("\n"))
	switch {
	case isBeingWritten, !strings.Contains(f.Path, f.Scope.IDPrefix):
		return nil
	case len(f.problems) > 0:
		return f.problems
	}
	return []history.Problem{{Kind: history.NoHeader, Path: f.Path}}
}

// placeIn chooses the Dir of a session that may have moved: where it is now, unless only its first folder is in scope.
func (h *Header) placeIn(scope history.Scope) bool {
	if h.MovedTo != "" && scope.AdmitsDir(h.MovedTo) {
		h.Dir = h.MovedTo
		return true
	}
	return scope.AdmitsDir(h.Dir)
}

// isWithin is false for a folder above the roots, which a scope admits too.
func isWithin(scope history.Scope, dir string) bool {
	return slices.ContainsFunc(scope.Roots, func(root string) bool {
		_, isUnder := files.Under(root, dir)
		_, leadsUnder := files.Under(root, files.ResolveRecorded(dir))
		return isUnder || leadsUnder
	})
}

func dateOf(path string) dated {
	if info, err := os.Stat(path); err == nil {
		return dated{path: path, at: info.ModTime()}
	}
	return dated{path: path}
}

func latestFirst(list []dated) []dated {
	slices.SortFunc(list, func(a, b dated) int { return b.at.Compare(a.at) })
	return list
}

// descendants returns the files of a session's subagents, and of theirs.
// It takes them out of subagents, so that a circle of damaged headers ends.
func descendants(id string, subagents map[string][]Header) []string {
	var paths []string
	own := subagents[id]
	delete(subagents, id)
	for _, child := range own {
		paths = append(paths, child.Path)
		paths = append(paths, descendants(child.ID, subagents)...)
	}
	return paths
}

func (l *Logs) sessionOf(header Header) history.Session {
	session := header.Session
	session.Client = l.Name
	session.Title = Title(session.Title)
	if l.Resume != "" && !header.NoResume {
		session.Resume = strings.Fields(l.Resume + session.ID)
	}
	return session
}

// Title makes a session's name fit for one line of a list.
func Title(name string) string { return text.FirstWords(name, 200) }

// withChildren dates a session by its latest subagents too: they can work on after its last record.
func (l *Logs) withChildren(ctx context.Context, session history.Session) history.Session {
	const most = 4
	paths := session.Subagents
	if l.Children != nil {
		paths = append(l.Children(session), paths...)
	}
	for _, child := range latestFirst(InspectAll(ctx, paths, dateOf))[:min(len(paths), most)] {
		if child.at.After(session.Modified) {
			session.Modified = Later(session.Modified, Look(ctx, child.path, l.lastActivity))
		}
	}
	return session
}

func (l *Logs) lastActivity(file *File) time.Time {
	var header Header
	l.end(file, &header)
	return header.Modified
}
