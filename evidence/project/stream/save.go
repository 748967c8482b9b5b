package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

const (
	maxSaved    = 256 << 10
	maxHotFiles = 10
	editedNote  = "edited"
)

// A save is one call's work: what it puts into which stream, and where each file goes.
type save struct {
	Store
	editor
	args    schemas.SaveStreamArgs // with the stream's status from now on
	at      time.Time
	branch  string   // "" if it is not known
	edited  []string // from the stream's project; they stand in for absent hot files
	stream  File     // has no path if it is new
	amends  bool     // the stream is finished, so its lists only gain
	target  string
	earlier File // a stream of this name that is in the way, under the name that it gets
}

// Save writes a stream, whose text must already be redacted, and brings an
// existing INDEX.md into step. edited, given from the root, stands in for
// absent hot files. After an error no file has changed.
func Save(ctx context.Context, env host.Env, ws host.Workspace, args schemas.SaveStreamArgs, edited []string, remarks *host.Remarks) (*schemas.SavedStream, error) {
	if strings.EqualFold(args.Stream, baseline) {
		return nil, errors.New("stream: baseline is reserved for create-context; choose another name")
	}
	s := save{args: args, branch: currentBranch(context.WithoutCancel(ctx), git.Open(env, ws))}
	unlock, err := files.Lock(ws.Root)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s.at = env.Now()
	s.Store = Open(ws)
	if err := s.chooseStream(); err != nil {
		return nil, err
	}
	if err := s.chooseTarget(); err != nil {
		return nil, err
	}
	for _, path := range edited[max(len(edited)-maxHotFiles, 0):] {
		if rel, err := filepath.Rel(s.stream.project, filepath.Join(ws.Root, path)); err == nil && !filepath.IsAbs(path) && !s.amends {
			s.edited = append(s.edited, filepath.ToSlash(rel))
		}
	}
	result := &schemas.SavedStream{
		Status: schemas.StatusOK, Stream: s.stream.Name, Saved: ws.Rel(s.target), Archived: s.archives(),
		Earlier: s.earlier.Name, Kept: s.untouched(),
	}
	if err := s.write(); err != nil {
		return nil, fmt.Errorf("stream: %s was not saved: %s", ws.Rel(cmp.Or(s.stream.path, s.target)), files.Reason(err))
	}
	*remarks = append(*remarks, s.remarks...)
	result.HotFiles = textsOf(s.entries(hotSection), func(e entry) string {
		path, _ := e.pathAndNote()
		return path
	})
	// The stream is saved by now, so a failure is a warning.
	if index := indexOf(readIndexes(ws.Root, s.stream.project), s.stream.Name).path; index != "" {
		if err := s.updateIndex(index); err != nil {
			remarks.Add(host.Remark{Kind: host.IndexNotUpdated, Path: ws.Rel(index), Err: err})
		} else {
			result.Index = ws.Rel(index)
		}
	}
	return result, nil
}

// currentBranch returns "" if it is not known. A detached HEAD gives the format's word for no value.
func currentBranch(ctx context.Context, checkout *git.Repo) string {
	if checkout != nil {
		if head, _ := checkout.Head(ctx); head != (git.Head{}) {
			return cmp.Or(head.Branch, "none")
		}
	}
	return ""
}

// chooseStream decides whether a save continues the stream of its name. Live
// and parked work goes on. A finished stream takes a new status, or additions
// that leave it done; any other save is a new job, and the finished one is set aside.
func (s *save) chooseStream() (err error) {
	args := s.args
	describesJob := strings.TrimSpace(args.Goal+args.Focus) != "" || len(args.NextTasks) > 0
	s.stream = s.placeForNew(cmp.Or(args.Stream, Default))
	// Each project of a monorepo has a default stream of its own.
	same := keep(s.Candidates(s.stream.Name, true), func(f File) bool { return f.project == s.stream.project || s.stream.Name != Default })
	if len(same) == 0 {
		if !describesJob {
			return errors.New("goal: a new stream needs a goal, a focus or next_tasks")
		}
		s.editor = newEditor(files.NewText(), s.stream.Name)
		return nil
	}
	s.stream = same[0]
	if s.editor, err = s.open(s.stream); err != nil {
		return err
	}
	differs := func(key, given string) bool { return asRead(given) != "" && asRead(given) != s.header[key] }
	isOtherJob := differs("goal", args.Goal) || differs("focus", args.Focus) || len(missingFrom(s.entries(nextSection), args.NextTasks)) > 0
	hasContent := args.Goal+args.Focus != "" || slices.ContainsFunc(listsOf(args), func(list listArgument) bool { return list.items != nil })
	isFinished := s.status() == schemas.StreamDone || s.stream.Archived && s.status() != schemas.StreamParked
	switch {
	case !isFinished:
		// A parked stream that comes back with another goal may be another job, so the archive keeps its copy.
		if s.stream.Archived && s.header["goal"] != "" && differs("goal", args.Goal) {
			s.earlier = s.dated(s.stream, s.document)
		}
	case args.Status == schemas.StreamDone && !isOtherJob:
		s.amends = true
	case args.Status != "" && !hasContent:
	case !describesJob:
		return fmt.Errorf("goal: %s is finished. Give a goal to start a new stream of that name, only a status to reopen it, or status done to add to it", s.stream.Name)
	default:
		s.earlier = s.dated(s.stream, s.document)
		s.stream = File{Name: s.stream.Name, store: s.stream.store, project: s.stream.project}
		s.editor = newEditor(files.NewText(), s.stream.Name)
	}
	return nil
}

