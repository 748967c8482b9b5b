package recovery_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var (
	storyStart   = time.Date(2025, 3, 1, 8, 0, 0, 0, time.UTC)
	storyClients = []schemas.Client{schemas.ClientClaudeCode, schemas.ClientCodex, schemas.ClientGeminiCLI, schemas.ClientOpenCode, schemas.ClientCopilotCLI}
)

type quietMachine struct{ clienttest.Machine }

func (quietMachine) Writers(string) ([]liveness.Writer, error) { return nil, nil }

// stories is one workspace in which several clients have told the story of package sourcetest.
type stories struct {
	*testing.T
	recovery.Setting
}

func newStories(t *testing.T) *stories {
	if runtime.GOOS == "windows" {
		t.Skip("the stories record POSIX paths")
	}
	home := t.TempDir()
	ws, err := host.Locate(t.TempDir(), home)
	if err != nil {
		t.Fatal(err)
	}
	clienttest.Files{"frost.go": "limit := 2\n", "frost.md": "# Frost\n"}.Write(t, ws.Root)
	s := &stories{t, recovery.Setting{Env: host.Env{Home: home}, Workspace: ws, Machine: quietMachine{}}}
	s.setNow(storyStart.AddDate(0, 0, 25))
	return s
}

func (s *stories) setNow(now time.Time) { s.Env.Clock = func() time.Time { return now } }

func storyID(client schemas.Client) string {
	return strings.Repeat(fmt.Sprintf("%da", slices.Index(storyClients, client)+4), 2)
}

func storyFile(client schemas.Client) string {
	if client == schemas.ClientOpenCode {
		return "../clients/opencode/testdata/story.txtar"
	}
	return "../clients/" + strings.ReplaceAll(string(client), "-", "") + "/testdata/story.txtar"
}

// tell writes a client's story as if it had happened some days later, with more replacements if given.
func (s *stories) tell(client schemas.Client, days int, replacements ...string) {
	start := storyStart.AddDate(0, 0, days)
	retell := strings.NewReplacer(append(replacements,
		clienttest.Dir, s.Workspace.Root, "-srv-orchard", claudecode.FolderName(s.Workspace.Root), "1a1a", storyID(client),
		"2025-03-01T", start.Format("2006-01-02T"), fmt.Sprint(storyStart.Unix()/100), fmt.Sprint(start.Unix()/100),
	)...)
	for name, content := range clienttest.Load(s, storyFile(client)) {
		name = retell.Replace(name)
		clienttest.Files{name: retell.Replace(content)}.Write(s, s.Env.Home)
		if err := os.Chtimes(filepath.Join(s.Env.Home, strings.TrimSuffix(name, ".sql")), time.Time{}, start.Add(2*time.Minute)); err != nil {
			s.Fatal(err)
		}
	}
}

// tellAll spaces the five stories four days apart, the given client's last.
func (s *stories) tellAll(latest schemas.Client) {
	for i := range storyClients {
		s.tell(storyClients[(slices.Index(storyClients, latest)+1+i)%len(storyClients)], 4*i)
	}
}

func (s *stories) recover(anchors recovery.Anchors) *schemas.Recovery {
	s.Helper()
	result, err := recovery.Recover(s.Context(), s.Setting, recovery.Request{Anchors: anchors})
	if err != nil {
		s.Fatal(err)
	}
	return render.WholeResult(result)
}

func (s *stories) wantSource(result *schemas.Recovery, client schemas.Client) {
	s.Helper()
	if result.Source == nil || result.Source.Client != client || !strings.Contains(result.Source.SessionID, storyID(client)) {
		s.Fatalf("want the session of %s, got %+v in %+v", client, result.Source, result)
	}
}

func TestTheLatestOfFiveClientsIsTheSource(t *testing.T) {
	for _, client := range storyClients {
		t.Run(string(client), func(t *testing.T) {
			s := newStories(t)
			s.tellAll(client)
			result := s.recover(recovery.Anchors{})
			s.wantSource(result, client)
			past := result.Past
			if past.Goal.Text != "Add a frost warning." || len(past.Files) != 2 || len(past.Children) != 1 || past.Compactions != 1 || len(result.Future.Plan) != 2 {
				t.Errorf("past = %+v, future = %+v", past, result.Future)
			}
			if result.Present.Interruption.Kind != schemas.CauseAbrupt || len(result.Skipped) > 0 {
				t.Errorf("interruption = %+v, skipped = %q", result.Present.Interruption, result.Skipped)
			}
			for _, named := range storyClients {
				s.wantSource(s.recover(recovery.Anchors{Client: named}), named)
			}
		})
	}
}

