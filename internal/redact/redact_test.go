package redact

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/internal/fixture"
)

func TestOnlyTheSecretIsReplaced(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, test := range []struct{ form, secret string }{
		{"POSTGRES_PASSWORD=VALUE docker compose up", "postgres"},
		{"db:\n  password: VALUE\n  port: 5432", "letmein"},
		{`passphrase = "VALUE"`, "neap tide over harbour"},
		{`passphrase = "VALUE…`, "neap tide over"},
		{"JWT_SECRET=VALUE", "supersecret"},
		{"The password is VALUE.", "482913"},
		{"The password is VALUE, thanks", "Password123"},
		{"DB_PASSWORD='VALUE'", "$a7Q" + noise(random, base62, 9)},
		{"password: VALUE", "Xy9(" + noise(random, base62, 12)},
		{"(password: VALUE)", "a7Q" + noise(random, base62, 9)},
		{"postgres://app:VALUE@db/tides?user=a@b", "Xy9k/" + noise(random, base62, 6) + "@" + noise(random, base62, 6)},
		{"https://a:VALUE@one.example.com,https://b:VALUE@two.example.com", "harbour"},
		{"Server=db;Pwd=VALUE;Uid=sa", "a1&b;" + noise(random, base62, 8)},
		{"api_\x1b[01;31m\x1b[Kkey\x1b[m\x1b[K=\x1b[32mVALUE\x1b[0m", noise(random, hexDigits, 32)},
		{"HEROKU_API_KEY=VALUE", session},
		{"Use VALUE as the password.", "a7Q" + noise(random, base62, 9)},
		{"Use VALUE for the API key.", noise(random, hexDigits, 32)},
		{"VALUE is my API key", noise(random, hexDigits, 32)},
		{"Set-Cookie: sid=VALUE; Path=/app/account; SameSite=Lax", noise(random, base62, 24)},
		{"https://hooks.slack.com/VALUE", "services/T0/B0/" + noise(random, base62, 24)},
		{"try VALUE.", "acme_live_" + noise(random, base62, 36)},
		{`{"token":"VALUE","a":1}`, noise(random, base62, 5000)},
	} {
		text := strings.ReplaceAll(test.form, "VALUE", test.secret)
		if got, want := Text(text), strings.ReplaceAll(test.form, "VALUE", marker); got != want {
			t.Errorf("%.200q became %.200q, want %q", text, got, want)
		}
	}
}

func TestEachVendorsTokensAreWithheld(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, known := range vendors {
		alphabets := []string{base62, hexDigits}
		if known.form == capitals {
			alphabets = []string{base62[len(lowerCase):]}
		}
		for _, alphabet := range alphabets {
			for i := range 20 {
				body := noise(random, alphabet, max(known.minBody, 20))
				if got := Text("see " + known.prefixes[i%len(known.prefixes)] + body + " now"); shows(got, body) || !strings.HasSuffix(got, " now") {
					t.Errorf("got %s", got)
				}
			}
		}
	}
}

// checkPromises holds for any input.
func checkPromises(t *testing.T, text string) {
	t.Helper()
	got := Text(text)
	if !utf8.ValidString(got) || Text(got) != got {
		t.Fatalf("%q became %q, and then %q", text, got, Text(got))
	}
	lines := Lines(text)
	if strings.Count(lines, "\n") != strings.Count(text, "\n") || Text(lines) != lines {
		t.Fatalf("by lines, %q became %q, and then %q", text, lines, Text(lines))
	}
}

func TestPromisesHoldOnSplicedText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"\xff", "\r\n", "\x1b[0m", marker, privateKey(random, 64, "\n")}
	tuned.plant(random, func(text, _, _ string) { pieces = append(pieces, text) })
	for _, kind := range slices.Sorted(maps.Keys(ordinaryTexts)) {
		pieces = append(pieces, ordinaryTexts[kind]...)
	}
	for range 10000 {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			piece := pieces[random.IntN([]int{5, len(pieces), len(pieces)}[random.IntN(3)])]
			start := random.IntN(len(piece)) * random.IntN(2)
			text.WriteString(piece[start : start+1+random.IntN(len(piece)-start)])
		}
		checkPromises(t, text.String())
	}
}

