// Package claudecode reads Claude Code's history.
package claudecode

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type source struct {
	home history.Home
	root string
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{home: home, root: Root(home)}
	return &kit.Logs{
		Name: schemas.ClientClaudeCode, Program: "claude", Resume: "claude --resume ",
		List: s.list, Start: start, End: end, Title: titleOf, Order: oldestFirst, ResumesAnywhere: true, Translate: s.translate,
		Children: children, Siblings: "agent-*.jsonl", Child: child,
		Prompts: kit.PromptLog{
			Session: "sessionId", Dir: "project", Text: "display", Time: "timestamp",
			ReadTime: kit.Millis, Commands: []string{"/", "!"},
		},
		// There is no Caller: the session id in a server's environment goes stale on /clear and --continue.
		PidFiles: s.pidFiles,
	}
}

// Root returns the folder that Claude Code keeps its state in.
func Root(home history.Home) string {
	return kit.Root(home, "CLAUDE_CONFIG_DIR", ".claude", "projects/*-*/*-*.jsonl")
}

func (s source) list(search *kit.Search) (paths []string) {
	if search.Enter(s.root, "projects") {
		search.PromptLogs = []kit.PromptFile{{Path: filepath.Join(s.root, "history.jsonl")}}
		mayHold := folderFilter(search.Scope.Roots, s.home.Var("CLAUDE_CODE_PROJECT_DIR_NAME"))
		for _, folder := range search.ReadDir(search.Root) {
			switch path := filepath.Join(search.Root, folder.Name()); {
			case folder.Type().IsRegular():
			case mayHold(folder.Name()):
				paths = append(paths, search.Glob(path, "*.jsonl")...)
			default:
				search.Elsewhere = append(search.Elsewhere, path)
			}
		}
	}
	return search.Named(transcriptsAmong(append(paths, desktopTranscripts(s.home, search)...)))
}

func transcriptsAmong(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		id := kit.Stem(path)
		return strings.HasPrefix(id, "agent-") || !history.ValidID(id)
	})
}

func start(file *kit.File) (header kit.Header) {
	header.ID = kit.Stem(file.Path)
	if !file.Listed {
		header.ID = openingOf(file).session
	}
	header.Dir = file.Peek("cwd")
	// Otherwise the session was moved, its first record is long, or the folder has a chosen name.
	header.MayHaveMoved = !isFolderOf(projectName(file.Path), header.Dir) || desktopFolder(file.Path) != ""
	return header
}

func projectName(transcript string) string { return filepath.Base(filepath.Dir(transcript)) }

// end goes by the records from the last message on.
func end(file *kit.File, header *kit.Header) {
	var lastSession, lastDir, relocatedTo string
	for record := range file.Backward() {
		kind := record.Get("type")
		switch string(kind.Word()) {
		case "relocated": // by /cd; the client repeats this at the end of the file
			relocatedTo = cmp.Or(relocatedTo, record.Get("relocatedCwd").Text())
		case "continued-in":
			header.Next = record.Get("continuedInSessionId").Text()
		case "system", "attachment", "progress", "user", "assistant":
			header.Modified = kit.Later(header.Modified, record.Get("timestamp").Time())
		}
		if kind.Is("user") || kind.Is("assistant") {
			header.Unattended = isUnattended(record) || record.Get("isSidechain").Bool() && startsAside(file)
			lastSession, lastDir = record.Get("sessionId").Text(), record.Get("cwd").Text()
			break
		}
	}
	if header.ID == "" { // a child, which is only dated
		return
	}
	if !file.Listed && history.ValidID(lastSession) { // a file may open with records of the session that it goes on from
		header.ID = lastSession
	}
	if header.MayHaveMoved {
		header.Dir = cmp.Or(launchFolderAbove(lastDir, projectName(file.Path)), relocatedTo)
	}
	if header.Dir == "" {
		header.Dir = openingOf(file).dir
	}
	if file.Elsewhere {
		header.MovedTo = lastDir
	}
	header.Skipped = header.Dir == ""
	header.Unattended = header.Unattended || bytes.Contains(file.Start(), []byte(`:"<`+scheduledTag))
	describeDesktopSession(header)
}

// titleOf looks near the end, where the client repeats the title every 32 KB or so.
func titleOf(file *kit.File, session history.Session) (title string) {
	const reach = 64 << 10
	if filepath.Base(file.Path) != filepath.Base(session.Path) {
		return "" // an earlier session's
	}
	for record := range file.BackwardWith(`Title"`, reach) {
		if name := record.Get("customTitle").Text(); name != "" {
			return name
		}
		title = cmp.Or(title, record.Get("aiTitle").Text())
	}
	return title
}

// opening is what a transcript's first conversation record says.
type opening struct {
	session, dir string
	follows      string // the uuid of a record that is in another file, if anywhere
}

// openingOf finds the first conversation record, however much bookkeeping precedes it.
func openingOf(file *kit.File) (first opening) {
	const maxRecordsBeforeConversation = 500
	file.First(maxRecordsBeforeConversation, func(record jsonl.Value) bool {
		if isConversation(record) {
			first = opening{session: record.Get("sessionId").Text(), dir: record.Get("cwd").Text()}
			// A compaction's boundary has no ordinary parent.
			first.follows = history.SubjectOf(record, "parentUuid", "logicalParentUuid")
		}
		return first.dir != ""
	})
	return first
}

