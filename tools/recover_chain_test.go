package tools

import (
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// relay passes one piece of work between the sessions "a" and "b", a stint for each of the words.
func relay(w *fixture.World, words ...string) {
	a := w.Claude("a", w.Project)
	b := w.Codex("b", w.Project, "")
	for i, said := range words {
		switch {
		case i == 0:
			a.Prompt(fixture.Goal)
		case i%2 == 0:
			a.Prompt(history.HandoverOpening(schemas.ClientCodex, "b") + " Read the rest in a file.")
		default:
			b.Prompt(history.HandoverOpening(schemas.ClientClaudeCode, "a") + " Read the rest in a file.")
			b.Create(said+".go", "package almanac\n")
			b.Say(said)
			continue
		}
		a.Say(said)
		a.HitLimit()
	}
	a.Save()
	b.Save()
}

func spoken(result *schemas.Recovery) string {
	var texts []string
	for _, entry := range result.Conversation {
		if entry.Role != schemas.RoleAction {
			texts = append(texts, entry.Text)
		}
	}
	return strings.Join(texts, "|")
}

func TestWorkThatComesBackIsOneThreadInOrder(t *testing.T) {
	stints := []string{"one", "two", "three", "four", "five"}
	for count := 2; count <= len(stints); count++ {
		w := fixture.New(t)
		relay(w, stints[:count]...)
		result := recoverIn(w, schemas.RecoverArgs{})
		wantSame(t, "source", result.Source.SessionID, []string{"b", "a"}[count%2])
		wantSame(t, "goal", result.Past.Goal.Text, fixture.Goal)
		wantSame(t, "its basis", result.Past.Goal.Basis, schemas.BasisExplicit)
		wantSame(t, "conversation", spoken(result), fixture.Goal+"|"+strings.Join(stints[:count], "|"))
	}
}

func TestAReopenedSessionIsToldOnlyTheNews(t *testing.T) {
	w := fixture.New(t)
	relay(w, "one", "two", "three", "four")
	result, err := Handover("a").Call(w.Context(), &Service{Env: w.Env()}, schemas.RecoverArgs{SessionID: "b"})
	w.Must(err)
	wantSame(t, "conversation", spoken(result), "four")
	wantSame(t, "the first session's end", result.Source.Continues[0].Stopped, schemas.CauseUsageLimit)
	prompt := render.Prompt(render.Handover{Recovery: result, Title: "Codex", ReturnsTo: "a"})
	wantWithin(t, "prompt", prompt, "You are back in your own session")
	wantWithin(t, "prompt", prompt, "four.go")
	wantWithout(t, "prompt", prompt, fixture.Goal)
}

func TestWorkThatWasCarriedOnIsSaidToBe(t *testing.T) {
	w := fixture.New(t)
	relay(w, "one", "two")
	result := recoverIn(w, schemas.RecoverArgs{SessionID: "a", Intent: schemas.IntentContinue})
	wantWithin(t, "warnings", strings.Join(result.Warnings, " "), "already been carried on by codex session b")
	wantSame(t, "way round the question", result.Question.Unless, "")
	wantSame(t, "the session to take over", result.Question.Options[0].Arguments.SessionID, "b")
}
