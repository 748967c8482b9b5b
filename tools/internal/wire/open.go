package wire

import (
	"context"
	"errors"
	"sync"
)

var errCancelled = errors.New("cancelled by the client")

// openRequests are the requests that are not yet answered. Several may have one id.
type openRequests struct {
	mu  sync.Mutex
	all map[*openRequest]bool
}

type openRequest struct {
	key  string
	stop context.CancelCauseFunc
}

// add returns the request's own context, and the function that ends it.
func (o *openRequests) add(ctx context.Context, key string) (_ context.Context, finish func()) {
	ctx, stop := context.WithCancelCause(ctx)
	request := &openRequest{key: key, stop: stop}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.all == nil {
		o.all = map[*openRequest]bool{}
	}
	o.all[request] = true
	return ctx, func() {
		stop(nil)
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.all, request)
	}
}

// cancel passes over an unknown id: OpenCode cancels every call after its answer.
func (o *openRequests) cancel(key string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for request := range o.all {
		if request.key == key {
			request.stop(errCancelled)
		}
	}
}

func cancelledByClient(ctx context.Context) bool {
	return errors.Is(context.Cause(ctx), errCancelled)
}
