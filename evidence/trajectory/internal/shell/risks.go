package shell

import (
	"slices"
	"strings"
)

// risks lists what reaches beyond the workspace or cannot be undone. A row
// applies if the command has one of its words, or it has none.
var risks = []struct{ programs, words, risk string }{
	{"git docker podman", "push", "push"},
	{"git", "--hard clean -D", "delete"},
	{"gh glab", "create merge close delete comment review", "publish"},
	{"npm pnpm yarn bun cargo gem twine poetry uv goreleaser", "publish upload push release", "publish"},
	{"kubectl helm terraform tofu pulumi", "apply install upgrade up rollout", "deploy"},
	{"kubectl helm terraform tofu pulumi aws gcloud az", "delete destroy uninstall rm", "delete"},
	{"vercel fly flyctl netlify wrangler firebase serverless cdk gcloud make npm pnpm yarn mise just task", "deploy --prod", "deploy"},
	{"rm", "-r -rf -fr -R -Rf --recursive", "delete"},
	{"dropdb", "", "delete"},
	{"ssh scp", "", "credentials"},
}

func riskOf(c command) string {
	if c.program == "git" && slices.Contains(c.args, "stash") {
		return "" // git stash push is local
	}
	for _, row := range risks {
		if !strings.Contains(row.programs, c.program) || !hasWord(row.programs, c.program) {
			continue
		}
		if row.words == "" || slices.ContainsFunc(c.args, func(arg string) bool { return hasWord(row.words, arg) }) {
			return row.risk
		}
	}
	return ""
}

func movesGit(c command) bool {
	if c.program != "git" && c.program != "gh" {
		return false
	}
	words := operands(c.args, "-C -c")
	looksOnly := len(words) > 1 && words[0] == "stash" && hasWord("list show", words[1])
	return !looksOnly && slices.ContainsFunc(words[:min(len(words), 2)], func(word string) bool {
		return hasWord("commit checkout switch restore reset stash clean merge rebase pull revert cherry-pick am", word)
	})
}
