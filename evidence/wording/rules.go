package wording

// Rule names a kind of phrase.
type Rule int

// The rules. Each is described in its row of the table.
const (
	GoAhead Rule = iota
	Errand
	Resume
	TakeOver
	Objection
	Correction
	Dismissal
	Inquiry
	Follow
	StandingRule
	StopRule
	Caution
	MustPass
	Negation
	Hedge

	Intent
	PlanName
	NotPlan
	StepSection
	SideSection
	CheckSection
	StepWord
	Finished
	Starting

	TestWord
	LintWord
	BuildWord
	RunVerb
	Passing
	Failing
	Decision
	Rejection

	HarmlessVerb
	EditVerb
	CodeNoun
	Push
	Deploy
	Publish
	Destroy
	Credentials
	Outside

	ruleCount
)

// position is where in a text a rule's phrase must stand.
type position int

const (
	anywhere position = iota
	atStart
	asFirstClause // alone before the first punctuation, as "no" in "No, use feet"
	asWhole       // the text is nothing but such phrases
)

type row struct {
	position position
	phrases  string // in lower case, without apostrophes, separated by |
	example  string // a text that the rule matches
	counter  string // a like text that it must not match
}

// table holds every word rule of the program. None of them decides whether
// the user's words are shown; a text that no rule knows is quoted all the same.
var table = [ruleCount]row{
	// What the user says.
	GoAhead: {asWhole, "yes|yeah|yep|y|ok|okay|sure|please|go ahead|do it|do that|do both|both|looks good|sounds good|lgtm|approved|perfect|thanks|" +
		"continue|carry on|go on|keep going|proceed|resume|try again|ja|weiter|oui|sí|да|好的|继续|はい|続けて|네|계속",
		"Yes please, go ahead!", "go back"},
	Errand:       {asWhole, "commit|commit this|commit it|push|and push|run the tests|run the test", "commit this", "Push notifications are broken"},
	Resume:       {anywhere, "carry on|keep going|continue with|where you left off|from where you left off", "ok, continue where you left off", "Continue button does nothing"},
	TakeOver:     {anywhere, "take over|take it over|pick up|recover|resume|continue|finish", "Take over from the other agent", "Use feet from here on"},
	Objection:    {asFirstClause, "no|nope|wait|hold on|hang on|stop|nein|нет|不对|いいえ|아니", "No, use feet", "No results are shown"},
	Correction:   {atStart, "dont|do not|keep the|keep it|keep them|instead|actually", "Actually use feet", "Keep-alive header is missing"},
	Dismissal:    {atStart, "forget that|forget it|never mind|new task", "Forget that. Draw the moon", "I forget that flag every time"},
	Inquiry:      {atStart, "does|do|did|is|are|what|why|where|which|how", "Is the table sorted?", "Can you sort the table?"},
	Follow:       {anywhere, "implement|execute|carry out|follow|work through", "Implement the following plan:", "Review the following plan:"},
	StandingRule: {atStart, "never|always|from now on", "Never touch go.mod.", "It never worked."},
	StopRule: {atStart, "stop after|stop before|stop when|stop once|stop if|then stop|wait for my|ask me before|ask before|check with me|" +
		"dont commit|do not commit|dont push|do not push|dont merge|do not merge|dont implement|do not implement",
		"Stop after the first step.", "Move to make and stop tracking build output"},
	Caution: {anywhere, "stop|wait|pause|hold on|ask me|ask before|check with me|until i|before you|my review|my approval|plan only|only plan|no changes|yet",
		"Do the first step, then wait.", "Add a stopwatch."},
	MustPass: {anywhere, "make sure|must pass|should pass|ensure|verify with|done when|need to pass|needs to pass|until", "Make sure the tests pass.", "Do the tests pass?"},
	Negation: {anywhere, "not|dont|never|no|without|wont|cant|cannot|isnt|arent|doesnt|didnt|havent|hasnt", "Do not push.", "Push the note."},
	Hedge: {anywhere, "if|until|once|when|whether|should|would|will|ill|let me|lets|need to|make sure|ensure|to verify|to confirm|to check|to see|expect|before|get|getting|almost|except|but|pass a|pass the",
		"Let me see that the tests pass.", "The tests pass."},

	// Plans.
	Intent:       {anywhere, "ill|i will|i need to|im going to|i am going to|let me", "I'll do this in three steps:", "I did this in three steps:"},
	PlanName:     {anywhere, "plan|my approach|plano|план|计划|計画|계획", "Here is my plan:", "Here is the planet:"},
	NotPlan:      {anywhere, "summary|options|findings|could|would|you can|completed|implemented|followed|test plan|found|explain|summarize|includes", "I could plan this two ways:", "My plan:"},
	StepSection:  {anywhere, "steps|implementation|changes|tasks|plan|approach|todo|phases|files to modify", "Implementation steps", "Context"},
	SideSection:  {anywhere, "context|summary|verification|testing|test plan|risks|notes|background|problem|questions|assumptions|out of scope|not doing|decisions", "Test plan", "Changes"},
	CheckSection: {anywhere, "verification|testing|test plan|validation|acceptance", "Verification", "Changes"},
	StepWord:     {anywhere, "step|steps|phase|phases|task|tasks|item|items", "Step 2 is done.", "Version 2 is done."},
	Finished:     {anywhere, "done|complete|completed|finished|in place", "Step 2 is done.", "Step 2 is next."},
	Starting:     {anywhere, "now|next|starting|on to|onto|moving", "Now step 3.", "I skipped step 3."},

	// Checks, and what the agent says of its work.
	TestWord:  {anywhere, "test|tests|suite|specs|checks", "Run the test suite", "Run the contest"},
	LintWord:  {anywhere, "lint|linter|linting|typecheck|clippy", "Lint is clean.", "The diff is clean."},
	BuildWord: {anywhere, "build|builds|compiles", "The build succeeds.", "The upload succeeds."},
	RunVerb:   {atStart, "run|rerun|re run|verify|make sure|ensure|confirm", "Run the tests", "Write the tests"},
	Passing:   {anywhere, "pass|passes|passed|passing|green|clean|cleanly|succeed|succeeds|succeeded|successfully", "All tests pass.", "All tests ran."},
	Failing:   {anywhere, "fail|fails|failing|failure|failures|pre existing|preexisting|unrelated", "One test still fails.", "Added a failsafe."},
	Decision:  {atStart, "decision|decided|i decided|ive decided|we decided|i chose|i opted|going with|ill go with", "I decided to keep integers.", "I'm checking this rather than guessing."},
	Rejection: {anywhere, "ruled out|dead end|not viable|didnt work|did not work", "Polling didn't work.", "Polling works."},

	// Risk. A step is low-risk only if the first three rules show it; the rest name what needs consent.
	HarmlessVerb: {atStart, "document|describe|explain|refactor|read|review|investigate|inspect", "Document the new flag", "Drop the old table"},
	EditVerb: {atStart, "add|write|create|implement|update|change|edit|fix|rename|extract|use|handle|wire|print|show|return|raise|reject|mention|test|cover",
		"Add a test for refunds", "Restart the server"},
	CodeNoun: {anywhere, "test|tests|failure|failures|function|functions|method|class|module|helper|callers|comment|comments|docs|documentation|readme|changelog|type|types|code",
		"Update all callers", "Update all customers"},
	Push:    {anywhere, "git push|force push|push it|push this|push to|push the branch|push the changes|push the commit|push the tag|and push|then push|may push|can push", "Commit and push.", "Add push notifications."},
	Deploy:  {anywhere, "deploy|redeploy|to production|on production|to prod|terraform apply|kubectl apply|roll out", "Deploy it tonight.", "Describe the deployment."},
	Publish: {anywhere, "publish|open a pr|open the pr|create a pr|make a pr|pull request|merge the pr|cut a release|send the email", "Then open a PR.", "Then open the price list."},
	Destroy: {anywhere, "rm rf|reset hard|git clean|drop table|drop the table|drop the database|delete the branch|delete the database|delete the bucket|wipe",
		"Drop the database first.", "Drop the unused import."},
	Credentials: {anywhere, "key is|password is|token is|the credentials|my key|my token|use the key|use the token|rotate the key", "The staging key is in the vault.", "Sort the map by key."},
	Outside: {anywhere, "production|prod|staging|live|remote|server|cluster|database|db|bucket|buckets|account|accounts|customers|secret|secrets|release|tag|pr|issue|ticket|email|push|send|delete|remove|drop|migrate|migration|against",
		"Update user_roles in the live database", "Update user_roles in roles.py"},
}
