package redact

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	hexDigits = "0123456789abcdef"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	base62    = lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

func noise(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func randomBytes(random *rand.Rand, length int) []byte {
	data := make([]byte, length)
	for i := range data {
		data[i] = byte(random.UintN(256))
	}
	return data
}

// A valueKind makes secrets of one shape.
type valueKind func(*rand.Rand) string

func noiseKind(alphabet string, length int) valueKind {
	return func(random *rand.Rand) string { return noise(random, alphabet, length) }
}

var keyKinds = []valueKind{
	noiseKind(hexDigits, 32),
	noiseKind(hexDigits, 40),
	noiseKind(hexDigits, 64),
	noiseKind(base62, 24),
	noiseKind(lowerCase+"0123456789", 32),
	noiseKind(base62+"-_", 43),
	func(random *rand.Rand) string { return base64.StdEncoding.EncodeToString(randomBytes(random, 32)) },
}

var passwordKinds = []valueKind{
	noiseKind(base62, 12),
	noiseKind(base62, 20),
	noiseKind(hexDigits, 32),
	noiseKind(base62+"!#$%&()*+-/:;=?@^_~", 16),
	func(random *rand.Rand) string {
		word := []string{"Harbour", "lantern", "NeapTide", "seagull"}[random.IntN(4)]
		return word + noise(random, "0123456789", 2+random.IntN(3)) + noise(random, "!#", random.IntN(2))
	},
}

// A planting is a set of names and of forms, in which NAME and VALUE are filled in.
type planting struct {
	keyNames, passwordNames, forms []string
	keyForms, passwordForms        []string // with the name built in
}

// plant calls try with each combination of a name, a form and a kind of value.
func (p planting) plant(random *rand.Rand, try func(text, secret, form string)) {
	each := func(names, forms []string, kinds []valueKind) {
		for _, name := range names {
			for _, form := range forms {
				for _, kind := range kinds {
					secret := kind(random)
					try(strings.NewReplacer("NAME", name, "VALUE", secret).Replace(form), secret, form)
				}
			}
		}
	}
	each(p.keyNames, p.forms, keyKinds)
	each(p.passwordNames, p.forms, passwordKinds)
	each(p.keyNames, p.keyForms, keyKinds)
	each(p.passwordNames, p.passwordForms, passwordKinds)
}

// shows reports whether any six characters in a row of the secret are in text.
func shows(text, secret string) bool {
	const telling = 6
	for at := 0; at+telling <= len(secret); at++ {
		if strings.Contains(text, secret[at:at+telling]) {
			return true
		}
	}
	return false
}

func measureWithheld(t *testing.T, p planting, floor float64) {
	t.Helper()
	total := 0
	missed := 0
	misses := map[string][]string{}
	p.plant(rand.New(rand.NewPCG(1, 2)), func(text, secret, form string) {
		total++
		got := Text("Use this:\n" + text + "\nThen run the tests.")
		if shows(got, secret) {
			missed++
			misses[form] = append(misses[form], strings.TrimPrefix(strings.TrimSuffix(got, "\nThen run the tests."), "Use this:\n"))
		}
		if !strings.HasSuffix(got, "\nThen run the tests.") || Text(got) != got {
			t.Errorf("%q became %q, and then %q", text, got, Text(got))
		}
	})
	for _, form := range slices.Sorted(maps.Keys(misses)) {
		t.Logf("%3d shown, such as %q", len(misses[form]), misses[form][:min(len(misses[form]), 3)])
	}
	share := 100 * float64(total-missed) / float64(total)
	report := fmt.Sprintf("%d of %d planted secrets withheld: %.2f%%", total-missed, total, share)
	t.Log(report)
	if share < floor {
		t.Errorf("%s, which is under %.2f%%", report, floor)
	}
}
