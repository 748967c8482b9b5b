package restore

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

func touchesFiles(call *timeline.Call) bool {
	line := call.Line
	return line != nil && (line.MayWrite() || runsLintTask(line) || len(line.Edits)+len(line.Rewrites)+len(line.Git) > 0)
}

// nameOf names a call in a reason.
func nameOf(call *timeline.Call) string {
	if call.Line == nil {
		return call.Name
	}
	return strings.Clone(text.Clip(call.Text, 400))
}

// addCommand records what a command line did beside its edits. seen is what the client saw it change.
func (j *Journal) addCommand(call *timeline.Call, command string, seen []history.Edit, at timeline.Moment) {
	j.addFileCommands(call, at)
	if slices.ContainsFunc(seen, func(edit history.Edit) bool { return edit.Form != history.Sketch }) {
		return // such a client leaves nothing to guess
	}
	for _, done := range call.Line.Git {
		j.addGit(call, done, at)
	}
	j.addRewrites(call, command, at)
}

func (j *Journal) addShellEdit(call *timeline.Call, found shell.Edit, at timeline.Moment) {
	edit := found.Edit
	// When a line fails, its last command is the one in doubt, and so is all that follows a check.
	isSure := !found.Conditional && (call.RanThrough() || call.HasEnded() && !found.Last && !found.AfterCheck)
	var doubt Reason
	switch {
	case !isSure && edit.Op == history.Delete:
		j.sweep(distrust, edit.Path, Reason{Unfinished, nameOf(call)}, at)
		return
	case !isSure:
		doubt = Reason{Unfinished, nameOf(call)}
	case edit.Op == history.Delete:
		if mayBeMadeAgain(call.Line, found) {
			doubt = Reason{Rewritten, nameOf(call)}
		}
		j.sweeps = append(j.sweeps, step{act: change, at: at, began: call.At.Time, reach: edit.Path, edit: history.Edit{Op: history.Delete}, doubt: doubt})
		if strings.ContainsAny(edit.Path, "*?") {
			return
		}
	case edit.From != "" && path.Ext(edit.From) != "" && path.Ext(edit.Path) == "":
		edit.Form = history.Sketch // the target is probably a folder
	}
	j.addEdit(call, edit, doubt, at)
}

var (
	fileCommands = strings.Fields("rm rmdir unlink mv cp mkdir touch chmod cd ls tree find grep rg git")
	lockEndings  = strings.Fields(".lock .lockb -lock.json -lock.yaml go.sum")
)

