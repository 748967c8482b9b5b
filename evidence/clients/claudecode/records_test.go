package claudecode_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/clients/clienttest"
)

const (
	project  = ".claude/projects/-srv-orchard/"
	ownFile  = project + "abcd.jsonl"
	planFile = "/home/u/.claude/plans/frost.md"
	byHuman  = `"origin":{"kind":"human"}`
	isMeta   = `"isMeta":true`
)

var morning = time.Date(2025, 3, 1, 8, 0, 0, 0, time.UTC)

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(quoted))
}

// transcript completes records, given as JSON members, into a chain whose uuids
// are id-1, id-2 and so on, a second apart. Members that are given come first and so
// prevail. A record that is given in braces stays as it is.
func transcript(id string, records ...string) string {
	var text strings.Builder
	parent := "null"
	for i, record := range strings.Split(strings.Join(records, "\n"), "\n") {
		if strings.HasPrefix(record, "{") {
			text.WriteString(record + "\n")
			continue
		}
		uuid := fmt.Sprintf(`"%s-%d"`, id, i+1)
		at := morning.Add(time.Duration(i+1) * time.Second).Format(time.RFC3339)
		fmt.Fprintf(&text, `{%s,"uuid":%s,"parentUuid":%s,"sessionId":%q,"cwd":%q,"timestamp":%q}`+"\n", record, uuid, parent, id, clienttest.Dir, at)
		parent = uuid
	}
	return text.String()
}

func members(first string, more []string) string {
	return strings.Join(append([]string{first}, more...), ",")
}

func userBlocks(blocks string, more ...string) string {
	return members(`"type":"user","message":{"content":[`+blocks+`]}`, more)
}

func user(text string, more ...string) string {
	return members(`"type":"user","message":{"content":`+quote(text)+`}`, more)
}

func textBlock(text string) string { return `{"type":"text","text":` + quote(text) + `}` }

func reply(text string, more ...string) string {
	return members(`"type":"assistant","message":{"content":[`+textBlock(text)+`]}`, more)
}

func apiError(text string, more ...string) string {
	return reply(text, append(more, `"isApiErrorMessage":true`)...)
}

// call starts a tool. Its id is its name.
func call(name, input string) string {
	return fmt.Sprintf(`"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, name, name, input)
}

func tool(name, input, output, details string) string {
	result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, name, quote(output))
	return call(name, input) + "\n" + userBlocks(result, `"toolUseResult":`+details)
}

func failing(name, input, output string, more ...string) string {
	result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s,"is_error":true}`, name, quote(output))
	return call(name, input) + "\n" + userBlocks(result, more...)
}

func queued(operation, text string) string {
	return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"content":%s}`, operation, quote(text))
}

func attachment(kind, rest string) string {
	return fmt.Sprintf(`"type":"attachment","attachment":{"type":%q,%s}`, kind, rest)
}

func compaction(summary string, more ...string) string {
	return members(`"type":"system","subtype":"compact_boundary","parentUuid":null`, more) + "\n" + user(summary, `"isCompactSummary":true`)
}

func readFiles(t *testing.T, files clienttest.Files) clienttest.Reading {
	t.Helper()
	source := claudecode.New(files.Home(t))
	r := clienttest.Read(t, source, clienttest.Only(t, source, "abcd"))
	r.WantWellFormed(t)
	return r
}

func read(t *testing.T, records ...string) clienttest.Reading {
	t.Helper()
	return readFiles(t, clienttest.Files{ownFile: transcript("abcd", records...)})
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
