package cursor

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/sqlite"
)

// reader is one call of Read: what a chat and its subagents share.
type reader struct {
	*kit.Thread
	ctx        context.Context
	session    history.Session
	emit       func(*history.Event) // wrapped once the chat's window is known
	transcript string               // the thread's own, or ""
	children   map[string]string    // its subagents' transcripts, by id
	editor     *database            // while the editor's database is open
	visited    map[string]bool
	briefs     map[string]string
}

func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{ctx: ctx, session: session, emit: emit, visited: map[string]bool{session.ID: true}, briefs: map[string]string{}}
	r.Thread = kit.NewThread(func(event *history.Event) { r.emit(event) })
	store := ""
	if isDatabase(session.Path) {
		store = session.Path
	} else {
		r.transcript = session.Path
	}
	if len(session.Parts) > 0 {
		r.transcript = session.Parts[0]
	}
	if r.transcript != "" {
		r.children = childTranscripts(r.transcript)
	}
	c := r.newConversation(session.ID, "")
	c.out.Place(session.Dir, history.GitPlace{})
	c.read(store, r.transcript)
	return r.Report
}

// read takes the events from a store and the ending from the transcript. Either
// may be "". The transcript stands in for a store that cannot be read.
func (c *conversation) read(store, transcript string) {
	if store != "" {
		err := c.readStore(store)
		if err != nil && (c.out.Child == "" || !errors.Is(err, fs.ErrNotExist)) {
			c.Problem(store, err)
		}
		if err != nil && c.hasBegun {
			return // what follows is not known, least of all the ending
		}
	}
	if transcript != "" {
		c.mergeTranscript(transcript)
	}
	c.finish()
}

func (c *conversation) readStore(path string) error {
	if c.editor != nil {
		return c.readEditorChat(*c.editor)
	}
	return databaseFile(path).Read(c.ctx, func(file *sqlite.DB) error {
		db := database{file, path}
		switch {
		case db.Has(storeBlobs.Table):
			return c.readBlobStore(db)
		case !db.Has(chatRecords.Table):
			return errUnknownLayout
		}
		c.editor = &db
		defer func() { c.editor = nil }()
		return c.readEditorChat(db)
	})
}

// storeOf returns where a subagent's store would be: the editor's database, or a folder beside its parent's.
func (r *reader) storeOf(child string) string {
	switch {
	case r.editor != nil:
		return r.editor.path
	case filepath.Base(r.session.Path) != storeName:
		return ""
	}
	return filepath.Join(filepath.Dir(filepath.Dir(r.session.Path)), child, storeName)
}

// maxDepth is how deep subagents may nest.
const maxDepth = 8

// delegate sends a subagent's events in place, and returns it. It is the one
// named by id, or else one that was given this brief, or nil.
func (c *conversation) delegate(call history.Event, id, brief string) *conversation {
	if id == "" && brief != "" && c.depth < maxDepth {
		at := slices.IndexFunc(c.subagents, func(id string) bool { return !c.visited[id] && c.briefOf(id) == kit.BriefOf(brief) })
		if at >= 0 {
			id = c.subagents[at]
		}
	}
	if !history.ValidID(id) || c.visited[id] || c.depth >= maxDepth {
		return nil
	}
	c.visited[id] = true
	child := c.newConversation(id, id)
	child.depth = c.depth + 1
	child.out.At = c.out.At
	child.out.Spawn(kit.Child{Call: call.ID, Task: call.Text})
	child.read(c.storeOf(id), c.children[id])
	return child
}

// delegateRest sends the subagents that no call has led to.
func (c *conversation) delegateRest() {
	for _, id := range c.subagents {
		if c.depth < maxDepth && !c.visited[id] && c.briefOf(id) != "" {
			c.delegate(history.Event{Text: c.briefOf(id)}, id, "")
		}
	}
}

// briefOf reads a subagent up to its first prompt, and sends nothing.
func (r *reader) briefOf(id string) string {
	if brief, isKnown := r.briefs[id]; isKnown || !history.ValidID(id) {
		return brief
	}
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	r.briefs[id] = ""
	silent := *r
	silent.ctx = ctx
	silent.Thread = kit.NewThread(func(event *history.Event) {
		if event.Kind == history.Prompt && ctx.Err() == nil {
			r.briefs[id] = kit.BriefOf(event.Text)
			stop()
		}
	})
	c := silent.newConversation(id, "")
	c.depth = maxDepth
	c.read(r.storeOf(id), r.children[id])
	return r.briefs[id]
}
