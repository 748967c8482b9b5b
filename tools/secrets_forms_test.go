package tools

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// An everydayForm is two texts, in which <key> or <password> stands for a secret.
type everydayForm struct{ first, second string }

// commandForms are a command and its output.
var commandForms = []everydayForm{
	{`"<key>" | gh secret set TIDES_TOKEN`, ""},
	{`cd app; '<key>' | npx wrangler secret put FEED`, ""},
	{`"<key>" | Out-File -NoNewline secrets\feed.txt`, ""},
	{`Write-Output "<key>" | vercel env add API_TOKEN production`, ""},
	{`'<password>' | docker login -u bob --password-stdin`, ""},
	{`Set-Content -Path .token -Value "<key>"`, ""},
	{`Set-Secret -Name Feed -Secret '<key>'`, ""},
	{`[Environment]::SetEnvironmentVariable("FEED_TOKEN", "<key>", "User")`, ""},
	{`gh secret set FEED_TOKEN <<< "<key>"`, ""},
	{"wrangler secret put FEED_TOKEN <<EOF\n<key>\nEOF", ""},
	{"cat <<'END' | docker secret create feed -\n<key>\nEND", ""},
	{"cat > secrets/feed.txt <<EOF\n<key>\nEOF", ""},
	{"cat > config/master.key << EOF\n<key>\nEOF", ""},
	{"cat >> .env <<EOF\nPORT=80\nFEED=https://example.com/v3/<key>\nEOF", ""},
	{"cat > app.yaml <<EOF\nfeed:\n  token: <key>\nEOF", ""},
	{"kubectl apply -f - <<EOF\nkind: Secret\nstringData:\n  feed: <key>\nEOF", ""},
	{"sudo -S true <<< '<password>'", ""},
	{"echo 'FEED=https://example.com/v3/<key>' >> .env", ""},
	{"echo <key> > config/master.key", ""},
	{"echo -n <key> | gcloud secrets versions add feed --data-file=-", ""},
	{"echo <password> | pass insert -e tides/db", ""},
	{"gh secret set FEED -b <key>", ""},
	{"gh secret set FEED --repo tides/app --body '<key>'", ""},
	{"az keyvault secret set --vault-name tides --name feed --value <key>", ""},
	{"aws secretsmanager create-secret --name feed --secret-string <key>", ""},
	{"aws configure set aws_secret_access_key <key>", ""},
	{"fly secrets set FEED=<key>", ""},
	{"kubectl create secret generic feed --from-literal=feed=<key>", ""},
	{"pulumi config set --secret feed <key>", ""},
	{"netlify env:set FEED_TOKEN <key>", ""},
	{"ngrok config add-authtoken <key>", ""},
	{"wandb login <key>", ""},
	{"security add-generic-password -a bob -s tides -w '<password>'", ""},
	{"htpasswd -bc users bob '<password>'", ""},
	{"mysqladmin -u root password '<password>'", ""},
	{"nmcli dev wifi connect Harbour password '<password>'", ""},
	{`Add-Content .env "FEED=<key>"`, ""},
	{`"FEED=<key>" | Out-File -Append .env`, ""},
	{`sed -i 's/^FEED=.*/FEED=<key>/' .env`, ""},
	{`echo "FEED=<key>" | sudo tee -a /etc/tides/app.env`, ""},
	{`python -c "import keyring; keyring.set_password('tides', 'bob', '<password>')"`, ""},
	{`doppler secrets set FEED "<key>"`, ""},
	{`secret-tool store --label=feed service feed <<< '<password>'`, ""},
	{`yes '<password>' | passwd bob`, ""},
	{`npm login --otp 1 --auth-type legacy && npm config set //example.com/:_authToken <key>`, ""},
	{`curl --oauth2-bearer <key> example.com`, ""},
	{`az ad sp create-for-rbac`, "{\n  \"appId\": \"tides\",\n  \"password\": \"<password>\"\n}"},
	{`docker swarm join --token <key> 192.0.2.1:2377`, ""},
	{`sentry-cli --auth-token <key> info`, ""},
	{`cmdkey /add:db /user:bob /pass:<password>`, ""},
	{`net user bob <password> /add`, ""},
	{`rabbitmqctl change_password bob '<password>'`, ""},
	{`source .env && echo $FEED`, "<key>"},
	{`kubectl get secret feed -o yaml`, "apiVersion: v1\ndata:\n  feed: <key>\nkind: Secret\nmetadata:\n  name: feed\n"},
	{`git diff`, "--- a/.env\n+++ b/.env\n@@ -1 +1,2 @@\n PORT=80\n+FEED=<key>\n"},
	{`cat config/master.key; echo`, "<key>\n"},
	{`tail -n 3 ../.env.local | cut -d= -f2`, "80\n<key>"},
	{`op item get feed --fields credential --reveal`, "<key>"},
	{`bw get password tides`, "<password>"},
	{"gh auth token", "<key>"},
	{"echo $FEED_TOKEN", "<key>"},
	{"$env:FEED_API_KEY", "<key>\r\n"},
	{"heroku config:get SECRET_KEY_BASE", "<key>"},
	{"terraform output db_password", `"<password>"`},
	{"jq -r .token response.json", "<key>"},
	{"pass show tides/db", "<password>\n"},
	{"bin/rails secret", "<key>"},
	{"security find-generic-password -s tides -w", "<password>"},
	{"aws ssm get-parameter --name /tides/db_password --with-decryption", "{\n  \"Parameter\": {\n    \"Name\": \"/tides/db_password\",\n    \"Type\": \"SecureString\",\n    \"Value\": \"<password>\"\n  }\n}"},
	{"vault kv get -field=feed secret/tides", "<key>"},
	{"git credential fill", "protocol=https\nhost=example.com\nusername=bob\npassword=<key>"},
	{"git remote -v", "origin\thttps://bob:<key>@example.com/tides.git (fetch)"},
	{"cat ~/.pgpass", "db:5432:tides:app:<password>"},
	{"cat .env | grep FEED", "FEED=<key>"},
	{"cat .env 2>/dev/null || echo none", "FEED=<key>"},
	{"cat .env.local && ls", "FEED=<key>\nREADME.md"},
	{"Get-Content .env -TotalCount 5", "FEED=<key>"},
	{"grep -rn FEED .", "./.env:3:FEED=<key>\n./app.py:9:FEED = env()"},
	{"docker inspect app", `"Env": ["PORT=80", "FEED_TOKEN=<key>"]`},
	{"./tides token create", "Created a token for bob.\nIt is shown only once:\n\n  <key>\n"},
	{"psql -c 'select name, api_key from users'", " name | api_key \n------+---------\n bob  | <key>\n(1 row)"},
	{"./tides keys list", "NAME    TOKEN                              CREATED\nfeed    <key>   today"},
	{"jupyter lab", "http://localhost:8888/lab?token=<key>"},
}

