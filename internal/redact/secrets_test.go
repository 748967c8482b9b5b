package redact

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestALearnedValueIsWithheldWithoutItsName(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	filler := strings.Repeat("The tide turns twice a day. ", 40)
	for _, value := range []string{
		noise(random, hexDigits, 32), noise(random, hexDigits, 40), noise(random, base62, 20), noise(random, letters, 32),
		noise(random, base62, 20) + "/" + noise(random, base62, 19), noise(random, letters[:26], 16), "Harbour04!", "Tide!table#9", session,
	} {
		for _, named := range []string{"DB_PASSWORD=VALUE", `{"api_key": "VALUE"}`, "postgres://app:VALUE@db/tides", "secret=\x1b[32mVALUE\x1b[0m"} {
			var known Secrets
			known.Learn(filler + strings.ReplaceAll(named, "VALUE", value) + "\n" + filler)
			for _, bare := range []string{"VALUE", "seed app VALUE now", "https://example.com/v6/VALUE/latest", `got\nVALUE`, "它是VALUE吗"} {
				got := known.Withhold(strings.ReplaceAll(bare, "VALUE", value))
				if want := strings.ReplaceAll(bare, "VALUE", marker); got != want {
					t.Errorf("after %s with %s: got %q, want %q", named, value, got, want)
				}
			}
		}
	}
}