func isConversation(record jsonl.Value) bool {
	// Qwen Code's records have the same envelope around other content.
	isQwen := record.Get("message", "parts").Exists() || record.Get("systemPayload").Exists()
	return record.Get("uuid").IsString() && record.Get("cwd").IsString() && !isQwen
}

// startsAside is true of a subagent's transcript. Release 1.0 ends a user's with such records too, but never begins it so.
func startsAside(file *kit.File) bool {
	_, value, _ := bytes.Cut(file.Start(), []byte(`"isSidechain":`))
	return bytes.HasPrefix(bytes.TrimSpace(value), []byte("true"))
}

// isUnattended goes by a session's last message, so that a headless run which a
// person has since resumed does not count. The SDKs' entry points do not: their hosts have a person at them.
func isUnattended(record jsonl.Value) bool {
	entrypoint := record.Get("entrypoint")
	agent := record.Get("agentName")
	isTeammate := record.Get("teamName").IsString() && agent.IsString() && !agent.Is("team-lead")
	return isTeammate || entrypoint.Is("sdk-cli") || entrypoint.Is("mcp") || entrypoint.Is("claude-code-github-action")
}

func oldestFirst(a, b kit.Header) int { return a.Modified.Compare(b.Modified) }

func children(session history.Session) []string {
	return kit.Glob(filepath.Dir(session.Path), session.ID+"/subagents/**/agent-*.jsonl")
}

// clientsAgents begin the names of the files of agents that the client runs for itself.
var clientsAgents = []string{"agent-acompact", "agent-aprompt_suggestion", "agent-aside_question"}

// child also serves release 2.0, which put subagents beside the sessions, idle ones included.
func child(path string) (header kit.Header) {
	head, _ := jsonl.Start(path, 2048)
	if kit.HasAnyPrefix(filepath.Base(path), clientsAgents) || jsonl.Peek(head, "content") == "Warmup" {
		return header
	}
	header.ID = strings.TrimPrefix(kit.Stem(path), "agent-")
	header.Call = kit.ReadBeside(path, ".meta.json").Get("toolUseId").Text()
	if !strings.Contains(filepath.ToSlash(path), "/subagents/") {
		header.Parent = jsonl.Peek(head, "sessionId")
	}
	return header
}

// pidFiles reads sessions/<pid>.json, which releases before 2.1 do not write.
func (s source) pidFiles(_ history.Session, machine history.Machine) (found []kit.PidFile) {
	for _, path := range kit.Glob(s.root, "sessions/*.json") {
		record := kit.ReadJSON(s.root, path)
		file := kit.PidFileOf(record)
		file.Elsewhere = isOtherDomain(record.Get("pidDomain").Text(), machine.Domain())
		if status := record.Get("status"); status.Is("busy") {
			file.State = history.Working
		} else if status.Exists() {
			file.State = history.Idle
		}
		found = append(found, file)
	}
	return found
}

func isOtherDomain(recorded, here string) bool {
	if here == "" || recorded == "" {
		return strings.HasPrefix(recorded, "linux:")
	}
	// Where the machine has no id, only the pid namespace can be compared.
	return !strings.HasSuffix(recorded, strings.Replace(here, "linux::", ":", 1))
}

const maxFolderName = 200

// FolderName returns the name under projects/ for a launch folder. Different
// folders can share a name, so it is only a hint.
func FolderName(dir string) string {
	name := kit.Slug(dir)
	if len(name) <= maxFolderName {
		return name
	}
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(unit)
	}
	return name[:maxFolderName] + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// folderNames returns a folder's name in both of Unicode's normal forms: macOS
// stores é as two characters, and the client may have seen either.
func folderNames(dir string) []string {
	return slices.Compact([]string{FolderName(dir), FolderName(norm.NFC.String(dir)), FolderName(norm.NFD.String(dir))})
}

func isFolderOf(folder, dir string) bool {
	isNamed := func(name string) bool { return strings.EqualFold(name, folder) }
	return dir != "" && (isNamed(FolderName(dir)) || slices.ContainsFunc(folderNames(dir), isNamed))
}

// launchFolderAbove returns the folder at or above dir that a project folder is named after, or "".
func launchFolderAbove(dir, folder string) string {
	for dir != "" && !isFolderOf(folder, dir) {
		dir = dir[:max(strings.LastIndexAny(dir, `/\`), 0)]
	}
	return dir
}

// folderFilter judges from a project folder's name whether it can hold sessions in, under or above some roots.
// It does not rely on being told a name that the user chose, since another client does not pass the variable on.
func folderFilter(roots []string, chosen string) func(folder string) bool {
	var stems []string
	for _, root := range roots {
		for _, name := range folderNames(root) {
			stems = append(stems, stemOf(name))
		}
	}
	return func(folder string) bool {
		spellsPath := strings.HasPrefix(folder, "-") || strings.HasPrefix(folder[1:], "--") // /x, or C:\x
		stem := stemOf(folder)
		touches := func(root string) bool { return strings.HasPrefix(root, stem) || strings.HasPrefix(stem, root) }
		return len(stems) == 0 || !spellsPath || folder == chosen || slices.ContainsFunc(stems, touches)
	}
}

// stemOf makes the name of a folder a prefix of the names of the folders under it.
func stemOf(name string) string {
	name = strings.ToLower(strings.TrimSuffix(name, "-")) + "-"
	return name[:min(len(name), maxFolderName)]
}
