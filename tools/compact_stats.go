package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/compact"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// CompactStats reports the caller's edit count and context size, and whether to compact. Only a reset writes.
var CompactStats = Tool[schemas.CompactArgs, *schemas.CompactStats]{
	name: "compact_stats", title: "Decide when to compact", budget: 1000, run: compactStats, writes: true,
	description: "Whether to compact now or wait, from your context size, edit count and open work. Call at a phase boundary or when asked. Does not compact.",
}

func compactStats(ctx context.Context, c *call, args schemas.CompactArgs) (*schemas.CompactStats, error) {
	if err := checkSessionID(args.SessionID); err != nil {
		return nil, err
	}
	result := &schemas.CompactStats{Status: schemas.StatusOK}
	c.Caller.SessionID = args.SessionID
	ownID, work := "", &task.Task{Timeline: &timeline.Timeline{}}
	if own := c.ownOrSkipped(ctx, &result.Notes); own != nil {
		ownID, work = own.Thread.ID, own.Task
	}
	record := work.Timeline
	edits := compact.Counter{Root: c.Workspace.Root, Session: c.counterSession(args.SessionID, ownID)}
	if args.Action == schemas.ActionReset {
		if err := edits.Reset(record.EditCalls); err != nil {
			return nil, fmt.Errorf("the counter was not reset: %w", err)
		}
	}
	var remarks host.Remarks
	reading := readCounter(edits, ownID, record.EditCalls, result, &remarks)
	schedule := compact.ScheduleFrom(c.Env, &remarks)
	harness := compact.ReadHarness(c.Env, c.Workspace, &remarks)
	render.AddRemarks(&result.Notes, remarks)
	result.WIPCount = harness.Tasks
	result.WIPTasks = harness.Titles
	result.Threshold = schedule.Threshold
	result.Interval = schedule.Interval
	result.NextReminderAt = schedule.Next(reading.Count)
	if started := cmp.Or(harness.Started, record.Started); !started.IsZero() {
		result.SessionAge = max(int(c.Env.Now().Sub(started).Minutes()), 0)
	}
	if limit := record.Limit; limit.Percent >= 1 && (limit.ResetsAt.IsZero() || limit.ResetsAt.After(c.Env.Now())) {
		result.UsageLimit = &schemas.UsageLimit{Percent: int(limit.Percent), ResetsAt: schemas.Timestamp(limit.ResetsAt)}
	}
	render.AdviseOnCompacting(momentOf(work, reading.Window, harness.Hold, result))
	if cmp.Or(args.Action, schemas.ActionSuggest) != schemas.ActionSuggest {
		result.Preserve = nil
	}
	c.fit(ctx, result, render.KeepFirst("wip_tasks", &result.WIPTasks, 0))
	return result, nil
}

// ownOrSkipped returns the calling session, or nil with the reason in notes.
func (c *call) ownOrSkipped(ctx context.Context, notes *schemas.Notes) *recovery.Findings {
	own, err := recovery.FindOwn(ctx, c.Setting)
	if err != nil {
		notes.Skipped = append(notes.Skipped, "your transcript: "+render.Error(err))
		return nil
	}
	notes.Warnings = append(notes.Warnings, render.Problems(own.Thread.Report.Problems)...)
	return own
}

// counterSession names the caller's counter. An argument may be only the start of the transcript's id.
func (c *call) counterSession(argument, ownID string) string {
	ids := []string{c.Env.Get("CLAUDE_SESSION_ID"), ownID, c.Env.Get("CLAUDE_CODE_SESSION_ID")}
	if argument != "" {
		ids = []string{ownID, argument}
	}
	for _, id := range ids {
		if compact.ValidSession(id) {
			return id
		}
	}
	return compact.Shared
}

// readCounter adds the count of edits, and where it came from, to result.
func readCounter(edits compact.Counter, ownID string, recorded int, result *schemas.CompactStats, remarks *host.Remarks) compact.Reading {
	reading, err := edits.Read(recorded)
	remarks.AddIf(err != nil, host.Remark{Kind: host.CounterUnread, Err: err})
	result.Count = reading.Count
	result.CountedFrom = reading.File
	if reading.File == "" && ownID != "" {
		result.CountedFrom = "transcript"
	}
	if result.CountedFrom == "" && edits.Session == compact.Shared {
		others := edits.Others()
		remarks.AddIf(len(others) > 0, host.Remark{Kind: host.OtherCounters, Found: strings.Join(others[:min(len(others), 3)], ", ")})
	}
	return reading
}

// momentOf gathers all that the advice rests on, and adds the context's size to result.
func momentOf(work *task.Task, hookWindow int, hold compact.Hold, result *schemas.CompactStats) compact.Moment {
	record := work.Timeline
	moment := compact.Moment{
		CompactStats: result, Hold: hold, Tokens: record.Tokens, Window: record.Window,
		Compacted: record.Compactions > 0, AtBoundary: work.AtBoundary(), Directions: len(work.Directions),
	}
	if check := work.OpenCheck(); check != nil && check.Failed() {
		moment.FailingCheck = check.Command
	}
	if step := work.OpenStep(); step != nil && step.Status == schemas.StepInProgress {
		moment.OpenStep = step.Text
	}
	// The hook heard of the window at the last edit. A context that has outgrown it is another model's.
	if moment.Window == 0 && hookWindow >= record.Tokens {
		moment.Window = hookWindow
	}
	if moment.Tokens > 0 {
		result.Context = &schemas.ContextSize{Tokens: moment.Tokens, Window: moment.Window}
		if moment.Window > 0 {
			result.Context.Percent = new(moment.Percent())
		}
	}
	return moment
}
