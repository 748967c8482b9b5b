package geminicli

import (
	"bytes"
	"io"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// header is what the start and the end of a chat file show. id is empty for any other file.
type header struct {
	id, projectHash string
	isChild         bool
	isWhole         bool // the older layout: one object that holds every message
	modified        time.Time
}

func readHeader(path string) (header, error) {
	edges, err := jsonl.OpenEdges(path, 1024)
	if err != nil {
		return header{}, err
	}
	defer edges.Close()
	start := edges.Start()
	fields, isWhole := headerFields(start)
	head := header{id: jsonl.Peek(fields, "sessionId"), projectHash: jsonl.Peek(fields, "projectHash"), isWhole: isWhole}
	isObject := bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \r\n"), []byte("{"))
	if head.projectHash == "" || !history.ValidID(head.id) || !isObject {
		return header{}, nil
	}
	if !isWhole {
		head.isChild = jsonl.Peek(fields, "kind") == "subagent"
		head.modified = lastActivity(edges)
		return head, nil
	}
	head.isChild = jsonl.Peek(fields, "kind") == "subagent" || jsonl.Peek(ending(path), "kind") == "subagent"
	head.modified, err = time.Parse(time.RFC3339, jsonl.Peek(fields, "lastUpdated"))
	if err != nil {
		head.modified = edges.FileTime()
	}
	return head, nil
}

// headerFields returns the part of a file's start that precedes its messages.
func headerFields(start []byte) (fields []byte, isWhole bool) {
	fields, _, hasMessages := bytes.Cut(start, []byte(`"messages"`))
	if line, _, isLine := bytes.Cut(fields, []byte("}\n")); isLine {
		return line, false
	}
	return fields, hasMessages && !bytes.Contains(fields, []byte(`"$set"`))
}

// ending returns the end of a file, where the older layout has its kind.
func ending(path string) []byte {
	const size = 1024
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	end, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-size, 0), size))
	return end
}

// lastActivity looks at several records, because a message that is written again keeps its first time.
func lastActivity(edges *jsonl.Edges) time.Time {
	const enough = 4
	var latest time.Time
	dated := 0
	for record := range edges.Backward() {
		at := kit.Later(record.Get("timestamp").Time(), record.Get("$set", "lastUpdated").Time())
		for call := range record.Get("toolCalls").Items() {
			at = kit.Later(at, call.Get("timestamp").Time())
		}
		if !at.IsZero() {
			latest = kit.Later(latest, at)
			dated++
		}
		if dated == enough {
			break
		}
	}
	if latest.IsZero() {
		return edges.FileTime()
	}
	return latest
}
