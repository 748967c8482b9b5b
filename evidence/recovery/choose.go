package recovery

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

const (
	maxRead       = 300
	maxCandidates = 5
	// callerPatience is how old an open call to the tool in hand can be and still be this call.
	callerPatience = 2 * time.Minute
)

// Anchors are what the caller knows of the thread.
type Anchors struct {
	SessionID  string
	Client     schemas.Client
	Query      string
	Since      time.Time
	Transcript string // absolute
}

func (a Anchors) namesOne() bool { return a.SessionID != "" || a.Transcript != "" }

// choice is the outcome of reading and ranking.
type choice struct {
	ranked []*thread // the likeliest first
	seen   []*thread // also those that are out of the running
	own    *thread   // the caller's, if it was found
	level  schemas.Level
	reason string
	tied   bool
}

func (c *catalog) candidates(ctx context.Context, anchors Anchors) []entry {
	var entries []entry
	switch {
	case anchors.Transcript != "":
		entries = c.recognize(ctx, anchors.Transcript)
		c.searched = append(c.searched, anchors.Transcript)
		if len(entries) == 0 {
			c.problems = append(c.problems, whyUnrecognized(anchors.Transcript))
		}
		if len(entries) > 1 { // a database of many projects
			entries = slices.DeleteFunc(entries, func(e entry) bool { return !strings.HasPrefix(e.ID, anchors.SessionID) })
		}
	case anchors.SessionID != "":
		scope := c.scope(ctx)
		scope.IDPrefix, scope.Roots = anchors.SessionID, nil
		entries = byID(c.search(ctx, anchors.Client, scope), anchors.SessionID)
	default:
		entries = c.search(ctx, anchors.Client, c.scope(ctx))
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.Modified.Before(anchors.Since) })
}

func whyUnrecognized(path string) string {
	problem := path + ": not a history file of a supported client (" + strings.Join(schemas.Client("").Values(), ", ") + ")"
	start, err := jsonl.Start(path, 6)
	switch {
	case err != nil:
		return path + ": " + textfile.Reason(err)
	case string(start) == "SQLite":
		return problem + ", or a database that cannot be read in place because it is locked or lacks its -shm file"
	}
	return problem
}

// choose reads sessions, the latest first, until no older one could be a rival.
func (c *catalog) choose(ctx context.Context, anchors Anchors) choice {
	var chosen choice
	entries, ownIDs := c.candidates(ctx, anchors), c.callerIDs()
	named := anchors.namesOne() && (len(entries) == 1 || anchors.SessionID != "")
	for i, e := range entries {
		if i == maxRead || anchors.Query == "" && !named && c.isSettled(chosen.ranked, e) || ctx.Err() != nil {
			c.searched = append(c.searched, fmt.Sprintf("stopped before %d older session(s)", len(entries)-i))
			break
		}
		if slices.ContainsFunc(chosen.ranked, func(t *thread) bool { return t.includes(e.ID) }) {
			continue
		}
		t := c.read(ctx, e, anchors.Query)
		switch {
		case chosen.takeAsOwn(c, t, ownIDs):
		case (t.related || named) && t.trail.HasEvidence() && !t.lastActivity().Before(anchors.Since):
			chosen.ranked = append(chosen.ranked, t)
		case t.related || named:
			c.problems = append(c.problems, t.report.Problems...)
		}
	}
	chosen.seen, chosen.ranked = chosen.ranked, withoutEarlierLinks(chosen.ranked)
	c.rank(chosen.ranked)
	chosen.applyQuery(anchors.Query)
	chosen.judge(named)
	return chosen
}

func (c *choice) hasRead(id string) bool {
	return c.own != nil && c.own.ID == id || slices.ContainsFunc(c.seen, func(t *thread) bool { return t.ID == id })
}

// edited is false for a nil thread.
func (t *thread) edited(path string) bool {
	return t != nil && slices.ContainsFunc(t.trail.Files, func(file trajectory.File) bool { return file.Path == path })
}
