package droid

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// header is a session file's first record.
type header struct {
	path    string
	id      string
	dir     string
	movedTo string

	parent string // the session that this one is a fork or a continuation of
	isFork bool   // it has a copy of its parent's messages

	caller string // the session whose subagent this one is
	call   string
	title  string
}

func (h header) currentDir() string { return cmp.Or(h.movedTo, h.dir) }

// readHeader returns a header without an id, and says why, if the file is not Droid's.
func readHeader(ctx context.Context, path string) (found header, problems []string) {
	isEmpty := true
	problems = kit.ScanStart(ctx, path, 1, func(record jsonl.Value) bool {
		isEmpty = false
		if id := record.Get("id").Text(); record.Get("type").Is("session_start") && history.ValidID(id) {
			found = header{
				path:    path,
				id:      id,
				dir:     record.Get("cwd").Text(),
				movedTo: record.Get("lastCwd").Text(),
				parent:  record.Get("parent").Text(),
				isFork:  record.Get("forkedAtMessageId").Raw() != nil,
				title:   record.Get("title").Ends(maxNotice),
				caller:  record.Get("callingSessionId").Text(),
				call:    record.Get("callingToolUseId").Text(),
			}
		}
		return true
	})
	if found.id == "" && !isEmpty {
		problems = append(problems, path+": it does not begin with a session header")
	}
	return found, problems
}

// settings is what we need of the <id>.settings.json beside a session file.
type settings struct {
	tags   []string
	tokens int // the context of the last request
}

func readSettings(transcript string) settings {
	file := kit.ReadJSON(filepath.Dir(transcript), strings.TrimSuffix(filepath.Base(transcript), ".jsonl")+".settings.json")
	usage := file.Get("lastCallTokenUsage")
	found := settings{tokens: usage.Get("inputTokens").Int() + usage.Get("cacheReadTokens").Int() + usage.Get("cacheCreationTokens").Int()}
	for tag := range file.Get("tags").Items() {
		found.tags = append(found.tags, tag.Get("name").Text())
	}
	return found
}
