package pi

import (
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

func (r *reader) reply(message jsonl.Value) {
	r.resultAt = time.Time{}
	r.ending.Drop()
	stop := message.Get("stopReason")
	isComplete := !stop.Is("error") && !stop.Is("aborted")
	for block := range message.Get("content").Items() {
		switch string(block.Get("type").Word()) {
		case "text":
			r.Say(block.Get("text").Ends(history.MaxOutput))
		case "thinking":
			r.Inaccessible(kit.Reasoning)
		case "toolCall":
			if isComplete { // pi runs no call of a broken reply
				r.call(block.Get("id").Text(), block.Get("name").Text(), block.Get("arguments"))
			}
		}
	}
	usage := message.Get("usage")
	r.Usage(usage.Get("input").Int()+usage.Get("cacheRead").Int()+usage.Get("cacheWrite").Int(), 0)

	switch string(stop.Word()) {
	case "stop":
		r.ending.Hold(&r.Stream, schemas.CauseNone, "")
	case "aborted":
		r.ending.Hold(&r.Stream, schemas.CauseUserInterrupt, "")
	case "length":
		r.ending.Hold(&r.Stream, schemas.CauseAPIError, "the reply was cut off at the model's output limit")
	case "error":
		r.failure(message.Get("errorMessage").Ends(maxError))
	}
}

const maxError = 4096

var (
	// leadingStatus matches `429: {"message": ...}` and "402 Payment required".
	leadingStatus = text.Regexp(`^([45]\d\d)\b`)
	// minutesToWait matches how pi words a ChatGPT plan's limit.
	minutesToWait = text.Regexp(`Try again in ~(\d{1,6}) min`)
)

func (r *reader) failure(text string) {
	r.ending.HoldError(&r.Stream, kit.NumberIn(text, leadingStatus()), text)
	if minutes := kit.NumberIn(text, minutesToWait()); minutes > 0 {
		r.ending.ResetsAt(r.At.Add(time.Duration(minutes) * time.Minute))
	}
}