// answerForms are the agent's words and the user's answer.
var answerForms = []everydayForm{
	{"What is the database password?", "it's <password>"},
	{"I need the token to go on.", "<key>\n\nand then carry on with the tests please"},
	{"Paste the client secret here.", "```\n<key>\n```"},
	{"Which user and password shall I use?", "admin / <password>"},
	{"Which credentials shall I use?", "admin:<password>"},
	{"Please send the API key. " + strings.Repeat("Meanwhile I will tidy the table of tides. ", 15), "<key>"},
	{"パスワードを教えてください。", "<password>です"},
	{"The feed answers 401.", "new key: <key>"},
}

// fileForms are the path and the content of a file that is written.
var fileForms = []everydayForm{
	{".env.production", "FEED=<key>\n"},
	{"prod.tfvars", "feed = \"<key>\"\n"},
	{"secrets.yaml", "db: <password>\n"},
	{".npmrc", "//example.com/:_authToken=<key>\n"},
	{"client.py", "HEADERS = {\n    'X-Auth-Token':\n        '<key>',\n}\n"},
	{"client.js", "const feed = new Feed({ apiKey: process.env.FEED ?? '<key>' })\n"},
}

func TestEverydayFormsOfASecret(t *testing.T) {
	w := fixture.New(t)
	count := 0
	try := func(forms []everydayForm, tell func(s *fixture.Claude, first, second string)) {
		for _, form := range forms {
			sum := sha256.Sum256([]byte(form.first))
			generated := strings.NewReplacer("+", "q", "/", "Z").Replace(base64.StdEncoding.EncodeToString(sum[:18]))
			secrets := []string{fmt.Sprintf("%x", sum[:16]), fmt.Sprintf("%x", sum[:20]), generated}
			if strings.Contains(form.first+form.second, "<password>") {
				secrets = []string{"Harbour" + "0417", "Neap!" + "tide9", generated}
			}
			for _, secret := range secrets {
				count++
				fill := strings.NewReplacer("<key>", secret, "<password>", secret).Replace
				session := w.Claude(fmt.Sprint("s", count), w.Project)
				session.Prompt("Fetch the tides.")
				tell(session, fill(form.first), fill(form.second))
				session.Say("The feed rejects " + secret + ".")
				session.Save()
				result, err := ListSessions.Call(t.Context(), &Service{Env: w.Env()}, schemas.ListSessionsArgs{Query: "rejects", Limit: 1})
				w.Must(err)
				if shown := string(render.JSON(result)); !strings.Contains(shown, "rejects [redacted].") {
					t.Errorf("%.60q, %.40q with %s", form.first, form.second, secret)
				}
				w.Must(os.Remove(session.File))
			}
		}
	}
	try(commandForms, func(s *fixture.Claude, command, output string) { s.Run(command, 0, output) })
	try(fileForms, (*fixture.Claude).Create)
	try(answerForms, func(s *fixture.Claude, question, answer string) {
		s.Say(question)
		s.Prompt(answer)
	})
}
