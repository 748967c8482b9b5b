package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rs/zerolog"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func outputSchema(w *fixture.World, tool string) func(result []byte) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schemas.Output(tool)))
	w.Must(err)
	compiler := jsonschema.NewCompiler()
	w.Must(compiler.AddResource("urn:result", document))
	schema := compiler.MustCompile("urn:result")
	return func(result []byte) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(result))
		w.Must(err)
		return schema.Validate(value)
	}
}

// callTool goes through the MCP handler, and returns the text of a result or an error.
func callTool(w *fixture.World, service *Service, name, arguments string) (text string, failed bool) {
	for _, tool := range service.tools() {
		if tool.Tool.Name == name {
			reply, _ := tool.Handler(w.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, RawArguments: json.RawMessage(arguments)}})
			content, _ := mcp.AsTextContent(reply.Content[0])
			return content.Text, reply.IsError
		}
	}
	return "no such tool", true
}

func TestATranscriptCutAnywhereGivesAValidAndHonestResult(t *testing.T) {
	const pass = "ok  \talmanac\t0.1s"
	for name, record := range map[string]func(*fixture.World) *fixture.Log{
		"claude-code": func(w *fixture.World) *fixture.Log {
			session := w.Claude("s1", w.Project)
			session.Work()
			session.Run(fixture.Check, 0, pass)
			return &session.Log
		},
		"codex": func(w *fixture.World) *fixture.Log {
			thread := moonThread(w, "s1")
			thread.Run(fixture.Check, 1, "FAIL")
			thread.Run(fixture.Check, 0, pass)
			return &thread.Log
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			log := record(w)
			log.Save()
			whole, validate := w.Read(log.File), outputSchema(w, "recover_session")
			passEnd := strings.Index(whole, fixture.Quote(pass))
			passEnd += strings.IndexByte(whole[passEnd:], '\n')
			service := &Service{Env: w.Env()}
			service.Env.Vars = nil // go-git alone, which spares a process for each of the cuts
			for cut := range len(whole) + 1 {
				if cut%61 != 0 && !strings.Contains(whole[max(cut-2, 0):min(cut+2, len(whole))], "\n") {
					continue
				}
				w.Write(log.File, whole[:cut])
				text, failed := callTool(w, service, "recover_session", "{}")
				if failed || validate([]byte(text)) != nil || strings.Contains(text, `"mode":"continue"`) || strings.Contains(text, `"outcome":"passed"`) != (cut >= passEnd) {
					t.Fatalf("cut at %d of %d: %s", cut, len(whole), text)
				}
			}
		})
	}
}

// plantedWorld has a secret in every place that a tool reads.
func plantedWorld(t *testing.T, secrets []fixture.Secret) (*fixture.World, *fixture.Claude) {
	w, next := fixture.New(t), 0
	planted := func(before string) string {
		next++
		return before + strings.Repeat(" padding", next*7%40) + " " + secrets[next%len(secrets)].Text + " end"
	}
	session := w.Claude("s1", w.Project)
	session.Prompt(planted("Connect the tide gauge."))
	for range secrets {
		session.Say(planted("I decided on") + "?")
		session.Prompt(planted("Also push it with"))
		session.Todos(0, planted("Use"), planted("Rotate"))
		session.Edit("tide.go", "package", planted("package"))
		session.Run(planted("go test -run"), 1, planted("--- FAIL:"))
	}
	session.Start(planted("deploy"))
	session.Save()
	w.Write("HANDOFF.md", planted("Goal:"))
	w.Write("task_plan.md", planted("## Phase 1: Gauge\n- [ ]"))
	w.Write("progress.md", planted("## 2026-01-02\n-"))
	w.Write("docs/INDEX.md", planted("# Index\n-"))
	w.Write("Plans.md", planted("- [ ]")+" `cc:WIP`")
	w.Write("CONTEXT-llm.md", planted("stream: default\ngoal:")+planted("\n\n## Next\n-")+"\n\n## Hot Files\n- tide.go: gauge\n")
	w.Write("docs/progress-tracker/state/progress.json", `{"project_name":`+fixture.Quote(planted("Gauge"))+`,"current_feature_id":1,"features":[{"id":1,"name":`+fixture.Quote(planted("Read"))+`}]}`)
	w.Write(filepath.Join(filepath.Dir(session.File), "memory", "MEMORY.md"), planted("-"))
	return w, session
}

func TestEveryResultIsValidWithinBudgetAndFreeOfSecrets(t *testing.T) {
	secrets := fixture.Secrets(9)
	w, session := plantedWorld(t, secrets)
	var everything bytes.Buffer
	service := &Service{Env: w.Env(), Log: zerolog.New(&everything).Level(zerolog.DebugLevel)}
	random := rand.New(rand.NewPCG(7, 8))
	for _, call := range [][2]string{
		{"recover_session", `"intent":"continue"`},
		{"recover_session", `"evidence":["repo","handoffs"]`},
		{"resume_context", `"session_id":"s1"`},
		{"load_stream", `"full":true`},
		{"compact_stats", `"session_id":"s1"`},
		{"progress_check", `"workspace":"."`},
		{"read_evidence", `"session_id":"s1"`},
		{"read_evidence", `"session_id":"s1","query":"end"`},
		{"read_evidence", `"session_id":"s1","field":"future.plan"`},
		{"read_evidence", `"path":"tide.go"`},
		{"restore_edits", `"session_id":"s1"`},
		{"save_recovery_note", `"session_id":"s1","path":"local/RECOVER.md"`},
		{"save_stream", `"stream":"gauge","status":"parked","focus":"f","next_tasks":["t"],"goal":` + fixture.Quote(secrets[0].Text)},
	} {
		validate := outputSchema(w, call[0])
		for _, budget := range []int{800, 801 + random.IntN(700), 1500 + random.IntN(3000), 100_000} {
			text, failed := callTool(w, service, call[0], fmt.Sprintf(`{%s,"max_tokens":%d}`, call[1], budget))
			if failed || validate([]byte(text)) != nil || render.Tokens([]byte(text)) > budget || len(text) > 4*budget {
				t.Fatalf("%s %s within %d: %s", call[0], call[1], budget, text)
			}
			everything.WriteString(text)
		}
	}
	everything.Write(afterCompaction(w, service, session))
	everything.WriteString(w.Read("local/RECOVER.md") + w.Read("done/CONTEXT-gauge-llm.md"))
	for _, secret := range secrets {
		wantWithout(t, "what left the server", everything.String(), secret.Value[:8])
		wantWithout(t, "what left the server", everything.String(), secret.Value[len(secret.Value)-8:])
	}
}

func afterCompaction(w *fixture.World, service *Service, session *fixture.Claude) []byte {
	brief, err := service.calledBy(history.Caller{SessionID: session.ID, Transcript: session.File}).Brief(w.Context())
	w.Must(err)
	wantWithin(w, "the hook's brief", brief, "Connect the tide gauge.")
	return []byte(brief)
}
