package text_test

import (
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
)

func TestNoSecretSurvivesWholeOrClipped(t *testing.T) {
	for seed := range uint64(30) {
		for _, secret := range fixture.Secrets(seed) {
			content := "Try this: " + secret.Text + " and tell me."
			for limit := range len(content) + 1 {
				if got := redact.Text(text.Clip(content, limit)); strings.Contains(got, secret.Value[:8]) {
					t.Fatalf("clipped to %d: %s", limit, got)
				}
			}
			if got := redact.Text(content); !strings.HasSuffix(got, " and tell me.") {
				t.Errorf("redacted to %q", got)
			}
		}
	}
}

func TestRedactedTextCanBeCutAndRedactedAgain(t *testing.T) {
	for _, secret := range fixture.Secrets(1) {
		redacted := redact.Text("Try this: " + secret.Text + " and tell me.")
		for limit := range len(redacted) + 1 {
			if cut := text.Clip(redacted, limit); redact.Text(cut) != cut {
				t.Errorf("%q became %q", cut, redact.Text(cut))
			}
		}
	}
}
