package cursor

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const transcriptsFolder = "agent-transcripts"

// slugOf spells a folder as Cursor names a project: /home/me/my_app gives home-me-my-app.
// It is in lower case here, since a drive's letter comes in either.
func slugOf(folder string) string {
	words := strings.FieldsFunc(kit.Slug(folder), func(char rune) bool { return char == '-' })
	return strings.ToLower(strings.Join(words, "-"))
}

// beginsWith reports whether a slug may be that of a folder in or under another.
func beginsWith(slug, start string) bool {
	return start == "" || strings.HasPrefix(slug+"-", start+"-")
}

// noteTranscripts finds the transcripts of the projects whose names may be in scope.
func (f *finder) noteTranscripts(projects string) {
	for _, project := range f.ReadDir(projects) {
		slug := strings.ToLower(project.Name())
		mayBeInScope := len(f.Scope.Roots) == 0 || slices.ContainsFunc(f.Scope.Roots, func(root string) bool {
			return beginsWith(slug, slugOf(root)) || beginsWith(slugOf(root), slug)
		})
		if project.IsDir() && mayBeInScope && f.Context().Err() == nil {
			f.noteProject(filepath.Join(projects, project.Name(), transcriptsFolder))
		}
	}
}

func (f *finder) noteProject(folder string) {
	entries := f.ReadDir(folder)
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return f.Scope.AdmitsID(entry.Name()) }) {
		return
	}
	for _, entry := range entries {
		id := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".jsonl"), ".txt")
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			path = filepath.Join(path, id+".jsonl")
			for child := range childTranscripts(path) { // it can also be filed as a chat of its own
				f.children[child] = true
			}
		}
		if history.ValidID(id) && f.Scope.AdmitsID(id) && kit.Written(path).After(kit.Later(f.Scope.Since, kit.Written(f.transcripts[id]))) {
			f.transcripts[id] = path
		}
	}
}

// addLooseTranscript lists a file that was named by its path, wherever it lies.
func (f *finder) addLooseTranscript(path string) {
	const mostRecords = 2000
	chat := kit.Header{Session: history.Session{ID: kit.Stem(path), Path: path, Dir: f.folderOf(path), Modified: kit.Written(path)}, NoResume: true}
	if !history.ValidID(chat.ID) {
		chat.ID = "transcript"
	}
	if chat.Dir == "" { // it has lost its project's name, or never had one
		chat.Dir = mentionsIn(f.Context(), path, mostRecords).Folder(f.home)
	}
	f.found = append(f.found, chat)
}

// mentionsIn returns the folders that the calls in a transcript's first records name.
func mentionsIn(ctx context.Context, path string, records int) (mentions editor.Mentions) {
	scanTranscript(ctx, path, func(record jsonl.Value, _ bool) bool {
		for block := range record.Get("message", "content").Items() {
			name, arguments := unwrapCall(block.Get("name").Text(), block.Get("input"))
			call := callOf("", name, arguments)
			call.Dir = cmp.Or(call.Dir, editor.CleanPath(arguments.Get("target_directory").Text()))
			mentions.Add(call)
		}
		records--
		return records > 0
	})
	return mentions
}

// projectOf returns the project's folder that holds a transcript, or "" for one that was moved.
func projectOf(path string) string {
	project, _, found := strings.Cut(filepath.ToSlash(path), "/"+transcriptsFolder+"/")
	if !found {
		return ""
	}
	return filepath.FromSlash(project)
}

// folderOf returns the folder that a transcript's slug stands for, or "". Many
// folders share a slug, so the paths in its own calls are believed first.
func (f *finder) folderOf(transcript string) string {
	if projectOf(transcript) == "" {
		return ""
	}
	slug := strings.ToLower(filepath.Base(projectOf(transcript)))
	const mostRecords = 40
	for _, named := range slices.Concat(mentionsIn(f.Context(), transcript, mostRecords), f.Scope.Roots) {
		if folder := ancestorWithSlug(files.CleanPath(named), slug); folder != "" {
			return folder
		}
	}
	top := "/"
	if drive, _, _ := strings.Cut(slug, "-"); runtime.GOOS == "windows" {
		top = drive + ":/"
	}
	if f.home.Foreign || len(top) > len("c:/") || !kit.Installed(top) {
		return ""
	}
	return searchUnder(files.CleanPath(top), slug)
}

// ancestorWithSlug returns the outermost one, since a name of other scripts adds nothing to a slug.
func ancestorWithSlug(path, slug string) (found string) {
	for beginsWith(slugOf(path), slug) {
		if slugOf(path) == slug {
			found = path
		}
		parent := files.JoinPath(path, "..")
		if len(parent) >= len(path) {
			break
		}
		path = parent
	}
	return found
}

// searchUnder returns a folder of this machine that has a slug, or "".
func searchUnder(folder, slug string) string {
	if slugOf(folder) == slug {
		return folder
	}
	entries, _ := os.ReadDir(filepath.FromSlash(folder))
	for _, entry := range entries {
		inner := files.JoinPath(folder, entry.Name())
		leadsOn := slugOf(entry.Name()) != "" && beginsWith(slug, slugOf(inner))
		if !leadsOn || entry.Type().IsRegular() {
			continue
		}
		if found := searchUnder(inner, slug); found != "" {
			return found
		}
	}
	return ""
}

