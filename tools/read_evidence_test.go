package tools

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// readAll joins every page, and checks that each fits the smallest budget uncut.
func readAll(w *fixture.World, args schemas.ReadEvidenceArgs) string {
	w.Helper()
	var text strings.Builder
	for args.MaxTokens = schemas.MinTokens; ; {
		page, err := ReadEvidence.Call(w.Context(), &Service{Env: w.Env()}, args)
		w.Must(err)
		if render.Tokens(render.JSON(page)) > schemas.MinTokens || len(page.Truncated) > 0 {
			w.Errorf("the page does not fit: %s", render.JSON(page))
		}
		for _, fragment := range page.Fragments {
			text.WriteString(fragment.Text)
		}
		if args.Cursor = page.NextCursor; args.Cursor == 0 {
			return text.String()
		}
	}
}

func TestEveryRefInARecoveryOpens(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	result := recoverIn(w, schemas.RecoverArgs{})
	refs := regexp.MustCompile(`"ref":"([^"]+)"`).FindAllStringSubmatch(string(render.JSON(result)), -1)
	if len(refs) < 8 {
		t.Fatalf("only %d refs", len(refs))
	}
	for _, ref := range refs {
		if readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Ref: ref[1]}) == "" {
			t.Errorf("ref %s leads nowhere", ref[1])
		}
	}
	wantWithin(t, "a check's evidence", readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Ref: lastCheck(result).Ref}), "got 40, want 4")
}

func TestWhatWasTruncatedCanBeFetched(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	goal := strings.Repeat("List every harbour. ", 400) + "End with Zeebrugge."
	session.Prompt(goal)
	for i := range 60 {
		session.Create(fmt.Sprintf("port%02d.go", i), "package almanac\n")
		session.Run(fmt.Sprintf("go test -run Port%d", i%20), 0, "ok")
	}
	session.Save()
	result := recoverIn(w, schemas.RecoverArgs{Common: schemas.Common{MaxTokens: 1500}})
	fetched := map[string]string{}
	for _, field := range result.Truncated {
		if field != "and more" {
			fetched[field] = readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Field: field})
		}
	}
	wantSame(t, "goal", fetched["past.goal"], goal)
	wantSame(t, "files", strings.Count(fetched["past.files"], `"path"`), 60)
	wantSame(t, "checks", strings.Count(fetched["past.verifications"], `"command"`), 20)
}

func TestASearchFindsRealTextAndCannotProbeASecret(t *testing.T) {
	w := fixture.New(t)
	secret := "ghp" + "_" + strings.Repeat("Qz7x", 9)
	session := w.Interrupted("s1")
	session.Raw(`{"type":"api-request-blob","message":"boilerplate about lighthouses"}`)
	session.Run("env", 0, "PORT=Ostend\nGH="+secret)
	session.Save()
	search := func(query string) string { return readAll(w, schemas.ReadEvidenceArgs{SessionID: "s1", Query: query}) }
	wantWithin(t, "a search", search("ostend"), "GH=[redacted]")
	wantSame(t, "a search for boilerplate", search("lighthouses"), "")
	wantSame(t, "a search for part of a secret", search(secret[:8]), "")
}

func TestADocumentIsReadByHeadingAndOnlyInsideTheWorkspace(t *testing.T) {
	w := fixture.New(t)
	w.Write("docs/INDEX.md", "# Index\n\n## Tides\nSpring and neap.\n\n## Moon\nPhases.\n")
	w.Write("../private.md", "walrus")
	section := readAll(w, schemas.ReadEvidenceArgs{Path: "docs/INDEX.md", Heading: "tides"})
	wantSame(t, "section", strings.TrimSpace(section), "## Tides\nSpring and neap.")
	for _, args := range []schemas.ReadEvidenceArgs{{Path: "../private.md"}, {Path: ".git/config"}, {Ref: "nonsense"}, {Ref: "e1", Query: "x"}, {SessionID: "s", Field: "past.nope"}} {
		if _, err := ReadEvidence.Call(t.Context(), &Service{Env: w.Env()}, args); err == nil {
			t.Errorf("%+v was accepted", args)
		}
	}
}

func TestFragmentsAreChosenByKindAndFromTheEnd(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	for _, number := range []string{"1", "2", "3"} {
		session.Prompt("<ask " + number + ">")
		session.Run("echo "+number, 0, number)
		session.Say("<reply " + number + ">")
	}
	session.Save()
	for want, args := range map[string]schemas.ReadEvidenceArgs{
		"<ask 1><ask 2><ask 3>":     {Kinds: []schemas.FragmentKind{schemas.FragmentPrompt}},
		"<reply 2><ask 3><reply 3>": {Kinds: []schemas.FragmentKind{schemas.FragmentPrompt, schemas.FragmentMessage}, Last: 3},
		"<reply 3>":                 {Kinds: []schemas.FragmentKind{schemas.FragmentMessage}, Last: 1},
	} {
		args.SessionID = "s1"
		wantSame(t, "fragments", readAll(w, args), want)
	}
}
