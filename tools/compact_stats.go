package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"mcp-recover/evidence/project/compact"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// CompactStats reports the caller's edit count and context size, and whether to compact. Only a reset writes.
var CompactStats = Tool[schemas.CompactArgs, *schemas.CompactStats]{
	name: "compact_stats", title: "Decide when to compact", budget: 1000, run: compactStats, writes: true,
	description: "Whether to compact now or wait, from your context size, edit count and open work. Call at a phase boundary or when asked. Does not compact.",
}

const maxWIPTitles = 5

func compactStats(ctx context.Context, c *call, args schemas.CompactArgs) (*schemas.CompactStats, error) {
	if err := checkSessionID(args.SessionID); err != nil {
		return nil, err
	}
	result := &schemas.CompactStats{Status: schemas.StatusOK}
	c.Caller.SessionID = args.SessionID
	own := c.ownOrSkipped(ctx, &result.Notes)
	edits := compact.Counter{Root: c.Workspace.Root, Session: c.counterSession(args.SessionID, own)}
	if args.Action == schemas.ActionReset {
		if err := edits.Reset(own.Edits); err != nil {
			return nil, fmt.Errorf("the counter was not reset: %w", err)
		}
	}
	reading := readCounter(edits, own, result)
	schedule, warnings := compact.ScheduleFrom(c.Env)
	result.Warnings = append(result.Warnings, warnings...)
	result.Threshold = schedule.Threshold
	result.Interval = schedule.Interval
	result.NextReminderAt = schedule.Next(reading.Count)

	state := compact.ReadHarness(c.Env, c.Workspace, &result.Notes)
	result.Suppressed = state.Suppression()
	result.WIPCount = len(state.WIP)
	for _, task := range state.WIP[:min(len(state.WIP), maxWIPTitles)] {
		result.WIPTasks = append(result.WIPTasks, task.Title)
	}
	if started := cmp.Or(state.Started, own.Started); !started.IsZero() {
		result.SessionAge = max(int(c.Env.Now().Sub(started).Minutes()), 0)
	}
	moment := momentOf(own, reading, result, c.Env.Now())
	addSizes(result, moment, own.Limit.ResetsAt)
	advice := compact.Advise(moment)
	result.Recommendation = advice.Timing
	result.Reasons = advice.Reasons
	if cmp.Or(args.Action, schemas.ActionSuggest) == schemas.ActionSuggest {
		result.Preserve = advice.Preserve
	}
	c.fit(ctx, result, render.KeepFirst("wip_tasks", &result.WIPTasks, 0))
	return result, nil
}

// ownOrSkipped returns the calling session, or an empty one with the reason in notes.
func (c *call) ownOrSkipped(ctx context.Context, notes *schemas.Notes) *recovery.Own {
	own, err := recovery.FindOwn(ctx, c.Setting)
	if err != nil {
		notes.Skip("your transcript", err.Error())
		return &recovery.Own{}
	}
	notes.Warnings = append(notes.Warnings, own.Problems...)
	return own
}

// counterSession names the caller's counter. An argument may be only the start of the transcript's id.
func (c *call) counterSession(argument string, own *recovery.Own) string {
	ids := []string{c.Env.Get("CLAUDE_SESSION_ID"), own.SessionID, c.Env.Get("CLAUDE_CODE_SESSION_ID")}
	if argument != "" {
		ids = []string{own.SessionID, argument}
	}
	for _, id := range ids {
		if compact.ValidSession(id) {
			return id
		}
	}
	return compact.Shared
}

// readCounter adds the count of edits, and where it came from, to result.
func readCounter(edits compact.Counter, own *recovery.Own, result *schemas.CompactStats) compact.Reading {
	reading, err := edits.Read(own.Edits)
	if err != nil {
		result.Warn(err.Error() + "; counted as 0")
	}
	result.Count = reading.Count
	result.CountedFrom = reading.File
	if reading.File == "" && own.SessionID != "" {
		result.CountedFrom = "transcript"
	}
	if result.CountedFrom == "" && edits.Session == compact.Shared {
		if others := edits.Others(); len(others) > 0 {
			result.Warn("other sessions have counters here; give the session id of one: " + strings.Join(others[:min(len(others), 3)], ", "))
		}
	}
	return reading
}

// momentOf gathers all that the advice rests on.
func momentOf(own *recovery.Own, reading compact.Reading, stats *schemas.CompactStats, now time.Time) compact.Moment {
	moment := compact.Moment{
		Count:        stats.Count,
		Threshold:    stats.Threshold,
		Suppressed:   stats.Suppressed,
		WIPCount:     stats.WIPCount,
		Tokens:       own.Tokens,
		Window:       own.Window,
		Compacted:    own.Compactions > 0,
		FailingCheck: own.FailingCheck,
		OpenStep:     own.OpenStep,
		AtBoundary:   own.AtBoundary,
		Directions:   own.Directions,
	}
	// The hook heard of the window at the last edit. A context that has outgrown it is another model's.
	if moment.Window == 0 && reading.Window >= own.Tokens {
		moment.Window = reading.Window
	}
	if own.Limit.ResetsAt.IsZero() || own.Limit.ResetsAt.After(now) {
		moment.LimitPercent = int(own.Limit.Percent)
	}
	return moment
}

// addSizes adds the context's size and the usage limit to result, where they are known.
func addSizes(result *schemas.CompactStats, moment compact.Moment, limitResets time.Time) {
	if moment.Tokens > 0 {
		result.Context = &schemas.ContextSize{Tokens: moment.Tokens, Window: moment.Window}
		if moment.Window > 0 {
			result.Context.Percent = new(moment.Percent())
		}
	}
	if moment.LimitPercent > 0 {
		result.UsageLimit = &schemas.UsageLimit{Percent: moment.LimitPercent, ResetsAt: schemas.Timestamp(limitResets)}
	}
}
