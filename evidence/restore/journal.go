package restore

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
)

const (
	// maxShownLine is where clients cut a line that they show to the model.
	maxShownLine = 2000
	// maxSightings is how many sightings of a file are kept between two edits.
	maxSightings = 32
)

// A Journal collects what a thread did to files. Of each file it keeps the
// first state, and the steps since the latest whole copy.
type Journal struct {
	files   map[string]*record // by clean, recorded path
	sweeps  []step             // the steps that may reach many files
	open    map[*timeline.Call]request
	sources map[string]bool // the files that were moved or copied, whose past is needed again
	made    map[string]bool // the last names of the folders that mkdir was given
	backups map[backup]bool
	staged  bool // the index may differ from HEAD
}

// record is the past of one file.
type record struct {
	steps   []step
	earlier []fingerprint // of the states whose steps were dropped
	// droppedUntil is the moment of the whole copy that made those steps needless.
	droppedUntil timeline.Moment
}

// request is what a call asked for, until its result comes.
type request struct {
	edits   []shell.Edit
	command string
}

func requestOf(call *timeline.Call, event *history.Event) request {
	if call.Line != nil {
		return request{call.Line.Edits, event.Text}
	}
	var asked request
	for _, edit := range event.Edits {
		asked.edits = append(asked.edits, shell.Edit{Edit: edit})
	}
	return asked
}

// backup tells one side copy from another, since clients list the same ones again and again.
type backup struct {
	path, file string
	taken      int64
}

// NewJournal returns an empty journal.
func NewJournal() *Journal {
	return &Journal{files: map[string]*record{}, open: map[*timeline.Call]request{}, sources: map[string]bool{}, made: map[string]bool{}, backups: map[backup]bool{}}
}

// Add is the journal's timeline.Observer.
func (j *Journal) Add(call *timeline.Call, event *history.Event, at timeline.Moment) {
	switch event.Kind {
	case history.Call:
		if len(event.Edits) > 0 || touchesFiles(call) {
			j.open[call] = requestOf(call, event)
		}
	case history.Result:
		asked := j.open[call]
		delete(j.open, call)
		if event.Status != history.Refused {
			j.addResult(call, asked, event, at)
		}
	case history.Snapshot:
		for _, kept := range event.Copies() {
			j.addCopy(call.Dir, kept, at, false)
		}
	case history.Rewind:
		j.sweeps = append(j.sweeps, step{act: rewind, at: at})
	default:
	}
}

func (j *Journal) addResult(call *timeline.Call, asked request, result *history.Event, at timeline.Moment) {
	var copies []history.Copy
	if result.Copies != nil {
		copies = result.Copies()
	}
	isEdit := call.Tool == history.Editor || len(result.Edits) > 0
	if call.Tool == history.Editor && result.Status != history.Succeeded && len(result.Edits) == 0 {
		copies = nil
	}
	for _, kept := range copies {
		if kept.Before {
			j.addCopy(call.Dir, kept, at, isEdit)
		}
	}
	j.addCall(call, asked, result.Edits, at)
	for _, kept := range copies {
		switch {
		case kept.Changed:
			j.addUnnamedEdit(call, files.JoinPath(call.Dir, kept.Path), at)
		case !kept.Before:
			j.addCopy(call.Dir, kept, at, isEdit)
		}
	}
}

// addUnnamedEdit credits a program with a file that changed while it ran, unless its line explains that or moves the tree.
func (j *Journal) addUnnamedEdit(call *timeline.Call, file string, at timeline.Moment) {
	line := call.Line
	if line == nil || len(line.Edits)+len(line.Git) > 0 || !line.MayWrite() {
		return
	}
	if !j.files[file].hasWorkAt(at) {
		j.addEdit(call, history.Edit{Path: file}, Reason{}, at)
	}
}

// addCall prefers what the client saw happen to what the call asked for, unless that is less exact.
func (j *Journal) addCall(call *timeline.Call, asked request, seen []history.Edit, at timeline.Moment) {
	isSeenExactly, isAsked := map[string]bool{}, map[string]bool{}
	for _, edit := range seen {
		file := files.JoinPath(call.Dir, edit.Path)
		isSeenExactly[file] = isSeenExactly[file] || isExact(edit)
	}
	var doubt Reason
	if call.Line == nil && call.Status == history.CutOff {
		doubt = Reason{Unfinished, call.Name}
	}
	for _, found := range asked.edits {
		found.Edit = located(files.JoinPath(call.Dir, found.Dir), found.Edit)
		isExactly, isSeen := isSeenExactly[found.Path]
		isAsked[found.Path] = !isExactly
		switch {
		case isExactly:
		case call.Line != nil:
			j.addShellEdit(call, found, at)
		case isSeen, call.Status == history.Succeeded, call.Status == history.CutOff:
			j.addEdit(call, found.Edit, doubt, at)
		}
	}
	for _, edit := range seen {
		if edit = located(call.Dir, edit); !isAsked[edit.Path] {
			j.addEdit(call, edit, doubt, at)
		}
	}
	if touchesFiles(call) {
		j.addCommand(call, asked.command, seen, at)
	}
}

