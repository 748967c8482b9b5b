package cline_test

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const benchSteps = 10_000

// BenchmarkRead reads threads of 200 MB, and reports the most heap that it saw in use.
func BenchmarkRead(b *testing.B) {
	output := strconv.Quote(strings.Repeat("if err != nil { return err }\n", 660))
	repeat := func(step ...string) (records []string) {
		for range benchSteps {
			records = append(records, step...)
		}
		return records
	}
	b.Run("session", func(b *testing.B) {
		benchmarkRead(b, sdkSession("x", `"version":1`, repeat(call("read_files", `{}`), result("read_files", `[{"success":true,"result":`+output+`}]`))...).Home(b))
	})
	b.Run("task", func(b *testing.B) {
		step := []string{rooStart[1], call("read_file", `{"path":"a"}`), ask("tool", `{"tool":"readFile","path":"a"}`), result("read_file", output)}
		benchmarkRead(b, taskOf("x", 0, repeat(step...)...).Home(b))
	})
}

func benchmarkRead(b *testing.B, home history.Home) {
	source := open(home)
	clienttest.MeasureRead(b, source, clienttest.Only(b, source, "x"), 2*benchSteps)
}

// BenchmarkFind looks for the 50 sessions of one project among 2,000.
func BenchmarkFind(b *testing.B) {
	files := clienttest.Files{}
	for i := range 2000 {
		maps.Copy(files, sdkSession(fmt.Sprint("s", i), `"version":1`, typed("Dig")))
		manifest := fmt.Sprintf(".cline/data/sessions/s%d/s%[1]d.json", i)
		files[manifest] = strings.Replace(files[manifest], clienttest.Dir, fmt.Sprint("/srv/p/", i%40), 1)
	}
	for name, home := range map[string]history.Home{"installed": files.Home(b), "not installed": {Dir: b.TempDir()}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if listing := open(home).Find(b.Context(), history.Scope{Roots: []string{"/srv/p/7"}}); listing.Installed && len(listing.Sessions) != 50 {
					b.Fatalf("listing = %+v", listing)
				}
			}
		})
	}
}
