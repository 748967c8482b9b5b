package history

import (
	"net/http"
	"strings"

	"mcp-recover/schemas"
)

// providerErrors are the words of the model APIs, which several clients pass on as they came.
var providerErrors = []struct {
	words string
	cause schemas.Cause
}{
	{"context length", schemas.CauseContextOverflow},
	{"context_length", schemas.CauseContextOverflow},
	{"context limit", schemas.CauseContextOverflow},
	{"context window", schemas.CauseContextOverflow},
	{"prompt is too long", schemas.CauseContextOverflow},
	{"input is too long", schemas.CauseContextOverflow},
	{"input token count", schemas.CauseContextOverflow},
	{"prompt token count", schemas.CauseContextOverflow},
	{"quota", schemas.CauseUsageLimit},
	{"rate limit", schemas.CauseUsageLimit},
	{"rate_limit", schemas.CauseUsageLimit},
	{"usage limit", schemas.CauseUsageLimit},
	{"usagelimit", schemas.CauseUsageLimit},
	{"too many requests", schemas.CauseUsageLimit},
	{"resource_exhausted", schemas.CauseUsageLimit},
	{"exhausted your", schemas.CauseUsageLimit},
	{"credit balance", schemas.CauseUsageLimit},
	{"insufficient balance", schemas.CauseUsageLimit},
}

// CauseOfError translates a failed model request. status is its HTTP status, or 0.
func CauseOfError(status int, text string) schemas.Cause {
	if status == http.StatusTooManyRequests || status == http.StatusPaymentRequired {
		return schemas.CauseUsageLimit
	}
	text = strings.ToLower(text)
	for _, row := range providerErrors {
		if strings.Contains(text, row.words) {
			return row.cause
		}
	}
	return schemas.CauseAPIError
}
