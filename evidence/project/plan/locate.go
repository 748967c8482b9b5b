package plan

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	planName     = "task_plan.md"
	progressName = "progress.md"
	findingsName = "findings.md"
	maxPlansRead = 5
)

// Found is a workspace's plan and the latest entry of its log. Either may be missing.
type Found struct {
	Plan        *Plan
	LastStopped string
}

type loader struct {
	ws      host.Workspace
	root    string // that no read may leave
	remarks *host.Remarks
}

// Load reads the plan nearest to the workspace's folder. What is missing or odd goes into remarks.
func Load(env host.Env, ws host.Workspace, remarks *host.Remarks) (found Found) {
	l := loader{ws: ws, root: ws.Root, remarks: remarks}
	folders := ws.Folders()
	if other := env.Get("PWF_PLAN_ROOT"); other != "" {
		l.root = files.Resolve(files.Absolute(ws.Dir, other))
		folders = []string{l.root}
	}
	summary := &schemas.TaskPlan{}
	exists := false
	for _, folder := range folders {
		candidates := l.candidates(folder, env.Get("PLAN_ID"))
		exists = exists || len(candidates) > 0
		if plan, path := l.choose(candidates); plan != nil {
			found.Plan = plan
			summary = &plan.Summary
			folders = []string{filepath.Dir(path)}
			findings, _ := files.Find(folders[0], findingsName)
			summary.FindingsPath = ws.Rel(findings)
			for _, remark := range plan.remarks {
				remark.Path = summary.Path
				remarks.Add(remark)
			}
			break
		}
	}
	if !exists {
		remarks.Skip(planName, fs.ErrNotExist)
	}
	for _, folder := range folders {
		if path, ok := files.Find(folder, progressName); ok {
			log, _ := l.read(path)
			found.LastStopped = latestEntry(redact.Lines(log))
			summary.ProgressPath = ws.Rel(path)
			return found
		}
	}
	remarks.Skip(progressName, fs.ErrNotExist)
	return found
}

func (l loader) read(path string) (string, bool) {
	file, err := files.Read(l.root, path)
	if err != nil {
		l.remarks.Skip(l.ws.Rel(path), err)
	}
	return file.Text, err == nil
}

type candidate struct {
	path     string
	modified time.Time
	pinned   bool // named by PLAN_ID
}

var (
	planID   = text.Regexp(`^\w[\w.-]*$`)
	idOfDate = text.Regexp(`^\d{4}-\d\d-\d\d`)
)

// newerThan trusts the dates in two plans' ids over file times, which a clone resets.
func (c candidate) newerThan(other candidate) bool {
	day := func(c candidate) string { return idOfDate().FindString(filepath.Base(filepath.Dir(c.path))) }
	if day(c) != "" && day(other) != "" && day(c) != day(other) {
		return day(c) > day(other)
	}
	return c.modified.Sub(other.modified) > time.Minute
}

// candidates lists a folder's plans in planning-with-files' order, then the places that people also use.
func (l loader) candidates(folder, pinnedID string) []candidate {
	var pointed string
	if path, ok := files.Find(folder, ".planning/.active_plan"); ok {
		pointed, _ = l.read(path)
	}
	var found []candidate
	for i, id := range []string{pinnedID, strings.TrimSpace(pointed)} {
		if planID().MatchString(id) {
			for _, plan := range planIn(folder, ".planning/"+id+"/") {
				plan.pinned = i == 0
				found = append(found, plan)
			}
		}
	}
	found = slices.Concat(found, l.plansUnder(folder, ".planning"),
		planIn(folder, ""), planIn(folder, ".planning/"), planIn(folder, "docs/"), l.plansUnder(folder, "planning/active"))
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(c candidate) bool {
		isRepeat := seen[c.path]
		seen[c.path] = true
		return isRepeat
	})
}

func planIn(folder, prefix string) []candidate {
	path, ok := files.Find(folder, prefix+planName)
	info, err := os.Lstat(path)
	if !ok || err != nil {
		return nil
	}
	return []candidate{{path: path, modified: info.ModTime()}}
}

// plansUnder lists the plans one level below a folder, the most recently changed first.
func (l loader) plansUnder(folder, parent string) []candidate {
	entries, _ := files.ReadDir(l.root, filepath.Join(folder, parent))
	var found []candidate
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && !entry.Type().IsRegular() {
			found = append(found, planIn(folder, parent+"/"+entry.Name()+"/")...)
		}
	}
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(b.modified.Truncate(time.Second).Compare(a.modified.Truncate(time.Second)), cmp.Compare(b.path, a.path))
	})
	return found
}

// choose takes the first readable plan. A pointer goes stale, so a finished
// plan gives way to a newer one with open work; otherwise that one is named.
func (l loader) choose(candidates []candidate) (chosen *Plan, path string) {
	var from candidate
	read := 0
	for _, next := range candidates {
		if mayReplace := !from.pinned && next.newerThan(from) && read < maxPlansRead; chosen != nil && !mayReplace {
			continue
		}
		content, ok := l.read(next.path)
		if !ok {
			continue
		}
		plan := parse(content)
		plan.Summary.Path = l.ws.Rel(next.path)
		read++
		switch {
		case chosen == nil:
		case plan.Phase == nil:
			continue
		case chosen.Phase != nil:
			l.remarks.Add(host.Remark{Kind: host.NewerPlanOpen, Path: plan.Summary.Path})
			continue
		default:
			l.remarks.Add(host.Remark{Kind: host.NewerPlanChosen, Path: chosen.Summary.Path, Found: plan.Summary.Path})
		}
		chosen = plan
		from = next
	}
	return chosen, from.path
}
