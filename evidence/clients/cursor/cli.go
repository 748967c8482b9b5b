package cursor

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/internal/text"
)

// addStores lists a folder with one store in each subfolder. In a project's
// folder all chats share their launch folder, so one of them settles the scope.
func (f *finder) addStores(folder string, isProject bool) {
	var chats []chatHeader
	for _, entry := range f.ReadDir(folder) {
		id := entry.Name()
		if !entry.IsDir() || !history.ValidID(id) || !f.Scope.AdmitsID(id) || f.Context().Err() != nil {
			continue
		}
		chat, exists := sideHeader(filepath.Join(folder, id, storeName))
		if !exists || chat.Modified.Before(f.Scope.Since) {
			continue
		}
		if len(chat.workspace.Roots) == 0 {
			f.Problem(chat.Path, chat.askStore(f.Context()))
		}
		if isProject && chat.workspace.Excludes(f.Scope) {
			return
		}
		chat.canResume = isProject
		chats = append(chats, chat)
	}
	slices.SortStableFunc(chats, newestFirst)
	for i, chat := range chats {
		if _, inScope := chat.workspace.Dir(f.Scope); inScope && i < rechecked {
			_ = chat.askStore(f.Context()) // Read reports what is wrong with it
		}
		f.addChat(chat)
	}
}

// sideHeader reads the meta.json beside a store. It reports false if there is no conversation.
func sideHeader(store string) (chat chatHeader, exists bool) {
	written := kit.Written(store)
	if written.IsZero() {
		return chatHeader{}, false
	}
	text, _ := jsonl.Start(filepath.Join(filepath.Dir(store), "meta.json"), 8<<10)
	meta, _ := jsonl.Parse(text)
	chat = chatHeader{
		Session:   history.Session{ID: filepath.Base(filepath.Dir(store)), Path: store, Title: history.SubjectOf(meta, "title", "name")},
		isChild:   meta.Get("isSubagent").Bool(),
		workspace: editor.WorkspaceAt(editor.Location{Path: editor.CleanPath(meta.Get("cwd").Text())}),
	}
	chat.Modified = kit.Later(cmp.Or(kit.Millis(meta.Get("updatedAtMs")), written), logWritten(store))
	isUnused := meta.Get("hasConversation").Exists() && !meta.Get("hasConversation").Bool()
	return chat, !isUnused
}

// logWritten returns when a store that is open, or was left so by a crash, last changed.
func logWritten(store string) time.Time {
	if log, err := os.Lstat(store + "-wal"); err == nil && log.Size() > 0 {
		return log.ModTime()
	}
	return time.Time{}
}

// askStore adds what the store itself knows. Only that is sure to say that it is a subagent's, but opening it is slow.
func (c *chatHeader) askStore(ctx context.Context) error {
	return databaseFile(c.Path).ReadSettled(ctx, c.readStore)
}

func (c *chatHeader) readStore(db *sqlite.DB) error {
	meta, root, err := readState(db)
	c.ID = cmp.Or(c.ID, meta.Get("agentId").Text())
	c.parent = meta.Get("subagentInfo", "parentAgentId").Text()
	if name := meta.Get("name").Text(); name != "New Agent" { // until a chat gets a name
		c.Title = cmp.Or(name, c.Title)
	}
	if len(c.workspace.Roots) > 0 {
		return err
	}
	for _, uri := range root[rootWorkspaces] {
		if folder := editor.ParseURI(validText(uri)); folder.Path != "" {
			c.workspace.Roots = append(c.workspace.Roots, folder.Path)
		}
	}
	return err
}

// readState returns the latest state of a chat in the CLI's store. Earlier ones stay in the table.
func readState(db *sqlite.DB) (meta jsonl.Value, root message, err error) {
	text, err := db.Value(storeMeta, "0", 1<<20)
	if decoded, err := hex.DecodeString(string(text)); err == nil {
		text = decoded
	}
	if meta, _ = jsonl.Parse(text); meta.Get("agentId").Text() == "" {
		return meta, nil, cmp.Or(err, errNoState)
	}
	latest := meta.Get("latestRootBlobId").Text()
	if latest == "" {
		return meta, nil, nil // nothing was said yet
	}
	blob, err := db.Value(storeBlobs, latest, sqlite.MaxValue)
	if root = parseMessage(blob); blob == nil || root == nil {
		return meta, nil, cmp.Or(err, errNoState)
	}
	return meta, root, nil
}

