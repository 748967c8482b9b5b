package clients_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

// A story belongs to the client that finds sessions in it. A fork shares its
// original's reader, and so may accept the same files.
func TestNoClientRecognizesAnothersStory(t *testing.T) {
	checked := 0
	stories, _ := filepath.Glob("*/testdata/story*.txtar")
	for _, story := range stories {
		sources := clients.Sources(clienttest.Load(t, story).Home(t))
		for _, owner := range sources {
			for _, session := range owner.Find(t.Context(), history.Scope{}).Sessions {
				checked++
				for _, other := range sources {
					if reflect.TypeOf(other) != reflect.TypeOf(owner) && len(other.Recognize(t.Context(), session.Path)) > 0 {
						t.Errorf("%s accepts %s of %s", other.Client(), filepath.Base(session.Path), story)
					}
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no story was found")
	}
}
