package cursor

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/internal/text"
)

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

	todoID      = 1
	todoContent = 2
	todoStatus  = 3

	archiveMessages = 1
	archiveSummary  = 2

	repositoryBranch = 2
)

var todoStatuses = map[int]string{1: "pending", 2: "in_progress", 3: "completed", 4: "cancelled"}

var errNoState = errors.New("its latest state is missing or damaged")

// storeState is the latest state of a chat in the CLI's store. Earlier ones stay in the table.
type storeState struct {
	id, parent, name string
	workspace        editor.Workspace
	root             message
}

func readState(db database) (storeState, error) {
	text, err := db.Value(storeMeta, "0", 1<<20)
	if err != nil {
		return storeState{}, err
	}
	if decoded, err := hex.DecodeString(string(text)); err == nil {
		text = decoded
	}
	meta, _ := jsonl.Parse(text)
	state := storeState{id: meta.Get("agentId").Text(), parent: meta.Get("subagentInfo", "parentAgentId").Text(), name: meta.Get("name").Text()}
	if state.id == "" {
		return state, errNoState
	}
	latest := meta.Get("latestRootBlobId").Text()
	if latest == "" {
		return state, nil // nothing was said yet
	}
	root, err := db.Value(storeBlobs, latest, sqlite.MaxValue)
	if err != nil || root == nil {
		return state, cmp.Or(err, errNoState)
	}
	state.root, err = parseMessage(root)
	for _, uri := range state.root.all(rootWorkspaces) {
		if folder := editor.ParseURI(validText(uri)); folder.Path != "" {
			state.workspace.Roots = append(state.workspace.Roots, folder.Path)
		}
	}
	return state, err
}

// blobStore translates one of the CLI's stores.
type blobStore struct {
	*conversation
	db   database
	lost int
}

func (c *conversation) readBlobStore(db database) error {
	state, err := readState(db)
	if err != nil {
		return err
	}
	s := &blobStore{conversation: c, db: db}
	if branch := state.root.inner(rootRepository).text(repositoryBranch); branch != "" && c.out.Child == "" {
		c.out.Place(c.session.Dir, history.GitPlace{Branch: branch})
	}
	for _, reference := range state.root.all(rootArchives) {
		archive := s.message(reference)
		if err := s.readMessages(archive.all(archiveMessages), false); err != nil {
			return err
		}
		c.compacted(text.WordEnds(archive.text(archiveSummary), history.MaxOutput))
	}
	if err := s.readMessages(state.root.all(rootMessages), true); err != nil {
		return err
	}
	if todos := state.root.all(rootTodos); !c.todos.wasSent && len(todos) > 0 {
		for _, reference := range todos {
			todo := s.message(reference)
			c.todos.put(todo.text(todoID), todo.text(todoContent), todoStatuses[todo.count(todoStatus)])
		}
		c.sendTodos()
	}
	tokens := state.root.inner(rootTokens)
	c.out.Usage(tokens.count(tokensUsed), tokens.count(tokensWindow))
	if s.lost > 0 {
		c.Problem(db.path, fmt.Errorf("%d record(s) are missing, damaged or over the 64 MB limit", s.lost))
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
	m, _ := parseMessage(s.blob(reference))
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

// siblingStores returns the ids of the newest stores beside the thread's own that name a chat as their parent.
func (r *reader) siblingStores(parent string) []string {
	if filepath.Base(r.session.Path) != storeName {
		return nil
	}
	project := filepath.Dir(filepath.Dir(r.session.Path))
	entries, _ := os.ReadDir(project)
	var siblings []chatHeader
	for _, entry := range entries {
		chat, exists := sideHeader(r.storeOf(entry.Name()))
		if exists && entry.IsDir() && chat.modified.Before(r.session.Modified.Add(24*time.Hour)) {
			chat.id = entry.Name()
			siblings = append(siblings, chat)
		}
	}
	slices.SortStableFunc(siblings, newestFirst)
	var ids []string
	for _, chat := range siblings[:min(len(siblings), rechecked)] {
		// A store that cannot be read is reported when it is listed.
		_ = databaseFile(r.storeOf(chat.id)).Read(r.ctx, func(file *sqlite.DB) error {
			state, err := readState(database{DB: file})
			if state.parent == parent {
				ids = append(ids, chat.id)
			}
			return err
		})
	}
	return ids
}