// childTranscripts returns the files of a chat's subagents, by id.
func childTranscripts(parent string) map[string]string {
	folder := filepath.Dir(parent)
	if filepath.Base(folder) != kit.Stem(parent) {
		folder = filepath.Join(folder, kit.Stem(parent)) // the older, flat layout
	}
	children := map[string]string{}
	for _, path := range kit.Glob(folder, "subagents/*.jsonl") {
		children[kit.Stem(path)] = path
	}
	return children
}

// scanTranscript visits a transcript's records until visit returns false.
func scanTranscript(ctx context.Context, path string, visit func(record jsonl.Value, isLast bool) bool) []history.Problem {
	if filepath.Ext(path) == ".txt" {
		return scanPlainText(ctx, path, visit)
	}
	const blanks = 8 // too few bytes for another record
	info, err := os.Stat(path)
	if err != nil {
		return []history.Problem{history.ProblemOf(path, err)}
	}
	return kit.ScanFile(ctx, path, func(record jsonl.Record) bool {
		return visit(record.Value, record.Offset+int64(len(record.Raw()))+blanks >= info.Size())
	})
}

// isTranscript looks for a prompt in Cursor's wrapper, in a record that has nothing but a role and a message.
func isTranscript(ctx context.Context, path string) (found bool) {
	if start, _ := jsonl.Start(path, 4096); filepath.Ext(path) != ".txt" && !opensWithRole().Match(start) {
		return false // another client's first line can be long
	}
	records := 8
	scanTranscript(ctx, path, func(record jsonl.Value, _ bool) bool {
		text := history.TextOf(record.Get("message", "content"))
		isUsers := record.Get("role").Is("user") && !record.Get("type").Exists()
		found = isUsers && (strings.Contains(text, "<user_query>") || text != "" && projectOf(path) != "")
		records--
		return !found && records > 0
	})
	return found
}

// opensWithRole matches a line whose record has a role before any nested value.
var opensWithRole = text.Regexp(`(?m)^[^{\n]*\{[^{\[\n]*"role"`)

func endingIn(record jsonl.Value) ending {
	switch status := record.Get("status"); {
	case status.Is("success"):
		return ending{cause: schemas.CauseNone}
	case status.Is("aborted"):
		return ending{cause: schemas.CauseUserInterrupt}
	case status.Is("error"):
		end := failure("", record.Get("error").Ends(history.MaxOutput))
		if end.cause == schemas.CauseUserInterrupt {
			end.text += " (Cursor also records this when a chat is opened after a crash)"
		}
		return end
	}
	return ending{cause: schemas.CauseUnknown}
}

// mergeTranscript adds what the store did not have: everything, its latest turns, or only how the last one ended.
func (c *conversation) mergeTranscript(path string) {
	var (
		isNew      = !c.hasBegun // the store lacks the turn in hand
		prompts    int
		lastPrompt string
		end        ending
	)
	problems := scanTranscript(c.ctx, path, func(record jsonl.Value, isLast bool) bool {
		switch role := record.Get("role"); {
		case isNew:
		case record.Get("type").Is("turn_ended"):
			end = endingIn(record)
		case role.Is("assistant"):
			end = ending{}
		case role.Is("user"):
			if prompt := c.parseUserText(history.TextOf(record.Get("message", "content"))); prompt.isPrompt {
				prompts++
				lastPrompt, end = prompt.typed, ending{}
				isNew = prompts > c.prompts && !c.lastRecorded.IsZero() && prompt.at.After(c.lastRecorded)
			}
		}
		if isNew {
			c.dateRecord(isLast)
			c.addRecord(record)
		}
		return true
	})
	c.Report.Problems = append(c.Report.Problems, problems...)
	// After a rewritten prompt the transcript may still have the turn that was taken back.
	endsAlike := prompts == c.prompts || prompts > c.prompts && lastPrompt == c.lastPrompt
	storeKnowsMore := c.isCutShort() && !c.endIsGuess
	switch {
	case isNew: // The client was gone before the next record. Edits take no time; other calls may not have ended.
		c.closeCalls(history.Ended, history.Command, history.Other, history.Question, history.Delegate)
	case !endsAlike:
	case end.cause == "":
		if c.endIsGuess {
			c.GoOn()
		}
	case !storeKnowsMore, c.Held() == schemas.CauseAwaitingUser && end.cause != schemas.CauseNone:
		c.hold(end)
	}
}

func (c *conversation) addRecord(record jsonl.Value) {
	content := record.Get("message", "content")
	switch kind := record.Get("type"); {
	case record.Get("role").Is("user"):
		c.closeCalls(history.Ended, history.Command)
		c.addUserText(history.TextOf(content), false)
	case record.Get("role").Is("assistant"):
		c.closeCalls(history.Ended)
		c.addReply(content)
	case kind.Is("turn_ended"):
		end := endingIn(record)
		if end.cause == schemas.CauseUserInterrupt {
			c.closeCalls(history.CutOff, history.Editor, history.Planner)
		}
		c.closeCalls(history.Ended)
		c.hold(end)
	case kind.Exists():
		c.Unrecognized(kind, "metadata")
	}
}

// closeCalls ends the open calls, but for some sorts, without an outcome, which a transcript never has.
// An edit may have failed; it is named all the same, for the disk to confirm.
func (c *conversation) closeCalls(status history.Status, except ...history.Tool) {
	for {
		call, isOpen := c.TakeFirst(func(call kit.OpenCall) bool { return !slices.Contains(except, call.Tool) })
		if !isOpen {
			return
		}
		c.Inaccessible(history.CallResults)
		result := history.Event{Status: status, Edits: call.Edits}
		if call.Status == history.Background {
			result.Status = call.Status
		}
		c.Result(call, result)
	}
}
