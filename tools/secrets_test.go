package tools

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// everyOutput returns what each tool shows of session s1.
func everyOutput(w *fixture.World, secret string) map[string]string {
	service := &Service{Env: w.Env()}
	recovered, err := RecoverSession.Call(w.Context(), service, schemas.RecoverArgs{})
	w.Must(err)
	resumed, err := ResumeContext.Call(w.Context(), service, schemas.ResumeArgs{SessionID: "s1"})
	w.Must(err)
	listed, err := ListSessions.Call(w.Context(), service, schemas.ListSessionsArgs{})
	w.Must(err)
	_, err = SaveRecoveryNote.Call(w.Context(), service, schemas.SaveNoteArgs{SessionID: "s1", Path: "RECOVER.md", AllowTracked: true, SourceAbandoned: true})
	w.Must(err)
	saved, err := SaveStream.Call(w.Context(), service.calledBy(history.Caller{SessionID: "s1"}), schemas.SaveStreamArgs{Stream: "tides", Goal: "Try " + secret})
	w.Must(err)
	var whole strings.Builder
	w.Must(service.ReadWhole(w.Context(), schemas.RecoverArgs{SessionID: "s1"}, nil, func(fragment schemas.Fragment) bool {
		whole.WriteString(fragment.Text)
		return true
	}))
	guessed, err := ListSessions.Call(w.Context(), service, schemas.ListSessionsArgs{Query: secret[:6]})
	w.Must(err)
	restored, err := RestoreEdits.Call(w.Context(), service, schemas.RestoreArgs{SessionID: "s1"})
	w.Must(err)
	return map[string]string{
		"a search of sessions": strings.Repeat(secret, len(guessed.Sessions)),
		"the diff":             string(render.JSON(restored)),
		"a ref":                readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Ref: recovered.Past.Goal.Ref}),
		"a field":              readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Field: "present.last_words"}),
		"the last":             readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Last: 2}),
		"the recovery":         string(render.JSON(recovered)),
		"the trail":            string(render.JSON(resumed)),
		"the list":             string(render.JSON(listed)),
		"the note":             w.Read("RECOVER.md"),
		"the stream":           w.Read(saved.Saved),
		"the whole":            whole.String(),
		"the pages":            readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1"}),
		"a search":             readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Query: secret[:6]}),
	}
}

func TestASecretThatShowsItselfOnceIsWithheldEverywhere(t *testing.T) {
	secret := fmt.Sprintf("%x", sha256.Sum256([]byte("tides")))[:32]
	for name, giveAway := range map[string]func(*fixture.Claude){
		"named in an output": func(s *fixture.Claude) { s.Run("./status", 0, "PORT=80\nTIDES_API_KEY="+secret) },
		"named in an edit":   func(s *fixture.Claude) { s.Create("client.go", `const apiKey = "`+secret+`"`) },
		"in a secrets file":  func(s *fixture.Claude) { s.Run("cat .env", 0, "PORT=80\nFEED=https://example.com/v3/"+secret) },
		"asked of a command": func(s *fixture.Claude) { s.Run("printenv TIDES_TOKEN", 0, secret) },
		"piped to a store":   func(s *fixture.Claude) { s.Run("echo "+secret+" | wrangler secret put TIDES", 0, "Done") },
		"asked of the user": func(s *fixture.Claude) {
			s.Say("Which API key shall I use?")
			s.Prompt(secret)
		},
		"late in a long thread": func(s *fixture.Claude) {
			s.Run("cat tides.go", 0, strings.Repeat("// high water\n", 2000))
			s.Run("cat feed.go", 0, "const port = 80\nconst apiKey = \""+secret+"\"\n")
		},
		"named by a subagent": func(s *fixture.Claude) {
			child := s.Child("a1", s.Call("Agent", `{"description":"Look around"}`))
			child.Run("./status", 0, "TIDES_API_KEY="+secret)
			child.Save()
		},
	} {
		w := fixture.New(t)
		session := w.Claude("s1", w.Project)
		session.Prompt("Fetch the tides with " + secret + " please.")
		session.Record("custom-title", `"customTitle":"Try `+secret+`"`)
		session.Create("tides.go", "package tides // "+secret+"\n")
		w.Must(os.Remove(w.Path("tides.go")))
		giveAway(session)
		session.Say("The feed rejects " + secret + ".")
		session.HitLimit()
		session.Save()
		for output, text := range everyOutput(w, secret) {
			if strings.Contains(text, secret[:8]) || strings.Contains(text, "[redacted]") == strings.HasPrefix(output, "a search") {
				t.Errorf("%s, %s: %.300s", name, output, text)
			}
		}
	}
}
