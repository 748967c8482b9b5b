package redact

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/internal/fixture"
)

func TestNoSecretSurvivesWholeOrClipped(t *testing.T) {
	for seed := range uint64(30) {
		for _, secret := range fixture.Secrets(seed) {
			text := "Try this: " + secret.Text + " and tell me."
			for limit := range len(text) + 1 {
				if got := Text(excerpt.Clip(text, limit)); strings.Contains(got, secret.Value[:8]) {
					t.Fatalf("clipped to %d: %s", limit, got)
				}
			}
			if got := Text(text); !strings.HasSuffix(got, " and tell me.") || Text(got) != got {
				t.Errorf("redacted to %q, then to %q", got, Text(got))
			}
		}
	}
}

func TestOrdinaryTextSurvives(t *testing.T) {
	for _, text := range []string{
		`if apiKey == "" {`, "Authorization: Bearer <TOKEN>", "TOKEN=$(cat token.txt)", "API_KEY=${API_KEY}", "password = request.form.password",
		"token := lexer.Next()", "secret: null", `"password": ""`, "max_tokens: 4000", "primary_key=True", "sort_key = lambda x: x", "token: string;",
		"commit 3f786850e387550fdab836ed7e6dc881de23001b", "/home/dev/task-runner/sk-learn-notes.md", "https://example.com:8080/a@b", "git@example.com:org/repo.git",
		"npm_config_cache_folder_name", "the key is missing", "cache_key = user.id2", "SECRET_KEY = os.environ['SECRET_KEY']", "a bearer instrument",
		"019a2b3c-4d5e-7f60-8a9b-0c1d2e3f4a5b", "tests pass: 1234567", "api_key=settings.API_KEY", "password: Optional[str] = None",
		"cache_key = user_123", "s3_key=exports/2024/a.csv", `errors.password = "Password is required"`, "task-sk-migration-2024",
		"the token in TestParseUTF8WithBOM2Times", "key 3f786850e387550fdab836ed7e6dc881de23001b",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestThisProgramsOwnSourceSurvives(t *testing.T) {
	err := filepath.WalkDir("../../evidence", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			source, _ := os.ReadFile(path)
			for line := range strings.Lines(string(source)) {
				if got := Text(line); got != line {
					t.Errorf("%s: %s became %s", path, line, got)
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("password=\"", "\xff", uint64(1))
	f.Add("-----BEGIN", "://a:", uint64(2))
	f.Fuzz(func(t *testing.T, before, after string, seed uint64) {
		secret := fixture.Secrets(seed)[seed%10]
		if got := Text(before + " " + secret.Text + " " + after); strings.Contains(got, secret.Value) && !strings.Contains(before+after, secret.Value) || !utf8.ValidString(got) {
			t.Errorf("got %q", got)
		}
	})
}
