// Package codex reads Codex CLI's history.
package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type source struct {
	*kit.Logs
	root  string
	names func() map[string]string // the threads' titles
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{root: kit.Root(home, "CODEX_HOME", ".codex", "sessions/2[0-9][0-9][0-9]")}
	s.names = sync.OnceValue(s.readNames)
	s.Logs = &kit.Logs{
		Name: schemas.ClientCodex, Program: "codex", Resume: "codex resume ",
		List: s.list, Start: start, End: end, Title: s.title, Order: lastBegunFirst, ResumesAnywhere: true, Translate: s.translate,
		Prompts: kit.PromptLog{Session: "session_id", Text: "text", Time: "ts", ReadTime: unixTime},
	}
	return s
}

// list names every rollout, since no folder or name tells its project. For one
// thread it names those begun next too, among which are its children.
func (s source) list(search *kit.Search) (paths []string) {
	const reach = 32
	if !search.Enter(s.root, "sessions") {
		return nil
	}
	if search.Scope.IDPrefix != "" { // the log records no project
		search.PromptLogs = []kit.PromptFile{{Path: filepath.Join(s.root, "history.jsonl")}}
	}
	left := 0
	for _, file := range rollouts(s.root, search.Glob) {
		if search.Scope.AdmitsID(file.thread) {
			left = 1 + reach
		}
		if left > 0 {
			paths = append(paths, file.path)
			left--
		}
	}
	return paths
}

// lastBegunFirst makes a thread's last rollout its transcript: a rewind starts another.
func lastBegunFirst(a, b kit.Header) int {
	return strings.Compare(filepath.Base(b.Path), filepath.Base(a.Path))
}

// readNames reads the client's index, in which a thread's last line wins.
func (s source) readNames() map[string]string {
	names := map[string]string{}
	_, _ = jsonl.ScanFile(context.Background(), filepath.Join(s.root, "session_index.jsonl"), func(entry jsonl.Record) bool {
		names[entry.Get("id").Text()] = entry.Get("thread_name").Text()
		return true
	})
	return names
}

// title looks into a rollout only if it is not this home's.
func (s source) title(file *kit.File, session history.Session) string {
	if strings.HasPrefix(file.Path, s.root+string(filepath.Separator)) {
		return s.names()[session.ID]
	}
	return file.LastText(reachBack, "payload", "thread_name")
}

// reachBack is how far from its end a rollout is searched for the last record of a kind.
const reachBack = 8 << 20

// rollout is one file, as its name describes it.
type rollout struct {
	path, name string
	thread     string
	own        string // the last id in the name; after a rewind it differs from thread
}

// parseName returns a rollout without a thread for any other file.
func parseName(path string) rollout {
	const prefix = "rollout-2006-01-02T15-04-05-"
	name, isLog := strings.CutSuffix(strings.TrimSuffix(filepath.Base(path), ".zst"), ".jsonl")
	if !isLog || len(name) <= len(prefix) {
		return rollout{}
	}
	ids := name[len(prefix):]
	thread, _, _ := strings.Cut(ids, "_")
	return rollout{path: path, name: name, thread: thread, own: ids[strings.LastIndex(ids, "_")+1:]}
}

