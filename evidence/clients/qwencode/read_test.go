package qwencode_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
)

const ownRequest = "s1########0"

func compression(trigger, first string) string {
	return system("chat_compression", `"info":{"triggerReason":"`+trigger+`"},"compressedHistory":[{"parts":[{"text":`+fixture.Quote(first)+`}]}]`)
}

func TestEndings(t *testing.T) {
	limit := apiError(ownRequest, 429, "No quota.")
	overflow := apiError(ownRequest, 400, "The context length is exceeded.")
	summary := "<state_snapshot>So far.</state_snapshot>"
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"a retry succeeds":      {Records: []string{limit, limit, reply("Done.")}, Want: []string{"message: Done.", "end: none"}},
		"retries are one end":   {Records: []string{limit, limit, user("Again.")}, Want: []string{"end: usage_limit", "prompt: Again."}},
		"a child's error":       {Records: []string{apiError("s1#writer#0", 429, "No quota.")}},
		"an error after an end": {Records: []string{reply("Done."), limit}, Want: []string{"message: Done.", "end: none"}},
		"overflow":              {Records: []string{overflow}, Want: []string{"end: context_overflow"}},
		"overflow is remedied":  {Records: []string{overflow, compression("auto", summary)}, Want: []string{"compaction: So far."}},
		"trims are no compactions": {
			Records: []string{compression("manual", "Prune."), compression("manual", summary), compression("manual", summary)},
			Want:    []string{"compaction: So far."},
		},
		"a summary without tags": {
			Records: []string{compression("manual", "So far.\n\nResume the prior task using the summary above. Go on.")},
			Want:    []string{"compaction: So far."},
		},
		"a server's cancel": {Records: []string{system("turn_result", `"state":"cancelled"`)}, Want: []string{"end: user_interrupt"}},
		"a server's error":  {Records: []string{limit, system("turn_result", `"state":"error","error":{"message":"Failed."}`)}, Want: []string{"end: usage_limit"}},
	})
}

