package codex

import (
	"strings"
	"testing"
)

func FuzzMarkup(f *testing.F) {
	f.Add("Done.\n::code-comment{title=\"a\\\" body=b}\n<oai-mem-citation>x")
	f.Add("# Files:\n## My request:\nPrune")
	f.Fuzz(func(t *testing.T, text string) {
		hasMarkup := strings.Contains(text, "::") || strings.ContainsAny(text, "<\ue200")
		if plain := withoutDirectives(withoutCitations(text)); !hasMarkup && plain != text {
			t.Errorf("%q became %q", text, plain)
		}
		if request, _ := cutEditorContext(text); !strings.Contains(text, request) {
			t.Errorf("%q has no request %q", text, request)
		}
	})
}
