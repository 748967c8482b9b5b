package claudecode

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// spawn opens a child's stream. first is the record that holds its brief.
func (r *reader) spawn(id, call string, first jsonl.Value) *stream {
	brief := kit.BriefOf(history.TextOf(first.Get("message", "content")))
	child := r.newStream(id)
	child.At = first.Get("timestamp").Time()
	r.spawned[id] = true
	child.Spawn(r.Children.Claim(id, call, brief))
	return child
}

// sidechains are the children that release 1.0 wrote into the parent's file.
type sidechains struct {
	streams []*stream
	byTip   map[string]*stream // a child's latest uuid → the child
}

func (r *reader) sidechainOf(record jsonl.Value) *stream {
	c := &r.sidechains
	parent := record.Get("parentUuid").Text()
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
				meta := kit.ReadJSON(folder, strings.TrimSuffix(path, ".jsonl")+".meta.json")
				isOwn := i == 0
				if isOwn || r.wasCalled(path, meta) {
					r.readChild(ctx, path, meta)
				}
			}
			return ctx.Err()
		})
	}
	if slices.ContainsFunc(r.Children, func(child kit.Child) bool { return !r.spawned[child.ID] }) {
		r.readSiblings(ctx)
	}
}

func childID(path string) string {
	return strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "agent-"), ".jsonl")
}

// wasCalled tells a base's children from before the fork from those that it started later.
func (r *reader) wasCalled(path string, meta jsonl.Value) bool {
	return r.Children.IndexOfCall(meta.Get("toolUseId").Text()) >= 0 || r.Children.Index(childID(path)) >= 0
}

// clientsAgents begin the names of the files of agents that the client runs for itself.
var clientsAgents = []string{"agent-acompact", "agent-aprompt_suggestion", "agent-aside_question"}

func isChildFile(entry fs.DirEntry) bool {
	name := entry.Name()
	isAgents := strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl")
	return entry.Type().IsRegular() && isAgents && !kit.HasAnyPrefix(name, clientsAgents)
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
	r.Scan(ctx, path, func(record jsonl.Value) {
		if child == nil && !idle && record.Get("uuid").Exists() {
			idle = record.Get("message", "content").Is("Warmup")
			if !idle {
				child = r.spawn(childID(path), meta.Get("toolUseId").Text(), record)
			}
		}
		if child != nil {
			child.translate(record.Get("type"), record)
		}
	})
	if child == nil {
		return
	}
	if meta.Get("finished").Bool() && !child.failed {
		child.EndTurn(schemas.CauseNone, "")
	}
	child.finish()
}
