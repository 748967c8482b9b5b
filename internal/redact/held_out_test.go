package redact

import "testing"

// heldOut was written once the rules were finished. Do not fit a rule to it: move the form to tuned, and write a new one.
var heldOut = planting{
	keyNames:      []string{"MEILI_MASTER_KEY", "app_secret", "x-access-token", "SLACK_SIGNING_SECRET", "serviceKey", "NGROK_AUTHTOKEN", "MAPS_KEY", "Client Secret"},
	passwordNames: []string{"NEO4J_PASSWORD", "vpnPassword", "mqtt_pass", "key.passphrase", "REPL_PWD", "passwd"},
	forms: []string{
		`lazy val NAME = "VALUE"`, `constexpr auto NAME = "VALUE"sv;`, `NAME: Final = r"VALUE"`, `let NAME = "VALUE".to_string();`, `$NAME = getenv('X') ?: 'VALUE';`,
		`config.set(:NAME, "VALUE")`, `Map.of("NAME", "VALUE")`, `ctx.WithValue(NAME, "VALUE")`, `@Value("${NAME:VALUE}")`, `opts["NAME"] = new Secret("VALUE");`,
		`if (NAME !== 'VALUE') {`, `NAME = base64.b64decode("VALUE")`, `env NAME="VALUE" make deploy`, "fly secrets set NAME=VALUE", "vault kv put kv/gauge NAME=VALUE",
		"curl -F NAME=VALUE example.com", "/p:NAME=VALUE", "uci set gauge.NAME='VALUE'", "option NAME 'VALUE'", "-e \"NAME=VALUE\" \\", "export const NAME =\n  'VALUE'",
		"NAME: \"VALUE\" # rotate monthly", "{NAME: VALUE, port: 80}", "      + NAME = \"VALUE\" -> null", "Name: NAME\nValue: VALUE", "NAME | VALUE\n",
		"<NAME type=\"plain\">VALUE</NAME>", "<Parameter Name=\"NAME\" DefaultValue=\"VALUE\" />", "==> NAME: VALUE", "✔ NAME … VALUE", "? NAME › VALUE",
		"* __NAME__ = VALUE", "NAME, in case you need it: VALUE", "my NAME is: \"VALUE\" but it fails", "use VALUE for the NAME", "set the NAME to `VALUE` and restart",
		"测试环境的NAME：`VALUE`", "NAME（本番）: VALUE", "NAME이 VALUE 인데 안 돼요",
	},
	keyForms: []string{
		"-H \"Authorization: Bot VALUE\"", "headers={'Authorization': 'Bearer ' + 'VALUE'}", "https://VALUE@o1.ingest.example.com/42", "GET /tiles?z=3&key=VALUE HTTP/1.1",
		"I made a new token, VALUE, for this", "令牌：VALUE（有效期七天）", "キーは VALUE です", "인증키 VALUE 사용",
	},
	passwordForms: []string{
		"mysql+pymysql://app:VALUE@db:3306/tides", "ftp://bob:VALUE@example.com", "ALTER USER app IDENTIFIED WITH caching_sha2_password BY 'VALUE';",
		"ldapsearch -D cn=admin -w 'VALUE'", "net use Z: /user:bob VALUE", "the sudo password here is VALUE", "user/pass: bob/VALUE", "A senha é VALUE",
		"服务器密码 VALUE", "初期パスワードは「VALUE」", "비번은 VALUE",
	},
}

func TestShareOfHeldOutSecretsWithheld(t *testing.T) { measureWithheld(t, heldOut, 85) }
