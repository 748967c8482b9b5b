package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"
)

const (
	progressInterval = time.Second
	progressFormat   = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":%d,"message":"still reading"}}`
)

// reportProgress tells a client that sent a token, once a second, that its call
// is alive. No report follows the end of ctx or the return of stop.
func reportProgress(ctx context.Context, out *output, token json.RawMessage) (stop func()) {
	if _, valid := idKey(token); !valid {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		ticks := time.Tick(progressInterval)
		for count := 1; ; count++ {
			select {
			case <-ctx.Done():
			case <-ticks:
			}
			if ctx.Err() != nil {
				return
			}
			out.send(fmt.Appendf(nil, progressFormat, token, count))
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}
