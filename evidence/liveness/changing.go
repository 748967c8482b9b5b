package liveness

import (
	"context"
	"time"
)

// Unsettled is how lately a file must have been written to be watched for another write.
const Unsettled = UnsettledFor

// StillChanging watches files, given with their modification times, until the
// newest has been quiet for Unsettled. It returns the first that is written again, or "".
func StillChanging(ctx context.Context, files map[string]time.Time) string {
	return Rewritten(ctx, files)
}
