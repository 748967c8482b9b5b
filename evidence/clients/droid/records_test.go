package droid_test

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/droid"
	"mcp-recover/internal/fixture"
)

const folder = ".factory/sessions/-srv-orchard/"

// header opens a session's file. fields is empty or ends with a comma.
func header(id, fields string) string {
	return `{"type":"session_start","id":"` + id + `",` + fields + `"cwd":"/srv/orchard"}` + "\n"
}

// log records events in the given minute.
func log(minute int, records ...string) string {
	var lines strings.Builder
	for i, record := range records {
		fmt.Fprintf(&lines, `{%s,"id":"m%d","timestamp":"2025-03-01T08:%02d:00.000Z"}`+"\n", record, i, minute)
	}
	return lines.String()
}

func read(t testing.TB, records ...string) clienttest.Reading {
	return readHome(t, clienttest.Files{folder + "s1.jsonl": header("s1", "") + log(0, records...)})
}

func readHome(t testing.TB, files clienttest.Files) clienttest.Reading {
	source := droid.New(files.Home(t))
	return clienttest.Read(t, source, clienttest.Only(t, source, "s1"))
}

func message(role, fields string) string {
	return `"type":"message","message":{"role":"` + role + `",` + fields + `}`
}

func text(words string) string {
	return `"content":[{"type":"text","text":` + fixture.Quote(words) + `}]`
}

func user(words string) string { return message("user", text(words)) }

func hidden(visibility, words string) string {
	return message("user", text(words)+`,"visibility":"`+visibility+`"`)
}

func reply(words string) string { return message("assistant", text(words)) }

func call(name, input string) string {
	return message("assistant", `"content":[{"type":"tool_use","id":"c","name":"`+name+`","input":`+input+`}]`)
}

func result(isError bool, words string) string {
	return message("user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":"c","is_error":%t,"content":%s}]`, isError, fixture.Quote(words)))
}

func outcome(reason string) string { return `"type":"agent_turn_outcome","reason":"` + reason + `"` }

func compaction(kind string) string {
	return `"type":"compaction_state","summaryText":"So far.","summaryKind":"` + kind + `"`
}

func bulk(int) string {
	return log(9, call("Read", `{"file_path":"a.go"}`), result(false, strings.Repeat("a line of code\n", 100)))
}
