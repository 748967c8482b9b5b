package tools

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var recoverSession = definition{
	name:  "recover_session",
	title: "Recover interrupted work",
	description: "Call first when asked to carry on, recover or take over work from another agent or session (usage limit, crash). " +
		"Reads the local history of Claude Code, Codex, Cursor, Copilot and other agents; returns the conversation, where it stopped, what is on disk, " +
		"the next step and what stands in its way. Needs no arguments. After your own compaction use resume_context.",
	alwaysLoad: true,
}

const recoveryBudget = 4000

// RecoverSession reports on the interrupted work that the caller most likely means.
func (s *Service) RecoverSession(ctx context.Context, caller history.Caller, args schemas.RecoverArgs) (*schemas.Recovery, error) {
	return s.recoverWithin(ctx, caller, args, render.Scope{Workspace: args.Workspace}, recovery.Request{})
}

// RecoverForHandover is RecoverSession for a person, who may name the session that they are typing in.
// If reopened is an earlier session of the thread, the conversation begins where that one stopped.
func (s *Service) RecoverForHandover(ctx context.Context, args schemas.RecoverArgs, reopened string) (*schemas.Recovery, error) {
	return s.recoverWithin(ctx, history.Caller{}, args, render.Scope{NewsFor: reopened}, recovery.Request{EvenOwn: true})
}

func (s *Service) recoverWithin(ctx context.Context, caller history.Caller, args schemas.RecoverArgs, scope render.Scope, request recovery.Request) (*schemas.Recovery, error) {
	c, err := begin(s, args, args.Common, recoveryBudget)
	if err != nil {
		return nil, err
	}
	if request.Anchors, err = s.anchors(args); err != nil {
		return nil, err
	}
	request.Evidence = args.Evidence
	request.Intent = args.Intent
	request.Abandoned = args.SourceAbandoned
	request.Confirmed = args.Confirmed
	report, err := recovery.Recover(ctx, s.setting(c, caller), request)
	if err != nil {
		return nil, err
	}
	result := render.Result(report, c.budget, scope)
	c.withhold(ctx, result)
	return result, nil
}

func (s *Service) anchors(args schemas.RecoverArgs) (anchors recovery.Anchors, err error) {
	anchors = recovery.Anchors{SessionID: args.SessionID, Client: args.Client, Query: strings.TrimSpace(args.Query)}
	if err := checkSessionName(args.SessionID); err != nil {
		return anchors, err
	}
	if length := utf8.RuneCountInString(args.Query); length > 1000 {
		return anchors, fmt.Errorf("query: at most 1,000 characters, got %d", length)
	}
	if args.Transcript != "" {
		anchors.Transcript = s.absolute(args.Transcript)
		if info, err := os.Stat(anchors.Transcript); err != nil || !info.Mode().IsRegular() {
			return anchors, fmt.Errorf("transcript: %.300s is not a file", args.Transcript)
		}
	}
	anchors.Since, err = parseSince(args.Since, s.Env.Now())
	return anchors, err
}

var timeUnits = map[string]time.Duration{
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hour": time.Hour,
	"d": 24 * time.Hour, "day": 24 * time.Hour, "w": 7 * 24 * time.Hour, "week": 7 * 24 * time.Hour,
}

func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, nil
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	span := strings.TrimSuffix(strings.ToLower(text), " ago")
	unit := strings.TrimLeft(span, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(span, unit), 10, 13)
	if length, known := timeUnits[strings.TrimSuffix(strings.TrimSpace(unit), "s")]; known && err == nil {
		return now.Add(-time.Duration(count) * length), nil
	}
	return time.Time{}, fmt.Errorf("since: %.60q is not a span (30m, 2h, 3d, 1w), today, yesterday, a date (2026-01-31) or an RFC 3339 time", text)
}