var errNoState = errors.New("its latest state is missing or damaged")

// siblingStores returns the ids of the newest stores beside the thread's own that name a chat as their parent.
func (r *reader) siblingStores(parent string) []string {
	if filepath.Base(r.session.Path) != storeName {
		return nil
	}
	var siblings []chatHeader
	for _, store := range kit.Glob(filepath.Dir(filepath.Dir(r.session.Path)), "*/"+storeName) {
		if chat, exists := sideHeader(store); exists && chat.Modified.Before(r.session.Modified.Add(24*time.Hour)) {
			siblings = append(siblings, chat)
		}
	}
	slices.SortStableFunc(siblings, newestFirst)
	var ids []string
	for _, chat := range siblings[:min(len(siblings), rechecked)] {
		if _ = chat.askStore(r.ctx); chat.parent == parent { // one that cannot be read is reported when it is listed
			ids = append(ids, chat.ID)
		}
	}
	return ids
}

// The fields of a store's root, and of the messages in it.
const (
	rootMessages   = 1
	rootTodos      = 3
	rootTokens     = 5
	rootWorkspaces = 9
	rootArchives   = 13
	rootRepository = 21

	tokensUsed   = 1
	tokensWindow = 2

	todoContent = 2
	todoStatus  = 3

	archiveMessages = 1
	archiveSummary  = 2

	repositoryBranch = 2
)

var todoStatuses = map[int]string{1: "pending", 2: "in_progress", 3: "completed", 4: "cancelled"}

// blobStore translates one of the CLI's stores.
type blobStore struct {
	*conversation
	db   *sqlite.DB
	lost int
}

func (c *conversation) readBlobStore(db *sqlite.DB) error {
	_, root, err := readState(db)
	if err != nil {
		return err
	}
	s := &blobStore{conversation: c, db: db}
	if branch := parseMessage(root.last(rootRepository)).text(repositoryBranch); branch != "" && c.Child == "" {
		c.Place(c.session.Dir, history.GitPlace{Branch: branch})
	}
	for _, reference := range root[rootArchives] {
		archive := s.message(reference)
		if err := s.readMessages(archive[archiveMessages], false); err != nil {
			return err
		}
		c.summaries = append(c.summaries, text.Ends(archive.text(archiveSummary), history.MaxOutput))
	}
	if err := s.readMessages(root[rootMessages], true); err != nil {
		return err
	}
	var steps []history.Step
	for _, reference := range root[rootTodos] {
		todo := s.message(reference)
		steps = append(steps, history.NewStep(todo.text(todoContent), todoStatuses[todo.count(todoStatus)]))
	}
	if !c.hasTodos && steps != nil {
		c.sendTodos(steps, false)
	}
	tokens := parseMessage(root.last(rootTokens))
	c.Usage(tokens.count(tokensUsed), tokens.count(tokensWindow))
	if s.lost > 0 {
		c.Note(history.Problem{Kind: history.LostRows, Path: db.Path, Count: s.lost})
	}
	return nil
}

// blob follows a reference, which is the 32 bytes of a blob's id. Anything else is the value itself.
func (s *blobStore) blob(reference []byte) []byte {
	const idSize = 32
	if len(reference) != idSize {
		return reference
	}
	data, _ := s.db.Value(storeBlobs, hex.EncodeToString(reference), sqlite.MaxValue) // the caller counts it as lost
	return data
}

func (s *blobStore) message(reference []byte) message {
	m := parseMessage(s.blob(reference))
	if len(m) == 0 {
		s.lost++
	}
	return m
}

