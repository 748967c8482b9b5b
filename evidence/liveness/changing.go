package liveness

import (
	"context"
	"os"
	"time"
)

const (
	// Unsettled is how lately a file must have been written to be watched for another write.
	Unsettled = 1200 * time.Millisecond
	pollEvery = 40 * time.Millisecond
)

// StillChanging watches files, given with their modification times, until the
// newest has been quiet for Unsettled. It returns the first that is written again, or "".
func StillChanging(ctx context.Context, files map[string]time.Time) string {
	var newest time.Time
	for _, modified := range files {
		if modified.After(newest) {
			newest = modified
		}
	}
	for left := min(time.Until(newest.Add(Unsettled)), Unsettled); left > 0; left -= pollEvery {
		select {
		case <-ctx.Done():
			return ""
		case <-time.After(pollEvery):
		}
		for file, modified := range files {
			if info, err := os.Lstat(file); err == nil && !info.ModTime().Equal(modified) {
				return file
			}
		}
	}
	return ""
}
