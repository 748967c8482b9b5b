package codex

import (
	"bytes"
	"cmp"
	"context"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// meta is a rollout's first record, which is its identity whatever follows.
type meta struct {
	id, dir    string
	paginated  bool
	unattended bool
	isChild    bool
	topThread  string // of a child
	forkedFrom string
	base       string // the rollout whose records precede this one's
	baseEnd    int    // the first ordinal of the base that is not inherited
	ownStart   int    // in a child, the first ordinal that is not a copy of the parent's
}

func readMeta(ctx context.Context, path string) (found meta, problems []string) {
	const patience = 20
	first := true
	problems = kit.ScanStart(ctx, path, patience, func(record jsonl.Value) bool {
		switch payload := record.Get("payload"); {
		case found.id == "" && record.Get("type").Is("session_meta"):
			found = metaOf(payload)
		case first && isBareHeader(record):
			found.id = record.Get("id").Text()
		case record.Get("type").Is("turn_context"):
			found.dir = payload.Get("cwd").Text()
		case record.Get("role").Is("user"):
			found.dir = history.Tagged(history.TextOf(record.Get("content")), "cwd")
		}
		first = false
		return found.dir != ""
	})
	return found, problems
}

func metaOf(payload jsonl.Value) meta {
	subagent := payload.Get("source", "subagent")
	parent := cmp.Or(payload.Get("parent_thread_id").Text(), subagent.Get("thread_spawn", "parent_thread_id").Text())
	found := meta{
		id:         payload.Get("id").Text(),
		dir:        payload.Get("cwd").Text(),
		paginated:  payload.Get("history_mode").Is("paginated"),
		unattended: isUnattended(payload.Get("source").Text(), payload.Get("thread_source").Text()),
		isChild:    subagent.Exists() || parent != "",
		topThread:  parent,
		forkedFrom: payload.Get("forked_from_id").Text(),
		base:       payload.Get("history_base", "thread_id").Text(),
		baseEnd:    payload.Get("history_base", "end_ordinal_exclusive").Int(),
		ownStart:   payload.Get("subagent_history_start_ordinal").Int(),
	}
	if top := payload.Get("session_id").Text(); top != "" && top != found.id {
		found.topThread = top
	}
	return found
}

// peekMeta spares a listing the instructions, which fill most of the first line and follow
// the fields that it needs. It reports false where the whole record must be read, as for a child.
func peekMeta(start []byte) (found meta, isEnough bool) {
	fields, _, areComplete := bytes.Cut(start, []byte(`instructions"`))
	found.dir = jsonl.Peek(fields, "cwd")
	found.unattended = isUnattended(jsonl.Peek(start, "source"), jsonl.Peek(start, "thread_source"))
	mayBeChild := bytes.Contains(start, []byte("subagent")) || bytes.Contains(fields, []byte("parent_thread_id"))
	return found, found.dir != "" && areComplete && !mayBeChild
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