// located makes the paths of an edit clean and absolute.
func located(dir string, edit history.Edit) history.Edit {
	for _, file := range []*string{&edit.Path, &edit.From} {
		if *file != "" {
			*file = files.JoinPath(dir, *file)
		}
	}
	return edit
}

func isExact(edit history.Edit) bool { return edit.Form != history.Sketch || edit.Op == history.Delete }

func (j *Journal) recordOf(file string) *record {
	if j.files[file] == nil {
		j.files[strings.Clone(file)] = &record{}
	}
	return j.files[file]
}

func (j *Journal) addStep(file string, next step) {
	if next.edit.From != "" {
		j.sources[next.edit.From] = true
	}
	known := j.recordOf(file)
	known.steps = append(known.steps, next)
}

func (j *Journal) addEdit(call *timeline.Call, edit history.Edit, doubt Reason, at timeline.Moment) {
	if edit.Path == "" {
		return
	}
	if edit.Hunks != "" || !isExact(edit) {
		edit.Old, edit.New = "", ""
	}
	if !isExact(edit) {
		doubt = Reason{NotRecorded, nameOf(call)}
	}
	j.addStep(edit.Path, step{act: change, at: at, began: call.At.Time, edit: edit, doubt: doubt})
	if !j.sources[edit.Path] {
		j.files[edit.Path].dropNeedless()
	}
}

// addCopy decodes a copy only if its file is edited: most are of files that were just read.
func (j *Journal) addCopy(dir string, kept history.Copy, at timeline.Moment, ofEdit bool) {
	kept.Path = files.JoinPath(dir, kept.Path)
	seen := step{act: sight, at: at, kept: kept, ofEdit: ofEdit}
	switch name := (backup{kept.Path, kept.File, kept.At.UnixNano()}); {
	case kept.Tree != "":
		j.sweeps = append(j.sweeps, seen)
		return
	case j.files[kept.Path] == nil && !kept.Before, j.backups[name]:
		return
	case !kept.At.IsZero():
		j.backups[name] = true
		seen.at.Time = kept.At
	}
	if kept.Text != nil {
		seen.text = kept.Text()
		seen.kept.Text = nil
	}
	if kept.Shown && !isUncut(seen.text, kept.Lines) {
		return
	}
	file := j.recordOf(kept.Path)
	if full := len(file.steps) - maxSightings; full >= 0 && !slices.ContainsFunc(file.steps[full:], step.isWork) {
		file.steps = slices.Delete(file.steps, full+maxSightings/2, full+maxSightings/2+1)
	}
	file.steps = append(file.steps, seen)
}

// isUncut reports whether a text that was shown to the model is all that it was meant to be.
func isUncut(text string, lines int) bool {
	for line := range strings.Lines(text) {
		if len(line) >= maxShownLine {
			return false
		}
	}
	breaks := strings.Count(text, "\n")
	return lines == breaks || lines == breaks+1
}

// dropNeedless is called after an edit. If the file was known whole since the edit before, it
// forgets what came earlier, but for the first state and the last whole write, which sets the line ends.
func (r *record) dropNeedless() {
	anchor := len(r.steps) - 1
	edit := r.steps[anchor]
	for !r.steps[anchor].isWhole() {
		anchor--
		if anchor < 0 || r.steps[anchor].isWork() && !r.steps[anchor].isWhole() {
			return
		}
	}
	whole := r.steps[anchor]
	first := slices.IndexFunc(r.steps, step.isWork)
	if first >= anchor || whole.compare(edit) > 0 {
		return
	}
	kept := r.steps[:first]
	isWritten := whole.act == change
	for i, old := range r.steps[first:anchor] {
		switch {
		case old.compare(whole) > 0: // a subagent's steps may come late
		case old.act == change && old.isWhole() && !isWritten:
		case i == 0:
			r.forget(old)
			old.edit = history.Edit{Path: old.edit.Path} // its time is still needed
			old.doubt = Reason{Kind: NotRecorded}
		default:
			r.forget(old)
			continue
		}
		kept = append(kept, old)
	}
	size := len(r.steps)
	r.steps = append(kept, r.steps[anchor:]...)
	clear(r.steps[len(r.steps):size])
	r.droppedUntil = whole.at
}

func (r *record) forget(old step) {
	if old.isWhole() && !old.kept.Missing {
		r.earlier = append(r.earlier, existing(old.text+old.edit.New).fingerprint())
	}
}

// finish takes the commands that never ended for uncertain.
func (j *Journal) finish() {
	for call, asked := range j.open {
		if call.Line != nil {
			j.addCall(call, asked, nil, call.At)
		}
	}
	clear(j.open)
}

// has may be asked of a file that has no record.
func (r *record) has(matches func(step) bool) bool {
	return r != nil && slices.ContainsFunc(r.steps, matches)
}

func (r *record) hasWorkAt(at timeline.Moment) bool {
	return r.has(func(s step) bool { return s.isWork() && s.at == at })
}

func (r *record) hasRemoval() bool {
	return r.has(func(s step) bool { return s.edit.Op == history.Delete })
}

// isNeverEdited is true of a folder's name.
func (r *record) isNeverEdited() bool {
	return !r.has(func(s step) bool { return s.isWork() && !s.isRelocation() })
}
