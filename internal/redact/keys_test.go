package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLongCamelCasePathsAreNoKeyLines(t *testing.T) {
	for _, path := range []string{
		"/Users/Dev/Projects/ShopApp/Sources/CheckoutFlow/ViewControllers/CartViewController.swift",
		"/tmp/build3586568432/WaitsWhileTheClientIsStillOpen/home/textkit",
		"src/Web/Areas/Identity/Pages/Account/Manage/EnableTwoFactorAuth.cshtml",
	} {
		if got := Text(path); got != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestRandomKeyLinesAreRedacted(t *testing.T) {
	random, key := rand.NewChaCha8([32]byte{1}), make([]byte, 48)
	for range 2000 {
		_, _ = random.Read(key)
		if line := base64.StdEncoding.EncodeToString(key); Text(line) == line {
			t.Errorf("%s was kept", line)
		}
	}
}

const (
	beginFence = "-----BEGIN " + "PRIVATE KEY-----"
	endFence   = "-----END " + "PRIVATE KEY-----"
)

// keyLines makes the body of a key: four full lines and a short one.
func keyLines(random *rand.Rand, width int) []string {
	body := base64.StdEncoding.EncodeToString(randomBytes(random, width*3+7+random.IntN(24)))
	return []string{body[:width], body[width : 2*width], body[2*width : 3*width], body[3*width : 4*width], body[4*width:]}
}

func privateKey(random *rand.Rand, width int, lineBreak string) string {
	return beginFence + lineBreak + strings.Join(keyLines(random, width), lineBreak) + lineBreak + endFence
}

func TestNoLineOfAKeySurvivesInAnyLayoutOrSelection(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for _, lineBreak := range []string{"\n", "\r\n", `\n`, `\\n`, " ", "\n    ", "\n+", "\n> ", "\n   12\t", "\nid.pem:12:", "\\n\" +\n\t\""} {
		for range 50 {
			body := keyLines(random, 64)
			lines := slices.Concat([]string{beginFence}, body, []string{endFence, "Keep it safe."})
			for first := range len(lines) - 1 {
				got := Text(strings.Join(lines[first:], lineBreak))
				if slices.ContainsFunc(body, func(line string) bool { return shows(got, line) }) || !strings.HasSuffix(got, "Keep it safe.") {
					t.Fatalf("from line %d: %q", first, got)
				}
			}
			got := Text(strings.Join(lines[:6], lineBreak))
			if slices.ContainsFunc(body, func(line string) bool { return shows(got, line) }) {
				t.Fatalf("without the last fence: %q", got)
			}
		}
	}
}

func TestAKeyBecomesOneMarkerOrOneOnEachLine(t *testing.T) {
	key := privateKey(rand.New(rand.NewPCG(13, 14)), 48, "\n")
	if got := Text(key); got != beginFence+"\n"+marker+"\n"+endFence {
		t.Errorf("Text gave %q", got)
	}
	if got := Lines(key); got != beginFence+strings.Repeat("\n"+marker, 5)+"\n"+endFence {
		t.Errorf("Lines gave %q", got)
	}
}
