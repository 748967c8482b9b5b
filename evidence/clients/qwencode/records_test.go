package qwencode_test

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/qwencode"
	"mcp-recover/internal/fixture"
)

const (
	project = ".qwen/projects/-srv-orchard/"
	chat    = project + "chats/s1.jsonl"
)

// log gives records the uuids u1, u2 and so on, and the fields of the envelope that they lack.
func log(records ...string) string {
	var lines strings.Builder
	for i, record := range records {
		fmt.Fprintf(&lines, `{%s,"uuid":"u%d","sessionId":"s1","timestamp":"2025-12-30T08:00:00.000Z","cwd":"/srv/orchard"}`+"\n", record, i+1)
	}
	return lines.String()
}

func read(t testing.TB, records ...string) clienttest.Reading {
	return readHome(t, clienttest.Files{chat: log(records...)})
}

func readHome(t testing.TB, files clienttest.Files) clienttest.Reading {
	source := qwencode.New(files.Home(t))
	return clienttest.Read(t, source, clienttest.Only(t, source, "s1"))
}

func parts(texts ...string) string {
	for i, text := range texts {
		texts[i] = `{"text":` + fixture.Quote(text) + `}`
	}
	return `"message":{"parts":[` + strings.Join(texts, ",") + `]}`
}

func user(texts ...string) string { return `"type":"user","provenance":"real_user",` + parts(texts...) }

func injected(subtype, text string) string {
	return `"type":"user","provenance":"system","subtype":"` + subtype + `",` + parts(text)
}

func reply(text string) string { return `"type":"assistant",` + parts(text) }

func call(name, arguments string) string {
	return `"type":"assistant","message":{"parts":[{"functionCall":{"id":"c","name":"` + name + `","args":` + arguments + `}}]}`
}

// result has text under key, which is "output" or "error", and note as its toolCallResult.
func result(key, text, note string) string {
	return `"type":"tool_result","message":{"role":"user","parts":[{"functionResponse":{"id":"c","response":{"` + key + `":` +
		fixture.Quote(text) + `}}}]},"toolCallResult":{` + note + `}`
}

func system(subtype, payload string) string {
	return `"type":"system","subtype":"` + subtype + `","systemPayload":{` + payload + `}`
}

func apiError(request string, status int, text string) string {
	return system("ui_telemetry", fmt.Sprintf(`"uiEvent":{"event.name":"qwen-code.api_error","prompt_id":%q,"status_code":%d,"error_message":%q}`, request, status, text))
}

func bulk(int) string {
	return log(call("read_file", `{"file_path":"a.go"}`), system("ui_telemetry", ""), result("output", strings.Repeat("a line of code\n", 100), ""))
}