// rollouts lists every rollout, oldest name first. A plain file hides its compressed twin.
func rollouts(root string, glob func(folder, pattern string) []string) (found []rollout) {
	for _, folder := range []string{"sessions", "archived_sessions"} {
		for _, path := range glob(filepath.Join(root, folder), "**/rollout-*") {
			if file := parseName(path); history.ValidID(file.thread) {
				found = append(found, file)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b rollout) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(found, func(a, b rollout) bool { return a.name == b.name })
}

func start(file *kit.File) kit.Header {
	// A listing is spared the instructions, which fill most of the first line and follow the fields that it needs.
	head := file.Start()
	head = head[:min(len(head), 1024)]
	fields, _, areComplete := bytes.Cut(head, []byte(`instructions"`))
	mayBeChild := bytes.Contains(head, []byte("subagent")) || bytes.Contains(fields, []byte("parent_thread_id"))
	var found meta
	found.Dir = jsonl.Peek(fields, "cwd")
	switch canPeek := file.Listed && found.Dir != ""; {
	case canPeek && !file.Elsewhere && !file.Scope.AdmitsDir(found.Dir):
	case canPeek && areComplete && !mayBeChild:
		found.Unattended = isUnattended(jsonl.Peek(head, "source"), jsonl.Peek(head, "thread_source"))
	default:
		found = readMeta(file)
	}
	if file.Listed && found.Dir != "" {
		found.ID = parseName(file.Path).thread
	}
	found.Skipped = found.isChild && found.Parent == "" && file.Listed
	return found.Header
}

func end(file *kit.File, header *kit.Header) {
	header.Modified = file.Latest(1, func(record jsonl.Value) time.Time {
		switch kind := record.Get("payload", "type"); {
		case !record.Get("payload").Exists(): // release 0.29 dates no record
			return file.FileTime()
		case kind.Is("thread_settings_applied"), kind.Is("thread_name_updated"):
			return time.Time{}
		}
		return record.Get("timestamp").Time()
	})
	// The last turn's start says where the thread was resumed. That can be far back, so a plain listing does not look.
	if file.Elsewhere || file.Scope.IDPrefix != "" || !file.Listed {
		isTurn := func(record jsonl.Value) bool { return record.Get("type").Is("turn_context") }
		header.MovedTo = file.Last(`_context"`, reachBack, isTurn).Get("payload", "cwd").Text()
	}
}

// meta is a rollout's first record, which is its identity whatever follows. A child's Parent is the top thread.
type meta struct {
	kit.Header
	paginated  bool
	isChild    bool
	forkedFrom string
	base       string // the rollout whose records precede this one's
	baseEnd    int    // the first ordinal of the base that is not inherited
	ownStart   int    // in a child, the first ordinal that is not a copy of the parent's
}

func readMeta(file *kit.File) (found meta) {
	const maxRecordsBeforeFolder = 20
	file.First(maxRecordsBeforeFolder, func(record jsonl.Value) bool {
		switch payload := record.Get("payload"); {
		case found.ID == "" && record.Get("type").Is("session_meta"):
			found = metaOf(payload)
		case found.ID == "" && isBareHeader(record):
			found.ID = record.Get("id").Text()
		case record.Get("type").Is("turn_context"):
			found.Dir = payload.Get("cwd").Text()
		case record.Get("role").Is("user"):
			found.Dir = history.Tagged(history.TextOf(record.Get("content")), "cwd")
		}
		return found.Dir != ""
	})
	return found
}

func metaOf(payload jsonl.Value) (found meta) {
	subagent := payload.Get("source", "subagent")
	found.ID = payload.Get("id").Text()
	found.Dir = payload.Get("cwd").Text()
	found.Unattended = isUnattended(payload.Get("source").Text(), payload.Get("thread_source").Text())
	found.Parent = cmp.Or(payload.Get("parent_thread_id").Text(), subagent.Get("thread_spawn", "parent_thread_id").Text())
	found.isChild = subagent.Exists() || found.Parent != ""
	if top := payload.Get("session_id").Text(); found.isChild && top != "" && top != found.ID {
		found.Parent = top
	}
	found.paginated = payload.Get("history_mode").Is("paginated")
	found.forkedFrom = payload.Get("forked_from_id").Text()
	found.base = payload.Get("history_base", "thread_id").Text()
	found.baseEnd = payload.Get("history_base", "end_ordinal_exclusive").Int()
	found.ownStart = payload.Get("subagent_history_start_ordinal").Int()
	return found
}

// isUnattended is true of `codex exec`, of Codex as another agent's MCP server, and
// of the threads that a schedule or another thread opened in the desktop app.
func isUnattended(source, threadSource string) bool {
	return source == "exec" || source == "mcp" || threadSource == "automation" || threadSource == "subagent"
}

// isBareHeader recognises the first line of release 0.29, which has no envelope.
func isBareHeader(record jsonl.Value) bool {
	return record.Get("instructions").Raw() != nil && record.Get("timestamp").IsString() && !record.Get("type").Exists()
}

func unixTime(seconds jsonl.Value) time.Time {
	if seconds.Int() <= 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds.Int()), 0)
}

// Presence tests the writer's lock, not the file: a killed client leaves the file behind.
func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	held, err := machine.Locked(filepath.Join(s.root, "thread-writer-locks", session.ID+".lock"))
	if held {
		return history.Presence{State: history.Attached, Sign: history.Sign{Kind: history.DaemonsLock, Name: "Codex"}}
	}
	switch {
	case !kit.Look(context.Background(), session.Path, readMeta).paginated: // earlier releases take no lock
		return s.Logs.Presence(session, machine)
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.LockFree}}
	}
	return presenceByLockFile(machine)
}

// OpenSessions returns the threads whose writer lock is held. Where the system
// does not show that, a lock file counts while a client other than the caller runs.
func (s source) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, lock := range kit.Glob(s.root, "thread-writer-locks/*.lock") {
		held, err := machine.Locked(lock)
		if held || err != nil && presenceByLockFile(machine).State == history.RunsInFolder {
			ids = append(ids, kit.Stem(lock))
		}
	}
	return ids
}

// Identify prefers sessionId, which names the top thread also when a child calls.
func (source) Identify(caller history.Caller, _ history.Machine) string {
	if caller.Meta["threadId"] == "" {
		return ""
	}
	return cmp.Or(caller.Meta["sessionId"], caller.Meta["threadId"])
}

// presenceByLockFile judges a thread whose lock file exists on a system that
// cannot test the lock. A clean exit removes the file, so its writer either still
// runs or was killed. The writer may be the shared daemon, in any folder.
func presenceByLockFile(machine history.Machine) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.NoProcessList}}
	}
	presence := history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.NoProgram, Name: "codex"}}
	for _, process := range processes {
		switch {
		case !process.Runs("codex"):
		case process.Depth == 0:
			return history.Presence{State: history.RunsInFolder, Sign: process.Shows(history.ProgramRuns)}
		default:
			presence = history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.CallerMayLock, Name: "codex"}}
		}
	}
	return presence
}
