package history

import (
	"net/http"
	"strings"

	"mcp-recover/schemas"
)

// providerErrors are the words of the model APIs, which several clients pass on
// as they came. They are in lower case, with a space for _. The first match wins.
var providerErrors = []struct {
	words string
	cause schemas.Cause
}{
	// The service is short of capacity. It says so with status 429 too, but no allowance is used up.
	{"not your usage limit", schemas.CauseAPIError},
	{"temporarily limiting", schemas.CauseAPIError},
	{"temporary capacity", schemas.CauseAPIError},
	{"no capacity available", schemas.CauseAPIError},
	{"model capacity", schemas.CauseAPIError},
	{"high demand", schemas.CauseAPIError},
	{"high load", schemas.CauseAPIError},
	{"overloaded", schemas.CauseAPIError},

	{"context length", schemas.CauseContextOverflow},
	{"context limit", schemas.CauseContextOverflow},
	{"context window", schemas.CauseContextOverflow},
	{"prompt is too long", schemas.CauseContextOverflow},
	{"input is too long", schemas.CauseContextOverflow},
	{"input token count", schemas.CauseContextOverflow},
	{"prompt token count", schemas.CauseContextOverflow},

	{"quota", schemas.CauseUsageLimit},
	{"rate limit", schemas.CauseUsageLimit},
	{"usage limit", schemas.CauseUsageLimit},
	{"usagelimit", schemas.CauseUsageLimit},
	{"too many requests", schemas.CauseUsageLimit},
	{"resource exhausted", schemas.CauseUsageLimit},
	{"exhausted your", schemas.CauseUsageLimit},
	{"credit balance", schemas.CauseUsageLimit},
	{"credit limit", schemas.CauseUsageLimit},
	{"credits depleted", schemas.CauseUsageLimit},
	{"credits exhausted", schemas.CauseUsageLimit},
	{"out of credits", schemas.CauseUsageLimit},
	{"insufficient balance", schemas.CauseUsageLimit},
	{"hard limit", schemas.CauseUsageLimit},
	{"spend limit", schemas.CauseUsageLimit},
	{"spending limit", schemas.CauseUsageLimit},
	{"spending cap", schemas.CauseUsageLimit},
	{"budget exceeded", schemas.CauseUsageLimit},
	{"budget exhausted", schemas.CauseUsageLimit},
	{"budget limit", schemas.CauseUsageLimit},
}

// CauseOfError translates a failed model request. status is its HTTP status, or 0.
func CauseOfError(status int, text string) schemas.Cause {
	cause, isKnown := causeInWords(text)
	isThrottled := isKnown && cause == schemas.CauseAPIError
	switch {
	case isThrottled:
		return cause
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		return schemas.CauseUsageLimit
	}
	return cause
}

func causeInWords(text string) (cause schemas.Cause, isKnown bool) {
	text = strings.ReplaceAll(strings.ToLower(text), "_", " ")
	for _, row := range providerErrors {
		if strings.Contains(text, row.words) {
			return row.cause, true
		}
	}
	return schemas.CauseAPIError, false
}