func TestWhatACutLeavesOfALearnedValueIsWithheld(t *testing.T) {
	value := noise(rand.New(rand.NewPCG(7, 8)), base62, 60)
	var known Secrets
	known.Learn("API_KEY=" + value)
	if got, want := known.Text("see "+value[:25]+" […] "+value[35:]+"."), "see [redacted] […] [redacted]."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommonValuesAreNotLearned(t *testing.T) {
	var known Secrets
	known.Learn("API_KEY=test\nSECRET=true\nDB_PASSWORD=postgres\nPASSWORD=development\nPIN=20260301\nSECRET=tides_v2\nPASSWORD=harbour12")
	const text = "test true postgres development 20260301 tides_v2 harbour123 oldharbour12"
	if got := known.Text(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestALoneValueTakesItsNameFromWhatWasAsked(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	key, hash := noise(random, hexDigits, 32), noise(random, hexDigits, 40)
	for _, test := range []struct {
		asked, reply, value string
		isSecret            bool
	}{
		{"Please paste your API key.", "VALUE", key, true},
		{"Please paste your API key.", "sure, here: `VALUE`", key, true},
		{"Wie lautet das Passwort?", "VALUE", "hunter2", true},
		{"请提供密钥", "给你VALUE", key, true},
		{"Send me the token.", "here it is: VALUE", hash, true},
		{"Quelle est la clé ?", "VALUE", key, true},
		{"Which branch has the secret?", "VALUE", "release-2", false},
		{"printenv DB_PASSWORD", "VALUE\n", "Tide!table9", true},
		{"op read op://dev/db/password", "VALUE", "Tide!table9", true},
		{"/srv/app/config/master.key", "     1→VALUE\n", key, true},
		{"Which commit broke the token refresh?", "VALUE", hash, false},
		{"git log -1 --format=%H -- src/password", "VALUE", hash, false},
		{"Shall I reset the password?", "VALUE", "continue", false},
		{"./rotate-password", "VALUE", "Success!", false},
		{"md5 -q tides.csv", "VALUE", key, false},
	} {
		var known Secrets
		learn := known.LearnOutput
		if isQuestion := !isLower(test.asked[0]) && !isOneOf(test.asked[0], "./"); isQuestion {
			learn = known.LearnAnswer
		}
		learn(test.asked, strings.ReplaceAll(test.reply, "VALUE", test.value))
		if got := known.Text(test.value) == marker; got != test.isSecret {
			t.Errorf("%q, then %q with %s: withheld is %v", test.asked, test.reply, test.value, got)
		}
	}
}

func TestValuesInAFileOfSecretsNeedNoName(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	inAddress, inColumn := noise(random, hexDigits, 32), noise(random, base62, 24)
	var known Secrets
	known.LearnFile("RPC=https://rpc.example.com/v3/" + inAddress + "\ndb:5432:tides:app:" + inColumn + "\nREGION=eu-central-1\n")
	known.LearnFile("Harbour04!\n")
	if got, want := known.Text(inAddress+" "+inColumn+" Harbour04! eu-central-1"), "[redacted] [redacted] [redacted] eu-central-1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPipesAndCodes(t *testing.T) {
	value := noise(rand.New(rand.NewPCG(13, 14)), hexDigits, 20)
	for form, isSecret := range map[string]bool{
		"echo VALUE | npx wrangler secret put API_TOKEN":            true,
		`echo -n "VALUE" | base64 | docker secret create db -`:      true,
		`printf '%s\n' 'VALUE' | vercel env add API_TOKEN preview`:  true,
		`printf 'VALUE\n' > secrets/db_password.txt`:                true,
		"http://localhost:8080/callback?state=north&code=VALUE&a=1": true,
		"echo VALUE|tee .token":                                     true,
		"echo VALUE | xargs git show":                               false,
		"echo VALUE > REVISION && ./refresh-token":                  false,
		"exit code=VALUE": false,
	} {
		text := strings.ReplaceAll(form, "VALUE", value)
		want := text
		if isSecret {
			want = strings.ReplaceAll(form, "VALUE", marker)
		}
		if got := Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFilesOfSecretsAreKnownByName(t *testing.T) {
	for file, want := range map[string]bool{
		".env": true, "web/.ENV.Production": true, "config/master.key": true, ".pgpass": true, "secrets/db.txt": true,
		`C:\Users\dev\.aws\config`: true, "deploy/client_secret_12.json": true, "prod.tfvars": true, ".github_token": true,
		".env.example": false, "docs/secrets.md": false, "src/secrets/store.go": false, "auth/token.ts": false,
		"design/tokens.json": false, ".ssh/id_rsa.pub": false, "Makefile": false,
	} {
		if got := IsSecretFile(file); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func FuzzSecrets(f *testing.F) {
	f.Add("API_KEY=a1B2c3D4e5F6", "echo 'a1B2c3D4e5F6' | x")
	f.Fuzz(func(t *testing.T, first, second string) {
		var known Secrets
		known.LearnFile(first)
		known.LearnAnswer(first, second)
		known.LearnOutput(first, second)
		if lines := Lines(first + second); strings.Count(lines, "\n") != strings.Count(first+second, "\n") {
			t.Errorf("the line breaks changed: %q", lines)
		}
		known.Text(second)
	})
}

func TestAVeryLongValueIsWithheldToItsEnd(t *testing.T) {
	value := noise(rand.New(rand.NewPCG(15, 16)), base62, 3*maxLearned)
	var known Secrets
	known.Learn("SESSION_TOKEN=" + value)
	if got, want := known.Text("seed "+value+", twice"), "seed [redacted], twice"; got != want {
		t.Errorf("got %.80q", got)
	}
}

// Whatever would be withheld once it is known must be looked for, and found however the log is aligned.
func TestEveryValueThatCouldBeLearnedIsSuspected(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	bare := []string{"VALUE", "(VALUE).", "https://example.com/v6/VALUE/latest", "app:VALUE@db", "--with=VALUE,other", `got\nVALUE`, "它是VALUE吗", "a.VALUE.txt", "\x1b[1mVALUE\x1b[0m"}
	tried, missed := 0, 0
	for _, kind := range slices.Concat(keyKinds, passwordKinds) {
		for i := range 200 {
			value := kind(random)
			var known Secrets
			known.Learn(`password = "` + value + `"`)
			shown := strings.ReplaceAll(bare[i%len(bare)], "VALUE", value)
			if !known.Holds(shown) {
				continue
			}
			tried++
			log, _ := json.Marshal(strings.Repeat(" ", i) + value + " and so on")
			if suspects := Suspect([]string{shown}); suspects == nil || len(slices.Collect(suspects.Places(log))) == 0 {
				missed++
				t.Errorf("%q is not looked for", shown)
			}
		}
	}
	if tried < 2000 {
		t.Errorf("only %d values were learned, and %d of them missed", tried, missed)
	}
}

func TestOrdinaryWordsAreNoSuspects(t *testing.T) {
	texts := []string{"Fix the tide table in src/tides/table_test.go:120 by 2026-03-01T10:00:00Z.", "go test ./... -run TestNeapTide", "git switch feature/tides-v2"}
	if Suspect(texts) != nil {
		t.Error("they would cost a look through the thread")
	}
}

func TestEveryPasswordThatIsSentIsWithheld(t *testing.T) {
	for _, form := range []string{
		`printf 'OLD\nNEW\nNEW\n' | passwd`, `printf '%s\n%s\n' OLD "NEW" | sudo passwd app`, `echo -e "OLD\nNEW" | smbpasswd -s`, "printf 'OLD\nNEW' | passwd",
		`(echo OLD; echo 'NEW') | passwd`, `{ echo OLD; echo NEW; } | passwd`, "printf 'OLD\\nNEW' \\\n  | passwd", `passwd <<< $'OLD\nNEW'`, "passwd <<END\nOLD\nNEW\nNEW\nEND",
	} {
		want := strings.NewReplacer("OLD", marker, "NEW", marker).Replace(form)
		for _, pair := range [][2]string{{"Harbour04!", "a7Qx9Zk2Vb4w"}, {"letmein", "neaptide"}} {
			if got := Lines(strings.NewReplacer("OLD", pair[0], "NEW", pair[1]).Replace(form)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAValueThatIsEchoedInPlaceKeepsItsName(t *testing.T) {
	key := noise(rand.New(rand.NewPCG(19, 20)), hexDigits, 40)
	for _, form := range []string{
		`-H "Authorization: Bearer $(echo VALUE)"`, `Bearer $(echo -n 'VALUE' | tr -d x)`, `API_TOKEN="$(printf '%s\n' VALUE)"`, "token=`echo VALUE`",
		`Bearer $( /bin/echo -n -e VALUE )`, `Authorization: Basic $(printf '%s:%s' app VALUE | base64)`,
	} {
		if got, want := Text(strings.ReplaceAll(form, "VALUE", key)), strings.ReplaceAll(form, "VALUE", marker); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
