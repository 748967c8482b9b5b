package opencode

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const (
	refusalEnding = "the user refused a tool call"
	maxErrorBody  = 4096
)

// errorCauses are the errors whose name (version 1) or type (version 2) says enough.
var errorCauses = map[string]schemas.Cause{
	"MessageAbortedError":    schemas.CauseUserInterrupt,
	"ContextOverflowError":   schemas.CauseContextOverflow,
	"aborted":                schemas.CauseUserInterrupt,
	"provider.quota":         schemas.CauseUsageLimit,
	"provider.free-limit":    schemas.CauseUsageLimit,
	"provider.chatgpt-limit": schemas.CauseUsageLimit,
}

// requestError is a failed model request, in terms common to both versions.
type requestError struct {
	kind    string
	message string
	status  int
	body    string
	wait    time.Duration // until the provider will serve again
}

func v1RequestError(failure jsonl.Value) requestError {
	data := failure.Get("data")
	seconds, _ := strconv.Atoi(data.Get("responseHeaders", "retry-after").Text())
	return requestError{
		kind:    failure.Get("name").Text(),
		message: data.Get("message").Ends(history.MaxOutput),
		status:  data.Get("statusCode").Int(),
		body:    data.Get("responseBody").Ends(maxErrorBody),
		wait:    time.Duration(seconds) * time.Second,
	}
}

func v2RequestError(failure jsonl.Value) requestError {
	return requestError{
		kind:    failure.Get("type").Text(),
		message: failure.Get("message").Ends(history.MaxOutput),
		status:  failure.Get("status").Int(),
		body:    failure.Get("response", "body").Ends(maxErrorBody),
		wait:    time.Duration(failure.Get("retryAfterMs").Int()) * time.Millisecond,
	}
}

func (e requestError) cause() schemas.Cause {
	if cause, known := errorCauses[e.kind]; known {
		return cause
	}
	if strings.Contains(e.body, "PROMOTION_MODEL_LIMIT_REACHED") { // Kilo's own service
		return schemas.CauseUsageLimit
	}
	return history.CauseOfError(e.status, e.message+" "+e.body)
}

// ending returns the TurnEnd for an error that came at this time.
func (e requestError) ending(at time.Time) history.Event {
	end := history.Event{Cause: e.cause(), Text: cmp.Or(e.message, e.kind)}
	if e.wait > 0 && end.Cause == schemas.CauseUsageLimit {
		end.Limit = history.Limit{Percent: 100, ResetsAt: at.Add(e.wait)}
	}
	return end
}

// cutOffEnding returns the TurnEnd for a reply that the provider did not let the model finish.
func cutOffEnding(finish jsonl.Value) (end history.Event, wasCut bool) {
	if !finish.Is("length") && !finish.Is("content-filter") {
		return end, false
	}
	return history.Event{Cause: schemas.CauseAPIError, Text: "the reply was cut off: " + finish.Text()}, true
}

// contextSize adds up a request's tokens; input does not include the cache.
func contextSize(tokens jsonl.Value) int {
	return tokens.Get("input").Int() + tokens.Get("cache", "read").Int() + tokens.Get("cache", "write").Int()
}
