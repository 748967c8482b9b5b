package tools

import (
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var (
	takeOver = schemas.RecoverArgs{Intent: schemas.IntentContinue}
	noCaller history.Caller
)

func recoverIn(w *fixture.World, args schemas.RecoverArgs) *schemas.Recovery {
	w.Helper()
	return recoverAs(w, noCaller, args)
}

func recoverAs(w *fixture.World, caller history.Caller, args schemas.RecoverArgs) *schemas.Recovery {
	w.Helper()
	result, err := RecoverSession.Call(w.Context(), &Service{Env: w.Env(), Caller: caller}, args)
	w.Must(err)
	w.Cleanup(func() {
		if w.Failed() {
			w.Logf("result: %s", render.JSON(result))
		}
	})
	return result
}

func wantSame[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s = %v, want %v", what, got, want)
	}
}

func wantWithin(tb testing.TB, what, got, part string) {
	tb.Helper()
	if !strings.Contains(got, part) {
		tb.Errorf("%s = %.300q, want it to hold %q", what, got, part)
	}
}

func wantWithout(tb testing.TB, what, got, part string) {
	tb.Helper()
	if strings.Contains(got, part) {
		tb.Errorf("%s holds %q", what, part)
	}
}

func conflictKinds(result *schemas.Recovery) string {
	var kinds []string
	for _, conflict := range result.Conflicts {
		kinds = append(kinds, string(conflict.Kind))
	}
	return strings.Join(kinds, " ")
}

func fileStates(result *schemas.Recovery) string {
	var states []string
	for _, file := range result.Past.Files {
		states = append(states, file.Path+":"+string(file.State))
	}
	slices.Sort(states)
	return strings.Join(states, " ")
}

func lastCheck(result *schemas.Recovery) schemas.Verification {
	if checks := result.Past.Verifications; len(checks) > 0 {
		return checks[len(checks)-1]
	}
	return schemas.Verification{}
}
