package history

import (
	"net/http"
	"regexp"
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// These are the words of the model APIs, which several clients pass on as they came, in sentences or as codes.
// They are in lower case, with a space for _.
var (
	// The service is short of capacity. It says so with status 429 too, but no allowance is used up.
	throttled = phrases(
		`not your usage limit`,
		`temporarily limiting`,
		`(temporary|model) capacity`,
		`no capacity available`,
		`high (demand|load)`,
		`overloaded`,
	)
	overflowed = phrases(
		`context (length|limit|window)`,
		`(prompt|input) (is too long|token count)`,
	)
	exhausted = phrases(
		`quota`,
		`(rate|usage|credit|hard|spend|spending|budget) limit`,
		`usagelimit`,
		`spending cap`,
		`too many requests`,
		`(resource|credits|budget) exhausted`,
		`exhausted your`,
		`(credit|insufficient) balance`,
		`credits depleted`,
		`out of credits`,
		`budget exceeded`,
	)
)

func phrases(patterns ...string) func() *regexp.Regexp {
	return text.Regexp(strings.Join(patterns, "|"))
}

// CauseOfError translates a failed model request. status is its HTTP status, or 0.
func CauseOfError(status int, message string) schemas.Cause {
	message = strings.ReplaceAll(strings.ToLower(message), "_", " ")
	switch {
	case throttled().MatchString(message):
		return schemas.CauseAPIError
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		return schemas.CauseUsageLimit
	case overflowed().MatchString(message):
		return schemas.CauseContextOverflow
	case exhausted().MatchString(message):
		return schemas.CauseUsageLimit
	}
	return schemas.CauseAPIError
}
