package recent

import (
	"bytes"
	"io"
	"sync"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

const (
	// A log is searched at its start, where a takeover usually is, and from its
	// end back to the time in question, but at least for minTail.
	headBytes = 1 << 20
	minTail   = 2 << 20

	chunkBytes = 64 << 10
	// nearBytes is how far from a session's id the rest of a recovery's source is looked for.
	nearBytes = 1 << 10
)

var spareChunks = sync.Pool{New: func() any { return new([chunkBytes + 2*nearBytes]byte) }}

// Takeovers returns the files written after since in which another session may
// have taken over from this one: every database, and the logs that seem to say so.
func Takeovers(env host.Env, root, sessionID string, since time.Time) []File {
	here := project{root: root}
	return changed(env, since, func(file File) bool {
		if file.IsDatabase {
			return true
		}
		return !file.isLogOf(sessionID) && here.mayOwn(file.Path) && namesAsSource(file.Path, sessionID, since)
	})
}

func namesAsSource(path, sessionID string, since time.Time) bool {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return search(file, info.Size(), []byte(sessionID), since)
}

// search goes through a log from its end, in chunks that overlap.
func search(log io.ReaderAt, size int64, id []byte, since time.Time) bool {
	buffer, _ := spareChunks.Get().(*[chunkBytes + 2*nearBytes]byte)
	defer spareChunks.Put(buffer)
	for end := size; end > 0; {
		start := max(end-chunkBytes, 0)
		n, _ := log.ReadAt(buffer[:], start) // the last chunk is short
		if holdsSource(buffer[:n], id) {
			return true
		}
		end = start
		if end > headBytes && size-end >= minTail && isBefore(buffer[:n], since) {
			end = headBytes
		}
	}
	return false
}

func isBefore(chunk []byte, since time.Time) bool {
	at, err := time.Parse(time.RFC3339, jsonl.Peek(chunk, "timestamp"))
	return err == nil && at.Before(since)
}

// holdsSource looks for the id in a handover's first line ("… session ID.") or in
// a recovery's source ("client": …, "session_id": ID), however that is escaped.
// A subagent's or a fork's records name the id too, but with no client beside it.
func holdsSource(text, id []byte) bool {
	const keyBytes = 24
	for from := 0; ; {
		at := bytes.Index(text[from:], id)
		if at < 0 {
			return false
		}
		at += from
		key := text[max(at-keyBytes, 0):at]
		near := text[max(at-nearBytes, 0):min(at+nearBytes, len(text))]
		isHandover := bytes.HasSuffix(key, []byte(" session ")) && bytes.Contains(near, []byte("by mcp-recover"))
		hasClient := bytes.Contains(near, []byte(`"client"`)) || bytes.Contains(near, []byte(`"client\`))
		if isHandover || hasClient && bytes.Contains(key, []byte("session_id")) {
			return true
		}
		from = at + len(id)
	}
}