// chooseTarget settles the status, and so the place. An archived stream that lies there unseen is set aside.
func (s *save) chooseTarget() error {
	if !s.stream.Archived {
		s.args.Status = cmp.Or(s.args.Status, s.status())
	}
	s.args.Status = cmp.Or(s.args.Status, schemas.StreamBuilding)
	s.target = s.stream.pathFor(s.archives())
	if s.stream.path != "" && s.stream.Archived == s.archives() && !s.stream.hidden {
		s.target = s.stream.path
	}
	at := slices.IndexFunc(s.Files, func(f File) bool { return f.hidden && strings.EqualFold(f.path, s.target) })
	if at < 0 || s.earlier.path != "" || s.target == s.stream.path {
		return nil
	}
	s.earlier = s.Files[at]
	_, err := s.open(s.earlier)
	return err
}

func (s *save) archives() bool { return archives(s.args.Status) && s.stream.Name != Default }

// open returns a file that a save may change or move: a stream, or an empty file.
func (s *save) open(stream File) (editor, error) {
	file, err := files.OpenEditable(s.ws.Root, stream.path)
	if err != nil {
		return editor{}, fmt.Errorf("stream: %s was left alone: %s", s.ws.Rel(stream.path), files.Reason(err))
	}
	e := newEditor(file, stream.Name)
	if e.header["stream"] == "" && e.header["saved"] == "" && !isStreamTitle(e.title) {
		return e, fmt.Errorf("stream: %s is not a saved stream, and was left alone; choose another name", s.ws.Rel(stream.path))
	}
	return e, nil
}

// untouched names what the stream holds and the save is silent about.
func (s *save) untouched() []string {
	given := map[string]bool{"focus": s.args.Focus != "", "goal": s.args.Goal != "", string(hotSection): s.edited != nil}
	for _, list := range keep(listsOf(s.args), func(list listArgument) bool { return list.items != nil }) {
		given[string(list.section)] = true
	}
	names := keep([]string{"predecessor", "focus", "goal"}, func(key string) bool { return s.header[key] != "" })
	for _, e := range keep(s.all, func(e entry) bool { return e.kind != headingLine }) {
		names = append(names, string(e.section))
	}
	return keep(slices.Compact(names), func(name string) bool { return !given[name] })
}

// write makes the change in memory, then moves files, then writes. A failure takes the moves back.
func (s *save) write() (err error) {
	if err := s.edit(); err != nil {
		return err
	}
	if size := len(s.file.Apply()); size > maxSaved {
		return fmt.Errorf("it would be %d KB, over the %d KB limit; a snapshot should be a few thousand tokens", size>>10, maxSaved>>10)
	}
	moves := []struct{ from, to string }{{s.earlier.path, s.earlier.pathFor(true)}, {s.stream.path, s.target}}
	if s.stream.path == s.earlier.path {
		moves = moves[:1]
	}
	for _, move := range moves {
		if move.from == "" || move.from == move.to {
			continue
		}
		if err := files.Move(s.ws.Root, move.from, move.to); err != nil {
			return fmt.Errorf("%s: %s", s.ws.Rel(move.to), files.Reason(err))
		}
		defer func() {
			if err != nil {
				_ = files.Move(s.ws.Root, move.to, move.from) // a file that stays is whole, and is still found
			}
		}()
	}
	return s.file.Save(s.ws.Root, s.target)
}

func (s *save) edit() error {
	s.setField("saved", schemas.Timestamp(s.at))
	if s.header["stream"] == "" {
		s.setField("stream", s.stream.Name)
	}
	if s.status() != s.args.Status {
		s.setField("status", string(s.args.Status))
	}
	s.setField("branch", s.branch)
	s.setField("focus", s.args.Focus)
	s.setField("goal", s.args.Goal)
	for _, argument := range listsOf(s.args) {
		switch old := s.list(argument); {
		case s.amends:
			if added := missingFrom(old.all(), old.items); len(added) > 0 {
				s.writeList(old, append(textsOf(old.bullets, entry.plain), added...))
			}
		case old.items != nil:
			s.setList(old)
		case old.section == hotSection && s.edited != nil:
			s.writeList(old, withEdited(old, s.edited))
		}
	}
	return s.err
}

// withEdited puts the latest edited files in front of the hot files, as far as
// there is room. Only entries that were added in this way ever make room.
func withEdited(old list, edited []string) []string {
	mayGo := func(e entry) bool {
		path, note := e.pathAndNote()
		return note == editedNote && !slices.Contains(edited, path)
	}
	room := maxHotFiles - len(textsOf(slices.DeleteFunc(old.all(), mayGo), entry.plain))
	unlisted := slices.Clone(edited)
	for _, e := range old.all() {
		listed, _ := e.pathAndNote()
		unlisted = slices.DeleteFunc(unlisted, func(path string) bool { return path == listed })
	}
	var items []string
	for _, path := range unlisted[max(len(unlisted)-max(room, 0), 0):] {
		items = append(items, path+": "+editedNote)
	}
	room -= len(items)
	return append(items, textsOf(keep(old.bullets, func(e entry) bool {
		if mayGo(e) {
			room--
		}
		return !mayGo(e) || room >= 0
	}), entry.plain)...)
}
