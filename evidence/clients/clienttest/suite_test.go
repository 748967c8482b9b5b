package clienttest_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/copilotcli"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// sparse is a fork of a real client under another name, whose format records much less.
type sparse struct{ history.Source }

func (sparse) Client() schemas.Client { return "sparse" }

func (s sparse) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := s.Source.Find(ctx, scope)
	for i := range listing.Sessions {
		listing.Sessions[i].Client = s.Client()
		listing.Sessions[i].Resume = nil
	}
	return listing
}

func (s sparse) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	unrecorded := []history.Kind{history.Plan, history.Usage, history.Result, history.Compaction}
	return s.Source.Read(ctx, session, func(event *history.Event) {
		if event.Child != "" || event.Tool == history.Delegate || slices.Contains(unrecorded, event.Kind) {
			return
		}
		event.At = time.Time{}
		for i := range event.Edits {
			event.Edits[i].Old = ""
		}
		emit(event)
	})
}

func TestAForkThatRecordsLessPasses(t *testing.T) {
	clienttest.Run(t, clienttest.Client{
		New:   func(home history.Home) history.Source { return sparse{copilotcli.New(home)} },
		Story: clienttest.Load(t, "../copilotcli/testdata/story.txtar"),
		ID:    "1a1a1a1a-0000-4000-8000-000000000001", OtherID: "2b2b2b2b-0000-4000-8000-000000000002",
		Lacks: clienttest.Todos | clienttest.Children | clienttest.Tokens | clienttest.Results |
			clienttest.Compactions | clienttest.Times | clienttest.Resume,
		Instead: map[string]string{"edit: modify frost.go (limit := 0→limit := 2)": "edit: modify frost.go (→limit := 2)"},
	})
}

func TestScriptsComputeBlobs(t *testing.T) {
	home := clienttest.Files{"state.vscdb.sql": `CREATE TABLE blobs AS SELECT
		protobuf(1, 'hi', 5, protobuf(1, 300, 2, 0), 21, X'00ff') AS message, sha256('abc') AS sum`}.Home(t)
	db, err := sql.Open("sqlite", filepath.Join(home.Dir, "state.vscdb"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var got string
	err = db.QueryRow("SELECT typeof(message) || ' ' || hex(message) || ' ' || hex(substr(sum, 1, 4)) FROM blobs").Scan(&got)
	if want := "blob 0A0268692A0508AC021000AA010200FF BA7816BF"; got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
