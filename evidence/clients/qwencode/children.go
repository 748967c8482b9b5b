package qwencode

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// childFiles lists the transcripts of a session's subagents. Those from before a /cd stay under the launch folder's slug.
func childFiles(chat, launch, id string) []string {
	if !history.ValidID(id) {
		return nil
	}
	project := projectOf(chat)
	projects := filepath.Dir(project)
	slugs := []string{filepath.Base(project)}
	if launch != "" && !isFiledUnder(chat, launch) {
		slugs = append(slugs, slugOf(launch))
	}
	var list []string
	for _, slug := range slugs {
		folder := filepath.Join(projects, slug, "subagents", id)
		if !kit.Installed(folder) { // most have none, and this is the quickest way to learn it
			continue
		}
		entries, _ := files.ReadDir(projects, folder)
		for _, entry := range entries {
			if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".jsonl" {
				list = append(list, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return list
}

// childFile is a subagent's transcript, with the .meta.json beside it.
type childFile struct {
	path        string
	call        string
	task        string
	status      string
	created     string // RFC 3339
	isInherited bool   // a fork's base started it, perhaps after the fork
}

func readChildren(ctx context.Context, thread *kit.Thread, session history.Session, launch string) {
	var files []childFile
	for _, id := range append([]string{session.ID}, thread.Report.Bases...) {
		for _, path := range childFiles(session.Path, launch, id) {
			meta := kit.ReadJSON(filepath.Dir(path), strings.TrimSuffix(path, ".jsonl")+".meta.json")
			files = append(files, childFile{
				path:        path,
				call:        meta.Get("toolUseId").Text(),
				task:        meta.Get("description").Text(),
				status:      meta.Get("status").Text(),
				created:     meta.Get("createdAt").Text(),
				isInherited: id != session.ID,
			})
		}
	}
	// In this order a child is read before those that it started.
	slices.SortStableFunc(files, func(a, b childFile) int { return strings.Compare(a.created, b.created) })
	for _, file := range files {
		if ctx.Err() == nil && (!file.isInherited || thread.Children.IndexOfCall(file.call) >= 0) {
			readChild(ctx, thread, file)
		}
	}
}

func readChild(ctx context.Context, thread *kit.Thread, file childFile) {
	id := strings.TrimSuffix(filepath.Base(file.path), ".jsonl")
	child := newStream(thread, id)
	isSpawned := false
	thread.Scan(ctx, file.path, func(record jsonl.Value) {
		if !isSpawned {
			isSpawned = true
			brief := kit.BriefOf(history.TextOf(record.Get("message", "parts")))
			claimed := thread.Children.Claim(id, file.call, brief)
			claimed.Task = cmp.Or(file.task, claimed.Task)
			child.Advance(record.Get("timestamp"))
			child.Spawn(claimed)
		}
		child.translate(record)
	})
	if !isSpawned {
		return
	}
	switch file.status {
	case "running": // also after a kill; a child's text and its calls are separate records, so text proves no ending
		child.ending.Drop()
	case "completed":
		child.ending.Hold(&child.Stream, schemas.CauseNone, "")
	case "cancelled":
		child.ending.Hold(&child.Stream, schemas.CauseUserInterrupt, "")
	case "failed":
		child.ending.Hold(&child.Stream, schemas.CauseUnknown, "the subagent failed")
	}
	child.ending.Send(&child.Stream)
}