func TestFiveClientsAtOnceAreOfferedAsChoices(t *testing.T) {
	s := newStories(t)
	for _, client := range storyClients {
		s.tell(client, 0)
	}
	result := s.recover(recovery.Anchors{})
	offered := map[schemas.Client]bool{}
	for _, candidate := range result.Candidates {
		offered[candidate.Client] = true
	}
	if result.Mode != schemas.ModeOfferChoices || len(offered) != len(storyClients) {
		t.Errorf("mode %s with candidates %+v", result.Mode, result.Candidates)
	}
}

func TestOneBadStoreDoesNotHideTheOthers(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, database string) error{
		"broken": func(_ *testing.T, database string) error {
			return os.WriteFile(database, bytes.Repeat([]byte("junk"), 2048), 0o600)
		},
		"locked": func(t *testing.T, database string) error {
			db, err := sql.Open("sqlite", database)
			if err == nil {
				t.Cleanup(func() { db.Close() })
				_, err = db.Exec("INSERT INTO credential VALUES (1); PRAGMA locking_mode = EXCLUSIVE; INSERT INTO credential VALUES (2);")
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStories(t)
			s.tellAll(schemas.ClientOpenCode)
			if err := spoil(t, filepath.Join(s.Env.Home, ".local/share/opencode/opencode.db")); err != nil {
				t.Fatal(err)
			}
			result := s.recover(recovery.Anchors{})
			s.wantSource(result, schemas.ClientGeminiCLI)
			if len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0], "opencode.db") {
				t.Errorf("skipped = %q", result.Skipped)
			}
		})
	}
}

func TestEachClientsCallerIsNoCandidate(t *testing.T) {
	asks := map[schemas.Client][]string{
		schemas.ClientGeminiCLI: {`"run_shell_command","args":{"command":"go vet ./..."}`, `"mcp_recover_recover_session","args":{}`},
		schemas.ClientOpenCode:  {`"bash","callID":"c7"`, `"recover_recover_session","callID":"c7"`},
	}
	for _, client := range storyClients[2:] {
		t.Run(string(client), func(t *testing.T) {
			s := newStories(t)
			s.tell(schemas.ClientClaudeCode, 0)
			s.tell(client, 4, asks[client]...)
			s.setNow(storyStart.AddDate(0, 0, 4).Add(time.Minute))
			s.Caller = history.Caller{Client: client, Tool: "recover_session"}
			s.Env.Vars = []string{"COPILOT_AGENT_SESSION_ID=" + strings.Repeat(storyID(schemas.ClientCopilotCLI), 2) + "-0000-4000-8000-000000000001"}
			s.wantSource(s.recover(recovery.Anchors{}), schemas.ClientClaudeCode)
		})
	}
}

func TestWorkThatCrossedClientsIsOneChain(t *testing.T) {
	handover := `{\"mode\":\"continue\",\"source\":{\"client\":\"codex\",\"session_id\":\"` +
		strings.Repeat(storyID(schemas.ClientCodex), 2) + `-0000-4000-8000-000000000001\"}}`
	for _, client := range storyClients[2:] {
		t.Run(string(client), func(t *testing.T) {
			s := newStories(t)
			s.tell(schemas.ClientCodex, 0, "Add a frost warning.", "Add a hail warning.")
			s.tell(client, 1, `{\"mode\":\"stop\"}`, handover, "Keep Celsius.", "Carry on where Codex stopped.")
			result := s.recover(recovery.Anchors{})
			s.wantSource(result, client)
			if links := result.Source.Continues; len(links) != 1 || links[0].Client != schemas.ClientCodex || result.Past.Goal.Text != "Add a hail warning." {
				t.Errorf("continues %+v with the goal %+v", links, result.Past.Goal)
			}
		})
	}
}

func TestEachClientIsReadFromAnotherMachine(t *testing.T) {
	for _, client := range storyClients[2:] {
		for name, launched := range map[string]string{"windows": `C:/Users/u/orchard`, "wsl": "/mnt/c/Users/u/orchard"} {
			t.Run(string(client)+"/"+name, func(t *testing.T) {
				s := newStories(t)
				s.tell(client, 0, clienttest.Dir, launched)
				s.Histories, s.Env.Home = []string{s.Env.Home}, t.TempDir()
				result := s.recover(recovery.Anchors{})
				s.wantSource(result, client)
				if files := result.Past.Files; len(files) != 2 || files[0].Path != "frost.go" || result.Liveness.Conversation.Status != schemas.LiveUnknown {
					t.Errorf("files = %+v, liveness = %+v", files, result.Liveness)
				}
			})
		}
	}
}

func TestEachClientsTranscriptIsRecognised(t *testing.T) {
	s := newStories(t)
	s.tellAll(schemas.ClientCodex)
	for _, client := range storyClients {
		s.wantSource(s.recover(recovery.Anchors{Transcript: s.recover(recovery.Anchors{Client: client}).Source.Transcript}), client)
	}
}