func TestPromisesHoldOnAnyOrderOfMarks(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	pieces := strings.Split(" | | |\n|\t|\\|\\n|<|>|</|(|)|[|]|{|}|,|;|.|-|--|/|@|://|$|%|&|*|…|a|value|is|as|the|a7Qx9Zk2Vb4w|hunter2|echo |Bearer |cookie|-BEGIN|-END", "|")
	pieces = append(pieces, "|", "password", "API_KEY", "key", "密码", " "+privateKeyLabel, "curl -u", "chpasswd", "<<", "<<<", "secret set ", ".env:", "stringData:", "sk-", commit)
	for _, known := range slices.Concat(marks[:]...) {
		if isVisible(known[0]) {
			pieces = append(pieces, known)
		}
	}
	for _, quote := range quotes {
		pieces = append(pieces, quote.open)
	}
	for range 20000 {
		var text strings.Builder
		text.WriteString([]string{"", "password", "API_KEY"}[random.IntN(3)])
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkPromises(t, text.String())
	}
}

func FuzzText(f *testing.F) {
	f.Add("password=\"", "\xff", uint64(1))
	f.Add("-----BEGIN", "://a:", uint64(2))
	for i, form := range slices.Concat(tuned.forms, tuned.keyForms, tuned.passwordForms) {
		f.Add(strings.NewReplacer("NAME", "password", "VALUE", "a7Qx9Zk2").Replace(form), "", uint64(i))
	}
	f.Fuzz(func(t *testing.T, before, after string, seed uint64) {
		checkPromises(t, before+after)
		secret := fixture.Secrets(seed)[seed%10] // those with a vendor's prefix
		got := Text(before + " " + secret.Text + " " + after)
		if strings.Contains(got, secret.Value) && !strings.Contains(before+after, secret.Value) {
			t.Errorf("got %q", got)
		}
	})
}

func BenchmarkText(b *testing.B) {
	const size = 1 << 20
	var source, comments, planted strings.Builder
	for _, path := range librarySources(b, 50) {
		source.WriteString(upTo(readSource(b, path), 16<<10))
	}
	for line := range strings.Lines(source.String()) {
		if comment, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), "// "); ok {
			comments.WriteString(comment)
		}
	}
	tuned.plant(rand.New(rand.NewPCG(1, 2)), func(text, _, _ string) { planted.WriteString(text + "\n") })
	for _, input := range []struct{ name, unit string }{
		{"source", source.String()},
		{"prose", comments.String()},
		{"cjk", "潮位表需要重新计算，然后再运行测试。潮位の表を計算し直してください。조위표를 다시 계산해 주세요.\n"},
		{"worst/telling words", "The gauge reads low at neap tide, so the table needs another pass before the key dates are printed.\n"},
		{"secrets", planted.String()},
		{"worst/names", "key:"},
		{"worst/quotes", `password="`},
		{"worst/addresses", "a://b:c@"},
		{"worst/prefixes", "sk-"},
		{"worst/commands", "curl "},
		{"worst/pipes", "chpasswd "},
		{"worst/here-documents", "<<<<E "},
		{"worst/manifests", "kind: Secret data:\n"},
		{"worst/stores", "secret set .env:a "},
		{"worst/fences", "-BEGIN PRIVATE KEY-"},
		{"worst/tables", "secret,secret,secret,secret,secret,secret,secret,secret,secret,secret\n"},
	} {
		text := strings.ToValidUTF8(strings.Repeat(input.unit, size/len(input.unit)+1)[:size], "")
		b.Run(input.name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				Text(text)
			}
		})
	}
}
