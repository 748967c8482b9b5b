package opencode

const (
	batchBytes     = 256 << 10
	hugeBatchBytes = 16 * batchBytes
	rowOverhead    = 64 // counted for each row, so that tiny ones also fill a batch
)

// walkAhead is store.walk on two cores: one fetches rows while the caller's
// translates them. A few batches are in memory at a time.
func walkAhead(from store, id string, visit func(row)) (err error) {
	batches := make(chan []row, 2)
	var panicked any
	go func() {
		defer close(batches)
		defer func() { panicked = recover() }()
		err = fetch(from, id, batches)
	}()
	defer func() {
		for range batches { //nolint:revive // if visit panics, the store must still outlive the fetching
		}
		if panicked != nil {
			panic(panicked) // in the fetching goroutine it would end the process
		}
	}()
	for batch := range batches {
		for _, r := range batch {
			visit(r)
		}
	}
	return err
}

func fetch(from store, id string, batches chan<- []row) error {
	var batch []row
	size := 0
	err := from.walk(id, func(r row) {
		batch = append(batch, r)
		size += len(r.data) + rowOverhead
		if size < batchBytes {
			return
		}
		batches <- batch
		if size > hugeBatchBytes {
			// Filling the channel with empty batches holds back the next fetch until this one is translated.
			for range cap(batches) + 1 {
				batches <- nil
			}
		}
		batch = make([]row, 0, len(batch))
		size = 0
	})
	batches <- batch
	return err
}
