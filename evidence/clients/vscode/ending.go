package vscode

import (
	"net/http"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// modelState is how far a request has come.
type modelState int

const (
	stateRunning modelState = iota // or its window crashed or was reloaded
	stateComplete
	stateCancelled
	stateFailed
	stateNeedsInput
)

// ending is how a request ended. Its zero value says nothing.
type ending struct {
	cause     schemas.Cause
	text      string
	at        time.Time
	isRunning bool
	isWaiting bool // for the user, in the middle of the request
}

func (e ending) isOver() bool { return !e.isRunning && !e.isWaiting }

func endingOf(request value) ending {
	result := request.get("result")
	recorded := request.load("modelState")
	end := ending{at: kit.Millis(recorded.Get("completedAt"))}
	state := modelState(recorded.Get("value").Int())
	if !recorded.Exists() {
		state = olderState(request)
		if started := kit.Millis(request.load("timestamp")); !started.IsZero() {
			end.at = started.Add(time.Duration(result.load("timings", "totalElapsed").Int()) * time.Millisecond)
		}
	}
	switch failure := result.load("errorDetails"); {
	case failure.Exists() && (state != stateCancelled || isLimit(failure)):
		end.text, _, _ = strings.Cut(failure.Get("message").Ends(history.MaxOutput), "\n\tat ") // a stack trace follows
		end.cause = causeOf(failure, end.text)
	case state == stateCancelled:
		end.cause = schemas.CauseUserInterrupt
	case state == stateFailed:
		end.cause = schemas.CauseAPIError
	case result.load("metadata", "maxToolCallsExceeded").Bool():
		end.cause = schemas.CauseAwaitingUser
		end.text = "it reached the limit of steps for one request, and asks whether to continue"
	case state == stateComplete:
		end.cause = schemas.CauseNone
	case state == stateNeedsInput:
		end.cause = schemas.CauseAwaitingUser
		end.isWaiting = true
	case state == stateRunning:
		end.isRunning = true
	default:
		end.cause = schemas.CauseUnknown
	}
	return end
}

// olderState works out the state of a request from before it was recorded.
func olderState(request value) modelState {
	cancelled, result := request.load("isCanceled"), request.get("result")
	switch {
	case cancelled.Bool(), !cancelled.Exists() && result.exists() && len(result.items()) == 0:
		return stateCancelled
	case result.exists():
		return stateComplete
	case cancelled.Exists() && !request.get("timestamp").exists() && len(request.get("response").items()) > 0:
		return stateComplete // the first releases kept no result
	}
	return stateRunning
}

func isLimit(failure jsonl.Value) bool {
	return failure.Get("isQuotaExceeded").Bool() || failure.Get("isRateLimited").Bool()
}

// causeOf prefers flags and codes, since messages are translated.
func causeOf(failure jsonl.Value, message string) schemas.Cause {
	code := failure.Get("code").Text()
	switch {
	case failure.Get("isQuotaExceeded").Bool(), strings.Contains(code, "quota"), strings.HasSuffix(code, "_limit_reached"):
		return schemas.CauseUsageLimit
	case failure.Get("isRateLimited").Bool(), code == "rateLimited":
		return history.CauseOfError(http.StatusTooManyRequests, message)
	case code == "canceled":
		return schemas.CauseUserInterrupt
	}
	return history.CauseOfError(0, message)
}
