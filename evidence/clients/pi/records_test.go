package pi_test

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/pi"
	"mcp-recover/internal/fixture"
)

const (
	folder = ".pi/agent/sessions/--srv-orchard--/"
	header = `{"type":"session","version":3,"id":"s1","timestamp":"2025-03-01T08:00:00.000Z","cwd":"/srv/orchard"}` + "\n"
)

// log gives entries the ids e1, e2 and so on. Each follows the one before, unless it names a parent itself.
func log(entries ...string) string {
	var lines strings.Builder
	for i, entry := range entries {
		parent := fmt.Sprintf(`"e%d"`, i)
		if i == 0 {
			parent = "null"
		}
		fmt.Fprintf(&lines, `{%s,"id":"e%d","parentId":%s,"timestamp":"2025-03-01T08:01:00.000Z"}`+"\n", entry, i+1, parent)
	}
	return lines.String()
}

// under makes an entry the child of entry number parent, or a root if that is 0.
func under(parent int, entry string) string {
	if parent == 0 {
		return `"parentId":null,` + entry
	}
	return fmt.Sprintf(`"parentId":"e%d",%s`, parent, entry)
}

func read(t testing.TB, entries ...string) clienttest.Reading {
	return readFile(t, header+log(entries...))
}

func readFile(t testing.TB, content string) clienttest.Reading {
	source := pi.New(clienttest.Files{folder + "0Z_s1.jsonl": content}.Home(t))
	return clienttest.Read(t, source, clienttest.Only(t, source, "s1"))
}

func message(role, fields string) string {
	return `"type":"message","message":{"role":"` + role + `",` + fields + `}`
}

func text(words string) string {
	return `"content":[{"type":"text","text":` + fixture.Quote(words) + `}]`
}

func user(words string) string { return message("user", text(words)) }

func reply(words string) string { return message("assistant", text(words)+`,"stopReason":"stop"`) }

func failure(words string) string {
	return message("assistant", `"content":[],"stopReason":"error","errorMessage":`+fixture.Quote(words))
}

func call(name, arguments string) string {
	return message("assistant", `"stopReason":"toolUse","content":[{"type":"toolCall","id":"c","name":"`+name+`","arguments":`+arguments+`}]`)
}

func result(words, fields string) string {
	return message("toolResult", `"toolCallId":"c",`+text(words)+","+fields)
}

// bulk is a long session in which every tenth step starts a branch.
func bulk(step int) string {
	parent := step - 1
	if step%10 == 9 {
		parent = step - 3
	}
	return fmt.Sprintf(`{"id":"a%d","parentId":"b%d",%s}`+"\n"+`{"id":"b%[1]d","parentId":"a%[1]d",%[4]s}`+"\n",
		step, parent, call("read", `{"path":"a.go"}`), result(strings.Repeat("a line of code\n", 100), `"isError":false`))
}
