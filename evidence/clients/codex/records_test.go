package codex_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/codex"
)

const paginated = `"history_mode":"paginated"`

var (
	morning = time.Date(2025, 3, 1, 8, 0, 0, 0, time.UTC)
	started = event("task_started", `"turn_id":"t"`)
	ownFile = fileOf(0, "abcd")
)

func fileOf(minute int, ids string) string {
	return fmt.Sprintf(".codex/sessions/2025/03/01/rollout-2025-03-01T08-%02d-00-%s.jsonl", minute, ids)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// rollout numbers records, given as JSON members, and dates them a second apart.
func rollout(records ...string) string {
	var text strings.Builder
	for i, record := range strings.Split(strings.Join(records, "\n"), "\n") {
		at := morning.Add(time.Duration(i) * time.Second).Format(time.RFC3339)
		fmt.Fprintf(&text, `{%s,"timestamp":%q,"ordinal":%d}`+"\n", record, at, i)
	}
	return text.String()
}

// meta opens a rollout. The members in more come first, and so prevail.
func meta(id string, more ...string) string {
	members := slices.Concat(more, []string{fmt.Sprintf(`"id":%q,"cwd":%q,"base_instructions":{}`, id, clienttest.Dir)})
	return `"type":"session_meta","payload":{` + strings.Join(members, ",") + `}`
}

func event(kind, rest string) string {
	return fmt.Sprintf(`"type":"event_msg","payload":{"type":%q,%s}`, kind, rest)
}

func item(kind, rest string) string {
	return event("item_completed", fmt.Sprintf(`"item":{"type":%q,%s}`, kind, rest))
}

func response(kind, rest string) string {
	return fmt.Sprintf(`"type":"response_item","payload":{"type":%q,%s}`, kind, rest)
}

func message(role, text string) string {
	return response("message", fmt.Sprintf(`"role":%q,"content":[{"text":%s}]`, role, quote(text)))
}

func typed(text string) string { return event("user_message", `"message":`+quote(text)) }
func ask(text string) string   { return started + "\n" + typed(text) }

func done(text string) string {
	return message("assistant", text) + "\n" + event("task_complete", `"last_agent_message":"x"`)
}

// call starts a tool. Its id is its name.
func call(name, arguments string) string {
	return response("function_call", fmt.Sprintf(`"call_id":%q,"name":%q,"arguments":%s`, name, name, quote(arguments)))
}

func output(id, text string) string {
	return response("function_call_output", fmt.Sprintf(`"call_id":%q,"output":%s`, id, quote(text)))
}

func tool(name, arguments, text string) string {
	return call(name, arguments) + "\n" + output(name, text)
}

func readFiles(t *testing.T, files clienttest.Files) clienttest.Reading {
	t.Helper()
	source := codex.New(files.Home(t))
	r := clienttest.Read(t, source, clienttest.Only(t, source, "abcd"))
	r.WantWellFormed(t)
	return r
}

// read puts a first record before records that have none.
func read(t *testing.T, records ...string) clienttest.Reading {
	t.Helper()
	if !strings.Contains(records[0], "session_meta") {
		records = append([]string{meta("abcd")}, records...)
	}
	return readFiles(t, clienttest.Files{ownFile: rollout(records...)})
}

// translations are records, and the lines of Reading.Lines that they give, joined with |.
type translations map[string]struct {
	records []string
	want    string
}

func (tests translations) run(t *testing.T) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { read(t, test.records...).Want(t, strings.Split(test.want, "|")...) })
	}
}
