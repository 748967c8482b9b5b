package shell

import "slices"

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
		if !hasWord(row.programs, c.program) {
			continue
		}
		if row.words == "" || slices.ContainsFunc(c.args, func(arg string) bool { return hasWord(row.words, arg) }) {
			return row.risk
		}
	}
	return ""
}

// GitEffect is a set of things that a line may do to the repository.
type GitEffect int

// The effects on a repository.
const (
	MovesHead GitEffect = 1 << iota
	SwitchesBranch
	DiscardsChanges
)

var gitEffects = map[string]GitEffect{
	"commit": MovesHead, "merge": MovesHead, "pull": MovesHead, "cherry-pick": MovesHead, "am": MovesHead,
	"rebase": MovesHead | DiscardsChanges, "revert": MovesHead | DiscardsChanges, "reset": MovesHead | DiscardsChanges,
	"checkout": MovesHead | SwitchesBranch | DiscardsChanges, "switch": MovesHead | SwitchesBranch,
	"restore": DiscardsChanges, "stash": DiscardsChanges, "clean": DiscardsChanges,
}

func gitEffect(c command) GitEffect {
	if _, ok := c.after("gh pr checkout"); ok {
		return MovesHead | SwitchesBranch
	}
	if c.program != "git" {
		return 0
	}
	words := operands(c.args, "-C -c")
	if len(words) == 0 || words[0] == "stash" && len(words) > 1 && hasWord("list show", words[1]) {
		return 0
	}
	return gitEffects[words[0]]
}

// OnlyLooks reports whether the line does no more than read files or ask git.
func (l Line) OnlyLooks() bool {
	return len(l.Edits) == 0 && !slices.ContainsFunc(l.Programs, func(words []string) bool {
		asksGit := words[0] == "git" && len(words) > 1 && hasWord("status diff log show grep blame ls-files", words[1])
		return !asksGit && !looks(words[0]) && words[0] != "find"
	})
}

// MayWrite reports whether the line runs something other than checks and reads.
func (l Line) MayWrite() bool { return len(l.Programs) > len(l.Checks) && !l.OnlyLooks() }