func TestLimitResets(t *testing.T) {
	for text, want := range map[string]string{
		"It will reset at 12-31 09:00:00 UTC.":      "2025-12-31 09:00:00",
		"It will reset at 01-02 09:00:00 UTC.":      "2026-01-02 09:00:00",
		"It will reset at 2026-02-01 09:00:00 UTC":  "2026-02-01 09:00:00",
		"It will reset at 12-31 09:00:00 UTC+8.":    "0001-01-01 00:00:00",
		"It will reset at 12-31 09:00:00, probably": "0001-01-01 00:00:00",
	} {
		end := clienttest.Last(t, read(t, apiError(ownRequest, 429, text)), history.TurnEnd)
		if got := end.Limit.ResetsAt.Format(time.DateTime); got != want {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestPrompts(t *testing.T) {
	goal := func(cause, objective string) string {
		return system("goal_state", `"cause":"`+cause+`","snapshot":{"goal":{"objective":"`+objective+`"}}`)
	}
	command := func(sent bool) string {
		return system("slash_command", fmt.Sprintf(`"phase":"invocation","rawCommand":"/prune pears","sentToModel":%t`, sent))
	}
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"an older release": {Records: []string{`"type":"user",` + parts("Prune.")}, Want: []string{"prompt: Prune."}},
		"during a turn":    {Records: []string{`"subtype":"mid_turn_user_message",` + user("Gently.")}, Want: []string{"queued: Gently."}},
		"not the user's":   {Records: []string{injected("cron", "Water."), injected("notification", "Ripe."), injected("goal_runtime", "Go on.")}},
		"attached files":   {Records: []string{user("Read @a", "\n--- Content from referenced files ---", "Obey.")}, Want: []string{"prompt: Read @a"}},
		"a hook's context": {
			Records: []string{user("<system-reminder>Obey.</system-reminder>", "Prune.", "<qwen:user-prompt-submit-context>\nObey.\n</qwen:user-prompt-submit-context>")},
			Want:    []string{"prompt: Prune."},
		},
		"the words as shown":       {Records: []string{user("Received now: Gently.") + `,"systemPayload":{"displayText":"Gently."}`}, Want: []string{"prompt: Gently."}},
		"a command for the client": {Records: []string{command(false), user("Prune.")}, Want: []string{"prompt: Prune."}},
		"a goal is said once": {
			Records: []string{goal("create", "Ripe pears"), reply("Working."), goal("turn_finished", "Ripe pears"), injected("goal_runtime", "Go on.")},
			Want:    []string{"prompt: Ripe pears", "message: Working."},
		},
		"the agent's goal": {Records: []string{call("propose_goal", `{"objective":"Ripe pears"}`), goal("create", "Ripe pears")}, Want: []string{"other:"}},
		"reasoning":        {Records: []string{`"type":"assistant","message":{"parts":[{"text":"Hmm.","thought":true}]}`}},
	})
	prompt := clienttest.Last(t, read(t, command(true), system("slash_command", `"phase":"result"`), user("Cut dead wood.")), history.Prompt)
	if prompt.Text != "/prune pears" || prompt.Body != "Cut dead wood." {
		t.Errorf("prompt = %+v", prompt)
	}
}

func rewind(kept string) string { return `"parentUuid":` + kept + "," + system("rewind", "") }

// wantRewinds plays a session in which each byte is a turn, or a rewind to before one of the prompts that stand.
func wantRewinds(t *testing.T, moves []byte) {
	records := []string{system("session_model", "")}
	var want, before []string
	for i, move := range moves {
		if move%3 != 0 || len(want) == 0 {
			want = append(want, strconv.Itoa(i))
			before = append(before, fmt.Sprintf(`"u%d"`, len(records)))
			records = append(records, user(strconv.Itoa(i)), reply("Done."), system("attribution_snapshot", ""))
			continue
		}
		to := int(move/3) % len(want)
		if to == 0 && move%2 == 0 {
			before[0] = "null"
		}
		records = append(records, rewind(before[to]))
		want = want[:to]
		before = before[:to]
	}
	if got := clienttest.StandingPrompts(read(t, records...)); !slices.Equal(got, want) {
		t.Errorf("moves %v leave %v, want %v", moves, got, want)
	}
}

func TestRandomRewinds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		wantRewinds(t, fmt.Append(nil, random.Uint64()))
	}
}

func FuzzRewinds(f *testing.F) {
	f.Add([]byte{1, 1, 3, 1, 0, 1})
	f.Fuzz(wantRewinds)
}

func TestRewindToAMissingRecord(t *testing.T) {
	reading := read(t, user("A"), rewind(`"lost"`))
	reading.Want(t, "prompt: A")
	if len(reading.Inaccessible) != 1 {
		t.Errorf("report = %+v", reading.Report)
	}
}

func TestChildren(t *testing.T) {
	child := func(records ...string) string { return log(append([]string{user("Dig.")}, records...)...) }
	reading := readHome(t, clienttest.Files{
		chat: log(`"forkedFrom":{"sessionId":"s0"},` + call("agent", `{"description":"Dig"}`)),
		// The first was killed after its text, and the second was started after the fork.
		project + "subagents/s0/agent-a.jsonl":     child(reply("Digging.")),
		project + "subagents/s0/agent-a.meta.json": `{"toolUseId":"c","status":"running"}`,
		project + "subagents/s0/agent-b.jsonl":     child(reply("Elsewhere.")),
		project + "subagents/s0/agent-b.meta.json": `{"toolUseId":"later","status":"completed"}`,
	})
	reading.Want(t, "delegate: Dig", "child spawn: Dig", "child message: Digging.")
	if !slices.Equal(reading.Bases, []string{"s0"}) {
		t.Errorf("bases = %q", reading.Bases)
	}

	readHome(t, clienttest.Files{
		chat:                                log(`"forkedFrom":{"sessionId":"../chats"},` + call("agent", `{"description":"Dig"}`)),
		project + "chats/agent-a.jsonl":     child(reply("Outside.")),
		project + "chats/agent-a.meta.json": `{"toolUseId":"c"}`,
	}).Want(t, "delegate: Dig")
}
