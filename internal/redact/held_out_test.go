package redact

import "testing"

// heldOut was written once the rules were finished. Do not fit a rule to it: move the form to tuned, and write a new one.
var heldOut = planting{
	keyNames: []string{
		"ALGOLIA_ADMIN_KEY", "sessionSecret", "x-auth-token", "COOKIE_SECRET", "licenseKey", "vault_token", "CLOUDFLARE_API_TOKEN", "shared_key",
		"mail.api.key", "DEPLOY_TOKEN", "ApiSecret", "Access Token",
	},
	passwordNames: []string{"GF_SECURITY_ADMIN_PASSWORD", "ldapBindPassword", "ftp_pass", "KEY_PASSPHRASE", "ssl.truststore.password", "SMTP_PASSWD", "Password"},
	forms: []string{
		`NAME :: String` + "\n" + `NAME = "VALUE"`, `const NAME: []const u8 = "VALUE";`, `static NSString *const NAME = @"VALUE";`, `readonly NAME="VALUE"`,
		`$config->NAME = 'VALUE';`, `NAME = "VALUE".freeze`, `let NAME = String::from("VALUE");`, `{NAME, <<"VALUE">>}`, `(setq NAME "VALUE")`,
		`builder.NAME("VALUE").build()`, `flag.String("NAME", "VALUE", "for the gauge")`, `parser.add_argument("--NAME", default="VALUE")`,
		`localStorage.setItem('NAME', 'VALUE')`, `env.fetch("NAME") { "VALUE" }`, `<Gauge NAME={"VALUE"} />`, `expect(env.NAME).toBe('VALUE')`,
		"set(NAME \"VALUE\")", "heroku config:set NAME=VALUE -a tides", "git config --global gauge.NAME VALUE", "dotnet user-secrets set \"NAME\" \"VALUE\"",
		"launchctl setenv NAME VALUE", "http POST example.com NAME==VALUE", "+ export NAME=VALUE", "NAME%3DVALUE%26page%3D2", "\"Env\": [\"PORT=80\", \"NAME=VALUE\"]",
		"NAME                 VALUE", "NAME;VALUE", "\"NAME\",\"VALUE\"", "[gauge]\nNAME = VALUE ; for staging", "NAME:\n  - VALUE\n", "{ key: 'NAME', value: 'VALUE' }",
		"NAME:: VALUE", "*NAME:* ```VALUE```", "<li><strong>NAME:</strong> VALUE</li>", "NAME=&quot;VALUE&quot;", "error: NAME 'VALUE' was rejected",
		"Using NAME [VALUE] for gauge", "if it asks for the NAME, it's VALUE", "NAME (don't share it): VALUE", "you can use this NAME: VALUE, it expires on Friday",
		"NAME 用 VALUE 就行", "新しいNAMEは VALUE になります", "NAME 는 \"VALUE\" 이고 포트는 80",
	},
	keyForms: []string{
		"> Authorization: Token token=VALUE", "req.Header.Set(\"Authorization\", \"Bearer VALUE\")", "https://VALUE:x-oauth-basic@example.com/a.git",
		"https://example.com/data?format=csv&access_key=VALUE", "the secret from the dashboard is VALUE", "paste this token into the form: VALUE",
		"我的 API 密钥如下：\nVALUE\n", "認証トークン「VALUE」を使ってください", "시크릿 키: VALUE",
	},
	passwordForms: []string{
		"smtps://mailer:VALUE@smtp.example.com:465", "DRIVER={SQL Server};UID=sa;PWD=VALUE", "CREATE LOGIN app WITH PASSWORD = N'VALUE';", "mariadb --user=app --password=VALUE",
		"unzip -P 'VALUE' tides.zip", "mongosh -u app -p 'VALUE'", "rabbitmqctl add_user app VALUE", "AUTH VALUE", "ssh in as root, the pw is VALUE",
		"Login: bob\nPassword: VALUE", "Le mot de passe est VALUE", "root 密码改为 VALUE 了", "DBのパスワード＝VALUE", "관리자 암호는 VALUE야",
	},
}

func TestShareOfHeldOutSecretsWithheld(t *testing.T) { measureWithheld(t, heldOut, 85) }