// mayBeMadeAgain reports whether something may have been removed only to be generated anew: a package manager's
// lock file, or what a program follows on the same line. Checks are taken to fill folders, but to write no single file.
func mayBeMadeAgain(line *shell.Line, removal shell.Edit) bool {
	name := path.Base(removal.Path)
	if !removal.Incidental || slices.ContainsFunc(line.Edits, func(move shell.Edit) bool { return path.Base(move.From) == name }) {
		return false
	}
	programs := slices.DeleteFunc(slices.Clone(line.Programs), func(words []string) bool { return slices.Contains(fileCommands, path.Base(words[0])) })
	isLock := slices.ContainsFunc(lockEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	return isLock || !removal.Last && (len(programs) > len(line.Checks) || len(programs) > 0 && path.Ext(name) == "")
}

func (j *Journal) sweep(what act, reach string, doubt Reason, at timeline.Moment) {
	j.sweeps = append(j.sweeps, step{act: what, at: at, reach: reach, doubt: doubt})
}

// gitActs lists the steps of git that change files. A switch and a rebase are followed as moves of HEAD.
var gitActs = map[shell.GitKind]act{
	shell.MoveHead:    moveHead,
	shell.Stash:       stash,
	shell.Unstash:     unstash,
	shell.Discard:     discard,
	shell.Clean:       clean,
	shell.RestoreFrom: distrust,
	shell.Swap:        distrust,
}

func (j *Journal) addGit(call *timeline.Call, done shell.GitStep, at timeline.Moment) {
	j.staged = done.Kind == shell.Stage || j.staged && (done.Kind != shell.Unstage || !call.RanThrough())
	what, changesFiles := gitActs[done.Kind]
	if !changesFiles {
		return
	}
	// Git goes by the index, and all of a line's edits have one moment.
	isSure := !j.staged && call.RanThrough() && (done.EditsBefore == 0 || done.EditsBefore == len(call.Line.Edits))
	next := step{act: what, at: at}
	switch {
	case what == moveHead, what == unstash:
		next.doubt = Reason{NotRecorded, nameOf(call)}
	case what == stash && (j.staged || done.MayLeaveSome):
		next.act, next.doubt = stashAll, Reason{NotRecorded, nameOf(call)}
	case what == stash && done.TakesUntracked:
		next.act = stashAll
	case what == distrust, what != stash && !isSure:
		next.doubt = Reason{Rewritten, nameOf(call)}
	}
	if done.Undoes() && what != stash && done.EditsBefore == 0 && len(call.Line.Edits) > 0 {
		next.at = call.At
	}
	if len(done.Paths) == 0 {
		j.sweeps = append(j.sweeps, next)
	}
	for _, name := range done.Paths {
		next.reach = files.JoinPath(call.Dir, name)
		j.sweeps = append(j.sweeps, next)
	}
}

var (
	interpreters = strings.Fields("python python2 python3 node ruby perl php deno bun tsx bash sh zsh pwsh")
	writeSigns   = strings.Fields("write( write_ writeFile writeText writelines WriteAll dump( save( rename unlink remove( shutil. fileinput file_put_contents")
)

// addRewrites distrusts the files that a formatter went over, and those that a script was given or names.
func (j *Journal) addRewrites(call *timeline.Call, command string, at timeline.Moment) {
	for _, name := range call.Line.Rewrites {
		j.sweep(distrust, files.JoinPath(call.Dir, name), Reason{Rewritten, nameOf(call)}, at)
	}
	if runsLintTask(call.Line) {
		j.sweep(distrust, "", Reason{Rewritten, nameOf(call)}, at)
	}
	var named []string
	for _, words := range call.Line.Programs {
		if slices.Contains(interpreters, path.Base(words[0])) {
			words = words[1:]
		} else if !strings.HasPrefix(words[0], "./") {
			continue
		}
		if len(words) > 0 && (words[0] == "-m" || words[0] == "--test") {
			continue
		}
		if len(words) == 0 || strings.HasPrefix(words[0], "-") {
			named = append(named, namedByWriter(command, false)...)
			continue
		}
		named = append(named, words[1:]...)
		named = append(named, namedByWriter(j.files[files.JoinPath(call.Dir, words[0])].lastWritten(), path.Ext(words[0]) == ".sh")...)
	}
	if len(named) == 0 {
		return
	}
	bases := map[string]bool{}
	for _, name := range named {
		bases[path.Base(name)] = true
	}
	for name, file := range j.files {
		if last := len(file.steps) - 1; bases[path.Base(name)] && file.steps[last].at != at {
			j.addStep(name, step{act: distrust, at: at, doubt: Reason{Rewritten, nameOf(call)}})
		}
	}
}

// runsLintTask reports whether a line runs a project's own lint task, which often fixes what it can.
// Package scripts are not among them: by custom those have another name for fixing.
func runsLintTask(line *shell.Line) bool {
	return slices.ContainsFunc(line.Checks, func(check shell.Check) bool {
		return check.Kind == shell.Lint && check.Indirect && check.Toolchain == shell.AnyToolchain
	})
}

// namedByWriter returns the words of a script that shows a sign of writing files, as any shell script may.
func namedByWriter(script string, isShell bool) []string {
	if !isShell && !slices.ContainsFunc(writeSigns, func(sign string) bool { return strings.Contains(script, sign) }) {
		return nil
	}
	return strings.FieldsFunc(script, func(char rune) bool { return strings.ContainsRune(" \t\r\n\"'`=<>|&;()[],\\", char) })
}

func (r *record) lastWritten() string {
	if r == nil {
		return ""
	}
	for _, known := range slices.Backward(r.steps) {
		if known.isWhole() {
			return known.text + known.edit.New
		}
	}
	return ""
}

// ownerMayRun matches the modes of chmod that let a file's owner run it.
var ownerMayRun = text.Regexp(`^(([ugoa]*[ua][ugoa]*)?[+=][rw]*x|0?[57][0-7][0-7]$)`)

// addFileCommands notes what chmod and mkdir did. A name counts both where the line began and where it ended.
func (j *Journal) addFileCommands(call *timeline.Call, at timeline.Moment) {
	for _, words := range call.Line.Programs {
		operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "" || slices.Contains([]string{"-R", "-v", "--"}, word) })
		for i, name := range operands {
			switch {
			case words[0] == "mkdir":
				for part := range strings.SplitSeq(name, "/") {
					j.made[strings.Clone(part)] = true
				}
			case words[0] == "chmod" && i > 0 && ownerMayRun().MatchString(operands[0]):
				j.sweep(makeExecutable, files.JoinPath(call.Dir, name), Reason{}, at)
				j.sweep(makeExecutable, files.JoinPath(files.JoinPath(call.Dir, call.Line.EndDir), name), Reason{}, at)
			}
		}
	}
}
