package shell

import (
	"slices"
	"strings"
)

// Risk is a way in which a command reaches beyond the workspace or cannot be undone.
type Risk string

const (
	riskPush        Risk = "push"
	riskDeploy      Risk = "deploy"
	riskPublish     Risk = "publish"
	riskDelete      Risk = "delete"
	riskCredentials Risk = "credentials"
)

const (
	clouds      = "aws gcloud gsutil az doctl heroku vercel fly flyctl netlify wrangler firebase serverless sls cdk sam railway supabase eb"
	provisioner = "kubectl oc helm terraform tofu terragrunt pulumi"
)

// risky need not be complete: all old consent is void, whether or not its command is named.
var risky = byProgram([]rule[Risk]{
	{shape{programs: "git docker podman hg jj", first: "push"}, riskPush},
	{shape{programs: "docker podman", first: "build buildx compose image", with: "push --push"}, riskPush},

	{shape{programs: "git", first: "reset", with: "--hard"}, riskDelete},
	{shape{programs: "git", first: "clean", without: "-n --dry-run"}, riskDelete},
	{shape{programs: "git", first: "branch tag", with: "-D -d --delete"}, riskDelete},
	{shape{programs: "git", first: "stash worktree", second: "drop clear remove"}, riskDelete},
	{shape{programs: "git", first: "checkout", with: "-- . -f --force"}, riskDelete},
	{shape{programs: "git", first: "restore", without: "--staged"}, riskDelete},
	{shape{programs: "git", first: "filter-branch filter-repo"}, riskDelete},
	{shape{programs: "rm unlink rmdir rimraf shred truncate dropdb clear-content"}, riskDelete},
	{shape{programs: "find", with: "-delete rm"}, riskDelete},
	{shape{programs: "rsync robocopy", with: "--delete /MIR /mir"}, riskDelete},
	{shape{programs: "docker podman docker-compose", with: "rm rmi prune"}, riskDelete},
	{shape{programs: "docker podman docker-compose", with: "-v --volumes", without: "run exec create"}, riskDelete},
	{shape{programs: provisioner + " " + clouds, with: "delete destroy -destroy uninstall rm rb remove reset"}, riskDelete},
	{shape{programs: "prisma dotnet alembic flyway manage.py", with: "reset --force-reset drop downgrade flush"}, riskDelete},
	{shape{programs: "artisan", first: "migrate:fresh migrate:reset migrate:refresh db:wipe"}, riskDelete},
	{shape{programs: "curl http gh invoke-restmethod invoke-webrequest", with: "DELETE -XDELETE Delete"}, riskDelete},
	{shape{programs: "gh glab", second: "delete"}, riskDelete},

	{shape{programs: "gh glab", first: "secret"}, riskCredentials},
	{shape{programs: "gh glab", first: "auth", second: "login logout token refresh"}, riskCredentials},
	{shape{programs: "docker npm cargo " + clouds, first: "login auth configure secretsmanager secrets secret keyvault"}, riskCredentials},
	{shape{programs: "kubectl", second: "secret secrets"}, riskCredentials},
	{shape{programs: "ssh scp sftp ssh-keygen ssh-add vault op security cmdkey get-credential get-secret"}, riskCredentials},

	{shape{programs: "gh glab", second: "create merge close reopen comment review edit ready upload"}, riskPublish},
	{shape{programs: "gh glab", first: "api", with: "-X --method -f -F --field --raw-field --input", without: "GET graphql"}, riskPublish},
	{shape{programs: "npm pnpm yarn bun cargo gem twine poetry uv hatch flit vsce changeset goreleaser", first: "publish unpublish upload push release yank"}, riskPublish},
	{shape{programs: "dotnet nuget", with: "push"}, riskPublish},
	{shape{programs: "semantic-release publish-module"}, riskPublish},
	{shape{programs: "mvn mvnw", with: "deploy release:perform"}, riskPublish},

	{shape{programs: provisioner, first: "apply install upgrade up rollout scale patch replace create"}, riskDeploy},
	{shape{programs: clouds + " prisma kamal cap", with: "deploy --prod publish up sync"}, riskDeploy},
	{shape{programs: "ansible-playbook", without: "--check --syntax-check"}, riskDeploy},
})

// riskWords give a risk to a task or a script whose name opens with one, or, for db:drop, ends with one.
var riskWords = []struct {
	words string
	risk  Risk
}{
	{"deploy rollout", riskDeploy},
	{"publish release", riskPublish},
	{"push", riskPush},
	{"destroy drop delete purge wipe nuke reset", riskDelete},
}

const databaseClients = "psql mysql mariadb sqlite3 sqlcmd mongo mongosh redis-cli invoke-sqlcmd"

// secretFiles are the parts of a path that mark a store of credentials.
var secretFiles = []string{".ssh/id_", ".aws/credentials", ".netrc", ".git-credentials", ".pgpass", ".pypirc"}

func (w *walker) noteRisk(c *command, risk Risk) {
	if risk == "" || slices.Contains(c.args, "--dry-run") {
		return
	}
	w.risks++
	if w.line.Risk == "" {
		w.line.Risk = risk
		w.line.RiskText = c.text
	}
}

func (w *walker) riskOf(c *command) Risk {
	isWork := func(word string) bool { return !IsScratch(w.locate(word)) }
	isSecret := func(word string) bool {
		return containsAny(w.dialect.path(word), secretFiles) && !strings.HasSuffix(word, ".pub")
	}
	switch {
	case c.program == "rm" && !slices.ContainsFunc(operands(c.args, ""), isWork) && !hasFlag(c.args, "-r -R --recursive"):
		return ""
	case c.program == "cat" && slices.ContainsFunc(c.args, isSecret):
		return riskCredentials
	case c.program == "aws":
		_, afterService, _ := cutOperand(c.args, globalFlags)
		if verb, _, _ := strings.Cut(firstOperand(afterService, globalFlags), "-"); hasWord("delete terminate", verb) {
			return riskDelete
		}
	case hasWord(databaseClients, c.program) && hasAny(nameWords(strings.Join(c.args, " ")+" "+c.input.text), "drop delete truncate flushall flushdb"):
		return riskDelete
	}
	if row := firstRule(risky(c.program), c.args); row != nil {
		return row.value
	}
	return ""
}

// scriptName returns the bare name of the script that a command runs, or "".
func (c *command) scriptName(dialect Dialect) string {
	script := c.path
	if hasWord("sh bash zsh python node ruby", c.program) {
		script = firstOperand(c.args, "")
	}
	if !strings.ContainsAny(script, `./\`) || strings.ContainsAny(script, " \n") {
		return ""
	}
	return stemOf(dialect.path(script))
}

// namedRisk judges tasks or scripts by their names.
func namedRisk(names ...string) Risk {
	for _, name := range names {
		words := nameWords(name)
		if len(words) == 0 {
			continue
		}
		last := words[len(words)-1]
		for _, row := range riskWords {
			if hasWord(row.words, words[0]) || last != "release" && hasWord(row.words, last) { // assembleRelease only builds
				return row.risk
			}
		}
	}
	return ""
}
