package claudecode

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/schemas"
)

// delegation is a call that starts a child.
type delegation struct {
	call, task, brief string
	spawned           bool
}

func briefOf(prompt string) string { return excerpt.Line(prompt, 200) }

// spawn links a child to its call: by id, else by the brief that opens its transcript.
func (r *reader) spawn(child, call string, first jsonl.Value) *stream {
	brief := briefOf(history.TextOf(first.Get("message", "content")))
	event := history.Event{Kind: history.Spawn, ID: call, Text: brief}
	for i, d := range r.delegations {
		if d.call == call || call == "" && !d.spawned && d.brief == brief {
			r.delegations[i].spawned, event.ID, event.Text = true, d.call, cmp.Or(d.task, brief)
			break
		}
	}
	s := r.newStream(child)
	s.at = first.Get("timestamp").Time()
	s.send(event)
	return s
}

// sidechains are the children that release 1.0 wrote into the parent's file.
type sidechains struct {
	streams []*stream
	byTip   map[string]*stream // a child's latest uuid → the child
}

func (r *reader) sidechainOf(record jsonl.Value) *stream {
	c, parent := &r.sidechains, record.Get("parentUuid").Text()
	if c.byTip == nil {
		c.byTip = map[string]*stream{}
	}
	child := c.byTip[parent]
	switch {
	case child != nil:
		delete(c.byTip, parent)
	case parent == "" || len(c.streams) == 0:
		child = r.spawn("sidechain"+strconv.Itoa(len(c.streams)+1), "", record)
		c.streams = append(c.streams, child)
	default:
		child = c.streams[len(c.streams)-1]
	}
	c.byTip[record.Get("uuid").Text()] = child
	return child
}

func (r *reader) readChildren(ctx context.Context) {
	for i, folder := range r.folders() {
		// Whatever cannot be walked shows as a delegation without a child.
		_ = filepath.WalkDir(filepath.Join(folder, "subagents"), func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && isChildFile(entry) {
				meta := readJSON(folder, strings.TrimSuffix(path, ".jsonl")+".meta.json")
				if inherited := i > 0; !inherited || r.delegated(meta.Get("toolUseId").Text()) {
					r.readChild(ctx, path, meta)
				}
			}
			return ctx.Err()
		})
	}
	if slices.ContainsFunc(r.delegations, func(d delegation) bool { return !d.spawned }) {
		r.readSiblings(ctx)
	}
}

func (r *reader) delegated(call string) bool {
	return slices.ContainsFunc(r.delegations, func(d delegation) bool { return d.call == call })
}

func isChildFile(entry fs.DirEntry) bool {
	name := entry.Name()
	compaction := strings.HasPrefix(name, "agent-acompact") || strings.HasPrefix(name, "agent-aprompt_suggestion")
	return entry.Type().IsRegular() && strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl") && !compaction
}

// readSiblings finds the children that release 2.0 put beside the sessions.
func (r *reader) readSiblings(ctx context.Context) {
	folder := filepath.Dir(r.session.Path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); isChildFile(entry) {
			if start, _ := jsonl.Start(path, 2048); jsonl.Peek(start, "sessionId") == r.session.ID {
				r.readChild(ctx, path, jsonl.Value{})
			}
		}
	}
}

func (r *reader) readChild(ctx context.Context, path string, meta jsonl.Value) {
	var child *stream
	idle := false
	r.scan(ctx, path, func(record jsonl.Value) {
		if child == nil && !idle && record.Get("uuid").Exists() {
			if idle = record.Get("message", "content").Is("Warmup"); !idle {
				id := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "agent-"), ".jsonl")
				child = r.spawn(id, meta.Get("toolUseId").Text(), record)
			}
		}
		if child != nil {
			child.translate(record)
		}
	})
	if child == nil {
		return
	}
	if meta.Get("finished").Bool() && !child.failed {
		child.endTurn(history.Event{Cause: schemas.CauseNone})
	}
	child.finish()
}
