// Package antigravity reads the history of Google's Antigravity: its CLI, its editor and its desktop app.
// None of them could be run, so the format is known from published files and other readers' notes.
package antigravity

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

const (
	cliFolder = "antigravity-cli"
	// logsFolder holds the transcripts, within a conversation's folder.
	logsFolder = ".system_generated/logs"
)

// apps are the folders, under ~/.gemini, of the programs that share the format.
var apps = []string{cliFolder, "antigravity", "antigravity-ide"}

type source struct {
	*kit.Logs
	gemini  string
	indexes *sync.Map // an app's folder → the index that the last listing read
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{gemini: kit.Root(home, "", ".gemini", "antigravity*/brain"), indexes: new(sync.Map)}
	s.Logs = &kit.Logs{
		Name: "antigravity", Program: "agy", Resume: "agy --conversation ",
		List: s.list, Start: s.start, End: end, Translate: translate,
		Caller: home.Var("ANTIGRAVITY_CONVERSATION_ID"), CallerKey: "antigravity.google/conversation_id", Hosts: isEditorOf,
	}
	return s
}

func (s source) list(search *kit.Search) (logs []string) {
	search.Root = filepath.Join(s.gemini, cliFolder, "brain")
	if !kit.Installed(s.gemini) {
		return nil
	}
	for _, app := range apps {
		root := filepath.Join(s.gemini, app)
		if !search.Enter(root, "brain") {
			continue
		}
		known, err := readIndex(search.Context(), root)
		search.Problem(filepath.Join(root, indexName), err)
		s.indexes.Store(root, known)
		for _, folder := range search.Glob(root, "brain/*") {
			about := known[filepath.Base(folder)]
			if about.parent != "" || len(about.dirs) == 0 || slices.ContainsFunc(about.dirs, search.Scope.AdmitsDir) {
				logs = append(logs, transcriptOf(folder)...)
			}
		}
	}
	return logs
}

// transcriptOf returns a conversation's transcript, if it has one. In the shorter of the two, long texts are cut.
func transcriptOf(folder string) []string {
	logs := kit.Glob(filepath.Dir(folder), filepath.Base(folder)+"/"+logsFolder+"/transcript*.jsonl")
	for _, name := range [...]string{"transcript_full.jsonl", "transcript.jsonl"} {
		log := filepath.Join(folder, filepath.FromSlash(logsFolder), name)
		if info, err := os.Stat(log); err == nil && info.Size() > 0 && slices.Contains(logs, log) {
			return []string{log}
		}
	}
	return nil
}

// folderOf returns a transcript's conversation folder, or "" if it was copied out of it.
func folderOf(log string) string {
	folder, found := strings.CutSuffix(filepath.Dir(log), filepath.FromSlash("/"+logsFolder))
	if !found {
		return ""
	}
	return folder
}

func appOf(folder string) string { return filepath.Dir(filepath.Dir(folder)) }

// index has what no transcript says, by conversation.
type index map[string]conversation

type conversation struct {
	title, parent string
	dirs          []string
}

const indexName = "conversation_summaries.db"

// readIndex lets the database overrule the two caches of earlier releases. They still count if it cannot be read.
func readIndex(ctx context.Context, root string) (index, error) {
	known := index{}
	for dir, id := range kit.ReadJSON(root, "cache/last_conversations.json").Fields() {
		known[id.Text()] = conversation{dirs: []string{dir}}
	}
	for id, cached := range kit.ReadJSON(root, "cache/conversation_metadata.json").Get("conversations").Fields() {
		known.add(id, cached.Get("summary", "Title").Text(), "", cached.Get("summary", "WorkspaceURIs"))
	}
	database := sqlite.File{Path: filepath.Join(root, indexName), Tables: []string{"conversation_summaries"}}
	return known, database.ReadSettled(ctx, func(db *sqlite.DB) error {
		const query = "SELECT conversation_id, title, parent_conversation_id, workspace_uris FROM conversation_summaries"
		return db.Each(query, func(row sqlite.Row) error {
			uris, _ := jsonl.Parse([]byte(row.Text(3)))
			known.add(row.Text(0), row.Text(1), row.Text(2), uris)
			return nil
		})
	})
}

func (known index) add(id, title, parent string, uris jsonl.Value) {
	about := conversation{title: cmp.Or(title, known[id].title), parent: parent}
	for uri := range uris.Items() {
		about.dirs = append(about.dirs, kit.PathOf(uri.Text()))
	}
	about.dirs = append(about.dirs, known[id].dirs...)
	known[id] = about
}

func (s source) start(file *kit.File) (header kit.Header) {
	if !strings.Contains(string(file.Start()), `"step_index"`) || file.Peek("source") == "" {
		return header
	}
	folder := folderOf(file.Path)
	header.ID = filepath.Base(cmp.Or(folder, kit.Stem(file.Path)))
	header.NoResume = filepath.Base(appOf(folder)) != cliFolder
	var known index
	if listed, found := s.indexes.Load(appOf(folder)); found && file.Listed {
		known, _ = listed.(index)
	} else if folder != "" {
		known, _ = readIndex(file.Context(), appOf(folder))
	}
	about := known[header.ID]
	header.Title = about.title
	header.Parent = about.parent
	if len(about.dirs) > 0 {
		header.Dir = about.dirs[max(slices.IndexFunc(about.dirs, file.Scope.AdmitsDir), 0)]
	} else if header.Parent == "" {
		header.Dir, header.Parent = originOf(file)
	}
	return header
}

// originOf tells from a conversation's first steps who briefed it, if it is a subagent,
// and where it worked: in the folder of its first command, or else of its first edit.
func originOf(file *kit.File) (dir, parent string) {
	const maxSteps = 60
	var edited string
	hasBegun := false
	file.First(maxSteps, func(record jsonl.Value) bool {
		kind := record.Get("type")
		hasBegun = hasBegun || kind.Is("USER_INPUT") || kind.Is("PLANNER_RESPONSE")
		if sender, _ := messageIn(record); !hasBegun && sender != "system" && history.ValidID(sender) {
			parent = sender
		}
		for recorded := range record.Get("tool_calls").Items() {
			call, _ := callOf(recorded)
			dir = cmp.Or(dir, call.Dir)
			if len(call.Edits) > 0 && !isArtifact(call.Edits[0].Path) {
				edited = cmp.Or(edited, path.Dir(files.CleanPath(call.Edits[0].Path)))
			}
		}
		return dir != "" || parent != ""
	})
	return cmp.Or(dir, edited), parent
}

// end looks at several steps: one is dated by its start, and written when it ends.
func end(file *kit.File, header *kit.Header) { header.Modified = file.Latest(4, timeOf) }

// Presence goes by a conversation's lock, and then by the program: the CLI in its folder, or an editor anywhere.
func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	app := appOf(folderOf(session.Path))
	if isLocked, _ := machine.Locked(filepath.Join(app, "presence", session.ID+".lock")); isLocked {
		return history.Presence{State: history.Attached, Sign: history.Sign{Kind: history.LockHeld}}
	}
	return s.Logs.Presence(session, machine)
}

func isEditorOf(process history.Process, session history.Session) bool {
	return strings.HasPrefix(strings.ToLower(process.Name), "antigravity") && filepath.Base(appOf(folderOf(session.Path))) != cliFolder
}
