package recent

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
)

const id = "7c7c7c7c-0000-4000-8000-000000000007"

var source = `{"mode":"continue","source":{"client":"codex","session_id":"` + id + `"}}`

func TestWhatNamesASessionAsASource(t *testing.T) {
	for text, want := range map[string]bool{
		source:                               true,
		strconv.Quote(source):                true,
		strconv.Quote(strconv.Quote(source)): true,
		history.HandoverOpening("codex", id): true,
		`{"source": {"session_id": "` + id + `", "client": "codex"}}`:     true,
		`{"id":"child","session_id":"` + id + `","source":"subagent"}`:    false,
		`{"client":"codex","text":"look at session ` + id + `"}`:          false,
		`{"mode":"continue","source":{"client":"codex","session_id":"x"}`: false,
	} {
		if got := holdsSource([]byte(text), []byte(id)); got != want {
			t.Errorf("%s: %t", text, got)
		}
	}
}

func filler(bytes int, at time.Time) string {
	line := fmt.Sprintf(`{"timestamp":%q,"text":%q}`+"\n", at.Format(time.RFC3339), strings.Repeat("x", 150))
	return strings.Repeat(line, bytes/len(line))
}

func minute(n int) time.Time { return time.Date(2025, 3, 1, 8, n, 0, 0, time.UTC) }

func TestASourceIsFoundAcrossTheEdgeOfAChunk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		after := chunkBytes*(1+random.IntN(2)) - random.IntN(2*len(source))
		log := strings.Repeat(" ", random.IntN(chunkBytes)) + source + strings.Repeat(" ", after)
		if !search(strings.NewReader(log), int64(len(log)), []byte(id), minute(0)) {
			t.Fatalf("missed %d bytes before the end", after)
		}
	}
}

func TestOnlyTheOldMiddleOfALongLogIsPassedOver(t *testing.T) {
	old := filler(3<<20, minute(1))
	fresh := filler(3<<20, minute(9))
	for name, test := range map[string]struct {
		log  string
		want bool
	}{
		"at its start":           {source + old + fresh, true},
		"long ago in its midst":  {old + source + old + fresh, false},
		"lately, far back":       {old + source + fresh + fresh, true},
		"long ago, near the end": {old + source + filler(1<<20, minute(1)), true},
	} {
		if got := search(strings.NewReader(test.log), int64(len(test.log)), []byte(id), minute(5)); got != test.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

// The records of the clients that run the hook, without their times.
const (
	claudePrompt = `"type":"user","message":{"content":"Go on"}`
	claudeReply  = `"type":"assistant","message":{"model":"m","stop_reason":"tool_use"}`
	claudeFinish = `"type":"assistant","message":{"model":"m","stop_reason":"end_turn"}`
	claudeResult = `"type":"user","message":{"content":[{"type":"tool_result"}]}`
	claudeLimit  = `"type":"assistant","message":{"model":"<synthetic>"}`
	claudeReset  = `"type":"user","isMeta":true,"origin":{"kind":"auto-continuation"},"message":{"content":"The limit has reset"}`
	claudeModel  = `"type":"user","message":{"content":"<command-name>/model</command-name>"}`
	claudeTitle  = `"type":"ai-title"`
	codexStart   = `"type":"event_msg","payload":{"type":"task_started"}`
	codexPrompt  = `"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage"}}`
	codexCall    = `"type":"response_item","payload":{"type":"custom_tool_call"}`
	codexLimit   = `"type":"event_msg","payload":{"type":"task_complete","last_agent_message":"So far","error":{"message":"limit"}}`
	codexFinish  = `"type":"event_msg","payload":{"type":"task_complete","last_agent_message":"Done"}`
	geminiPrompt = `"type":"user","content":[{"text":"Go on"}]`
	geminiReply  = `"type":"gemini","tokens":{"input":9}`
	geminiResult = `"type":"user","content":[{"functionResponse":{}}]`
	geminiStock  = `"type":"gemini","content":"Got it."`
)

func notice(to string, at int) string {
	return `"type":"attachment","attachment":{"content":["` + NoticeOpening(to, minute(at)) + `: news"]}`
}

// logOf dates the first record at minute 1, the second at minute 2, and so on.
func logOf(records ...string) string {
	var log strings.Builder
	for i, record := range records {
		fmt.Fprintf(&log, "{%s,\"timestamp\":%q}\n", record, minute(i+1).Format(time.RFC3339))
	}
	return log.String()
}

func TestInformedUntil(t *testing.T) {
	longResult := claudeResult + `,"toolUseResult":"` + strings.Repeat("x", maxLookBack) + `"`
	for name, test := range map[string]struct {
		log    string
		minute int
	}{
		"the last answered prompt":    {logOf(claudePrompt, claudeFinish, claudePrompt, claudeReply, claudeResult, claudeLimit), 3},
		"not one that met the limit":  {logOf(claudePrompt, claudeReply, claudeLimit, claudePrompt, claudeLimit), 1},
		"not the client's commands":   {logOf(claudePrompt, claudeFinish, claudeModel, claudeModel), 1},
		"not the client's own prompt": {logOf(claudePrompt, claudeLimit, claudeReset, claudeFinish), 1},
		"the start, with no answer":   {logOf(claudeTitle, claudePrompt, claudeLimit, claudePrompt, claudeLimit), 2},
		"a later notice":              {logOf(claudePrompt, claudeLimit, claudeReset, notice(id, 3), claudeFinish), 3},
		"not a copy of an older one":  {logOf(claudePrompt, claudeFinish, claudePrompt, notice(id, 1), claudeFinish), 3},
		"not another session's":       {logOf(claudePrompt, claudeReply, notice("other", 3)), 1},
		"part of a very long turn":    {logOf(claudePrompt, claudeReply, longResult, claudeFinish), 3},
		"Codex":                       {logOf(codexStart, codexPrompt, codexCall, codexLimit, codexStart, codexPrompt), 2},
		"Gemini CLI":                  {logOf(geminiPrompt, geminiReply, geminiResult, geminiReply, geminiPrompt, geminiStock), 1},
	} {
		if got := InformedUntil(writeLog(t, test.log), id); !got.Equal(minute(test.minute)) {
			t.Errorf("%s: %s, want minute %d", name, got, test.minute)
		}
	}
	for _, path := range []string{"", t.TempDir(), writeLog(t, ""), writeLog(t, logOf(claudeTitle)+"{junk")} {
		if got := InformedUntil(path, id); !got.IsZero() {
			t.Errorf("%q: %s", path, got)
		}
	}
}

func TestIsFinished(t *testing.T) {
	for log, want := range map[string]bool{
		logOf(claudePrompt, claudeFinish, claudeTitle):          true,
		logOf(claudePrompt, claudeFinish, claudePrompt):         false,
		logOf(claudePrompt, claudeReply, claudeLimit):           false,
		logOf(codexStart, codexPrompt, codexFinish):             true,
		logOf(codexStart, codexPrompt, codexLimit):              false,
		logOf(codexStart, codexPrompt, codexFinish, codexStart): false,
		logOf(`"type":"message"`):                               false,
	} {
		if got := isFinished(writeLog(t, log)); got != want {
			t.Errorf("%s: %t", log, got)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(logOf(claudePrompt, notice(id, 2), codexFinish, geminiPrompt) + source)
	f.Fuzz(func(t *testing.T, log string) {
		path := writeLog(t, log)
		InformedUntil(path, id)
		isFinished(path)
		if namesAsSource(path, id, minute(0)) && !strings.Contains(log, id) {
			t.Error("an id was found that is not there")
		}
	})
}
