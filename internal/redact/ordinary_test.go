package redact

import "testing"

const (
	commit  = "3f786850e387550fdab836ed7e6dc881de23001b"
	session = "019a2b3c-4d5e-7f60-8a9b-0c1d2e3f4a5b"
)

var ordinaryTexts = map[string][]string{
	"placeholders": {
		"Authorization: Bearer <TOKEN>", "API_KEY=your_api_key_here", "OPENAI_API_KEY=sk-...", "GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxx", "password: ********",
		"secret: null", `"password": ""`, "postgres://user:password@localhost/db", "mysql -u root -p tides", "password: [redacted]", "password: [redac…",
		`api_key = "<your key>"`, "API_KEY=\nDB_HOST=db1.example.com", "PASSWORD= USER=admin1 ./run", "--password --host=db12345", "ghp_your_token_goes_here",
	},
	"references": {
		"TOKEN=$(cat token.txt)", "API_KEY=${API_KEY}", "password: $DB_PW", "token: ${{ secrets.NPM_TOKEN }}", `password: "{{ vault_db_pw2 }}"`, "set PASSWORD=%DB_PW%",
		"https://app:${PW}@example.com", `curl -u "$USER:$PW" example.com`, "echo $PASSWORD | sha256sum", `echo "$TOKEN" | docker login --password-stdin`,
		`TOKEN=$(echo "$line" | cut -d= -f2)`, "echo gauge >> /etc/passwd", "echo hello | grep passwd", "echo done; sudo -S true | cat", `printf '%s\n' "$PW" "$PW" | passwd`,
		`printf("password=%s\n", pw)`, `f"Bearer {token}"`, "password: !secret mqtt_password", `password = var.db_password`, "secretName: tls-cert-v2",
	},
	"code": {
		`if apiKey == "" {`, "password = request.form.password", "token := lexer.Next()", "max_tokens: 4000", "primary_key=True", "sort_key = lambda x: x",
		"token: string;", "cache_key = user.id2", "SECRET_KEY = os.environ['SECRET_KEY']", "api_key=settings.API_KEY", "password: Optional[str] = None",
		"cache_key = user_123", `errors.password = "Password is required"`, "password: string", "password: hashedPassword,", "connect(password=given, port=5432)",
		`log("password: " + value + "\n")`, `input("Password: ")`, `<input type="password" name="user2" />`, `["password", "email", "name"]`, "password1 = password2",
		`const AccessToken = "access_token"`, `credentials: "same-origin"`, "id-token: write", "PrivateKey: testRSA2048PrivateKey,", "Password *uint16",
		"NTE_BAD_KEY = 0x8009000B", `Token: "#cccccc"`, "key = sha256.Sum256(b[:n])", `"password": "密码"`, `<label for="password">Password</label>`,
		`strings.HasPrefix(line, "-----BEGIN PRIVATE KEY-----") && more(line)`, "npm_config_cache_folder_name", `<li key={item.id2}>`, `token = "IDENT"`,
		`const STORAGE_KEY = "cart-v2"`,
		"def login(user, password):\n    return check2(user)", "password = bcrypt.hashpw(pw, bcrypt.gensalt(12))", "password VARCHAR(255) NOT NULL,", "password: z.string().min(8),",
	},
	"hashes and ids": {
		"commit " + commit, "key " + commit, "Fix the token refresh in " + commit, "the tests pass (" + commit + ")", "Rotate the API key, see commit " + commit,
		"cache_key=" + commit, "The token bug is " + commit, session, "session_id: " + session, `"key": "` + session + `"`, "Idempotency-Key: " + session,
		"3f2a1bc Reset the password\n9d04e7a Add a login page", "the token for toolu_01Xq7Zk2Vb9Jw4Hn6Rf8Ty3M", "ses_4f9a2c1e7ffeXq7Zk2Vb9Jw4Hn", "トークンの修正は " + commit + " です",
		"example.com/auth v1.2.3 h1:Xq7Zk2Vb9Jw4Hn6Rf8Ty3MXq7Zk2Vb9Jw4Hn6Rf8Ty3=", "image: app:v1@sha256:" + commit + commit[:24], "public_key: " + commit,
	},
	"tests": {
		"pytest tests/test_auth.py::TestRefreshToken::test_returns_401", "FAILED tests/test_auth.py::test_password[utf8-case12] - assert 200 == 401",
		"--- PASS: TestParseV2Header (0.00s)", "--- FAIL: TestAPIKey/expired_2024 (0.01s)", "the token in TestParseUTF8WithBOM2Times", "tests pass: 1234567",
		"go test ./internal/token -run TestS3V4Signer", "ok  \texample.com/app/password\t0.012s", "PASS src/auth/token.test.ts (5.2 s)", "test auth::token::rejects_v2 ... ok",
		"mvn -Dtest=OAuth2TokenTest#refreshesAfter401 test", "test_password (tests.test_v2.Login2Test) ... ok", "AuthTest.testApiKey:42 expected:<200> but was:<401>",
		"npx jest -t 'resets the password' auth2.spec.ts", "dotnet test --filter ApiKey.Returns401", "rspec ./spec/password_spec.rb:12", "test_api_key: FAILED",
		"go test -run TestResetPassword Login2FA", "FAILED test_v2.py::test_password - KeyError2", "grep -r password 2>/dev/null",
	},
	"branches, paths and addresses": {
		"git checkout -b sk-1234-fix-login", "git push origin fix/refresh-token " + commit, "task-sk-migration-2024", "git switch feature/PROJ-1234-api-key-v2",
		"/home/dev/task-runner/sk-learn-notes.md", "s3_key=exports/2024/a.csv", "S3_KEY=uploads/2026/chart.png", "Fix auth token in src/S3V4URLSigner2.java",
		"src/auth/token.go:12:5: undefined: x509Cert", "PRIVATE_KEY=~/.ssh/id_ed25519", "PASSWORD_FILE=/run/secrets/db1", "PWD=/home/dev/app2", `SECRET_KEY=C:\keys\app2.pem`,
		"TOKEN_URL=https://auth.example.com/oauth2/token", "https://example.com:8080/a@b", "git@example.com:org/repo.git", "ssh://git@example.com:22/org/repo@v1",
		"npm install alias@npm:left-pad2@1.3.0", "mailto:dev2@example.com", "fix the login page; docker run -p 127.0.0.1:8080:80 app", "mysql -h db -P 3306 --protocol=tcp",
		"https://example.com/blob/" + commit + "/lld/MachO/Writer.cpp", "GOOGLE_APPLICATION_CREDENTIALS=service-account-2.json", "curl --user-agent bot:v123 example.com",
		"add the login page and run mkdir -p build/out", "Fix the login then ssh -p 2222 gauge",
	},
	"prose": {
		"the key is missing", "a bearer instrument", "The password is hashed with argon2id.", "The password is base64 encoded.", "The token is 32 characters long.",
		"Passwords must be 8-character strings or longer.", "Reset password: done", "Password: required", "The API key is in .env.local, see README2.md.",
		"We used 120000 tokens; the token limit is 200000.", "The secret is rotated every 90 days.", "Password error: ECONN1234", "Key points: OAuth2, PKCE and HS256.",
		"密码是用 bcrypt 加密的", "令牌已过期，请重新登录 v2", "パスワードはSHA256でハッシュします", "토큰은 JWT 형식입니다", "| Password | required |", "the password field is user_2",
	},
}

func TestOrdinaryTextSurvives(t *testing.T) {
	for kind, texts := range ordinaryTexts {
		for _, text := range texts {
			if got := Text(text); got != text {
				t.Errorf("%s: %q became %q", kind, text, got)
			}
		}
	}
}
