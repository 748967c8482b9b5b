package search

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/internal/redact"
)

var madeUpKey = fmt.Sprintf("%x", sha256.Sum256([]byte("tides")))[:32]

// sifted reports whether a log's bytes could be judged, and whether they gave the key away.
func sifted(t *testing.T, log string) (isSifted, isLearned bool) {
	t.Helper()
	entry := logEntry(t, "a.jsonl", log)
	var secrets Secrets
	l := secrets.newLearner(Chain{{Entry: entry}})
	secrets.keep(l, history.Report{Logs: []string{entry.Path}})
	return l.sift(t.Context(), redact.Suspect([]string{madeUpKey})), secrets.Holds(madeUpKey)
}

func TestALogsBytesAreJudgedAsTheTextThatTheyHold(t *testing.T) {
	for log, want := range map[string]bool{
		`{"text":"const apiKey = \"KEY\"\n"}`:                true,
		`{"text":"\u5bc6\u94a5\u662f KEY"}`:                  true,
		`{"text":"api_key=\u001b[32mKEY\u001b[0m"}`:          true,
		`{"text":"{\"out\":\"a\\napi_key=KEY\\n\"}"}`:        true,
		`{"text":"C:\\","more":"it is KEY","a":"token=KEY"}`: true,
		`{"token":"KEY"}`:                                    false,
		`{"text":"the password","next":"KEY"}`:               false,
	} {
		if isSifted, got := sifted(t, strings.ReplaceAll(log, "KEY", madeUpKey)+"\n"); !isSifted || got != want {
			t.Errorf("%s: sifted %v, learned %v", log, isSifted, got)
		}
	}
}

func TestANamedKeyIsFoundAtAnyOffset(t *testing.T) {
	for before := chunkBytes - 3*lookBack; before < chunkBytes+100; before += 37 {
		text := strings.Repeat("\"\\ a\n", chunkBytes)[:before*5/8] + strings.Repeat(" ", before%8) + "\napiKey = \"" + madeUpKey + "\"\n" + strings.Repeat(`\"`, lookAhead)
		if _, isLearned := sifted(t, `{"text":`+fixture.Quote(text)+"}\n"); !isLearned {
			t.Fatalf("not after about %d bytes", before)
		}
	}
}

func TestAThreadIsReadAgainWhereItsBytesDoNotShowItsText(t *testing.T) {
	if isSifted, _ := sifted(t, "\x28\xb5\x2f\xfd"); isSifted {
		t.Error("a compressed log was sifted")
	}
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Prompt("Fetch the tides.")
	session.Run("./status", 0, "API_KEY="+madeUpKey)
	session.Save()
	catalog := NewCatalog(w.Env(), nil)
	entry, err := catalog.ByID(t.Context(), "", "s1").One("s1")
	w.Must(err)
	catalog.Read(t.Context(), entry, "")
	catalog.Secrets.read[0].logs = nil // as a database's reader leaves them
	if catalog.Secrets.Examine(t.Context(), []string{madeUpKey}); !catalog.Secrets.Holds(madeUpKey) {
		t.Error("the key was not learned")
	}
}