func (s *blobStore) readMessages(references [][]byte, areLatest bool) error {
	load := func(at int) jsonl.Value {
		value, _ := jsonl.Parse(s.blob(references[at]))
		return value
	}
	isOpening := true
	for i := range references {
		if s.ctx.Err() != nil {
			return s.ctx.Err()
		}
		record := load(i)
		s.dateRecord(areLatest && i == len(references)-1)
		switch role := record.Get("role"); string(role.Word()) {
		case "":
			s.lost++
		case "system":
			continue
		case "user":
			// Of two opening messages in the user's name, the first describes the machine.
			isContext := isOpening && i+1 < len(references) && load(i+1).Get("role").Is("user")
			if !record.Get("providerOptions", "cursor", "isSummary").Bool() {
				s.addUserText(history.TextOf(record.Get("content")), isContext)
			}
		case "assistant":
			s.addReply(record.Get("content"))
		case "tool":
			s.addResults(record)
		default:
			s.Unrecognized(role)
		}
		isOpening = false
	}
	return nil
}

// outcomes are the keys under which the CLI files a result that is no success.
var outcomes = map[string]history.Status{
	"rejected":         history.Refused,
	"permissionDenied": history.Refused,
	"timeout":          history.CutOff,
	"failure":          history.Failed,
	"error":            history.Failed,
	"spawnError":       history.Failed,
}

// openings serve where only the model's copy of a result is stored.
var openings = kit.Openings{
	{Words: "Rejected", Status: history.Refused},
	{Words: "Error", Status: history.Failed},
}

// stockReasons begin the reasons for a refusal that the user did not type.
var stockReasons = []string{"User ", "The user ", "Rejected", "Command ", "Blocked", "Hook ", "Permission "}

func (s *blobStore) addResults(record jsonl.Value) {
	details := record.Get("providerOptions", "cursor", "highLevelToolCallResult")
	output := details.Get("output")
	for part := range record.Get("content").Items() {
		call, isOpen := s.Take(part.Get("toolCallId").Text())
		if !isOpen {
			continue
		}
		result := cliResult(call, part, details)
		result.Output = func() string { return commandOutput(call, printed(part.Get("result"))) }
		if result.Status == history.Background {
			result.Path = s.terminalFile(output.Get("success", "shellId"))
		}
		s.Result(call, result)
		switch reason := output.Get("rejected", "reason").Ends(history.MaxOutput); {
		case result.Status == history.Refused && !kit.HasAnyPrefix(reason, stockReasons):
			s.Answer(reason)
		case result.Status != history.Succeeded || tools[call.Name] != question:
		case output.Exists():
			arguments, _ := jsonl.Parse([]byte(call.Note))
			s.Answer(kit.AnswersIn(output.Get("success", "answers"), arguments.Get("questions")))
		default:
			s.Answer(result.Printed())
		}
	}
}

var exitLine = text.Regexp(`^Exit code: (-?\d+)`)

// cliResult needs an exit code, or a result filed as a success, to call a command one.
func cliResult(call kit.OpenCall, part, details jsonl.Value) history.Event {
	told, output := part.Get("result").Word(), details.Get("output")
	start := string(told[:min(len(told), 40)])
	status := history.Succeeded
	if details.Get("isError").Bool() || part.Get("isError").Bool() {
		status = history.Failed
	} else if !details.Exists() && call.Tool != history.Other {
		status, _ = openings.StatusOf(start)
	}
	for key, outcome := range output.Fields() {
		if filed, isFailure := outcomes[key]; isFailure && outcome.Exists() {
			status = filed
		}
	}
	success, hasCode := output.Get("success"), exitLine().MatchString(start)
	switch exit := cmp.Or(kit.NumberIn(start, exitLine()), success.Get("exitCode").Int(), output.Get("failure", "exitCode").Int()); {
	case call.Tool != history.Command, status == history.Refused, status == history.CutOff:
	case output.Get("failure", "aborted").Bool(), exit < 0:
		status = history.CutOff
	case output.Get("isBackground").Bool(), !hasCode && success.Get("shellId").Exists():
		status = history.Background
	case exit != 0:
		return kit.WithExit(exit)
	case status == history.Succeeded && !hasCode && !success.Exists():
		status = history.Ended
	}
	return kit.WithStatus(status)
}

// commandOutput takes what a command printed out of the report that the model is given.
func commandOutput(call kit.OpenCall, told string) string {
	_, fenced, isReport := strings.Cut(told, "Command output:\n\n```\n")
	if !isReport || call.Tool != history.Command {
		return told
	}
	output, _, _ := kit.CutLast(fenced, "```")
	return output
}
