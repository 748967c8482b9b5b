package vscode_test

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/vscode"
	"mcp-recover/evidence/history"
)

// BenchmarkRead reads 200 MB: 2,000 requests of 50 commands each.
func BenchmarkRead(b *testing.B) {
	output := `"terminalCommandState":{"exitCode":0},"terminalCommandOutput":{"text":"` + strings.Repeat(`ok \"frost\" 0.01s\r\n`, 80) + `"},`
	one := request("Go.", finished, slices.Repeat([]string{tool("c", "run_in_terminal", terminal(output))}, 50)...)
	for name, form := range map[string]struct{ opening, between, closing string }{
		"one line":     {`{"kind":0,"v":{"requests":[`, ",", "]}}\n"},
		"line by line": {`{"kind":2,"k":["requests"],"v":[`, "]}\n" + `{"kind":2,"k":["requests"],"v":[`, "]}\n"},
	} {
		b.Run(name, func(b *testing.B) {
			const requests = 2000
			home := clienttest.Files{chatFile + "l": ""}.Home(b)
			file, err := os.Create(filepath.Join(home.Dir, chatFile+"l"))
			if err != nil {
				b.Fatal(err)
			}
			out := bufio.NewWriter(file) // Flush reports what went wrong
			_, _ = out.WriteString(form.opening + one)
			for range requests - 1 {
				_, _ = out.WriteString(form.between + one)
			}
			_, _ = out.WriteString(form.closing)
			if err := errors.Join(out.Flush(), file.Close()); err != nil {
				b.Fatal(err)
			}
			source := vscode.New(home)
			session := clienttest.Only(b, source, "chat")
			b.SetBytes(int64(requests * len(one)))
			for b.Loop() {
				events := 0
				if report := source.Read(b.Context(), session, func(*history.Event) { events++ }); events < requests*100 {
					b.Fatalf("%d events, and the problems %v", events, report.Problems)
				}
			}
		})
	}
}
