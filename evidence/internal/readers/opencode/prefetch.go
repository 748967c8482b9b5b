package opencode

// walkAhead is store.walk on two cores: one fetches rows while the caller's
// translates them. A few batches are in memory at a time.
func walkAhead(from store, id string, visit func(row)) (err error) {
	const batchBytes, rowOverhead = 256 << 10, 64
	batches := make(chan []row, 2)
	var panicked any
	go func() {
		defer close(batches)
		defer func() { panicked = recover() }()
		var batch []row
		size := 0
		err = from.walk(id, func(r row) {
			batch = append(batch, r)
			if size += len(r.data) + rowOverhead; size < batchBytes {
				return
			}
			batches <- batch
			// Empty batches hold back the next fetch until a huge row is done with.
			for i := 0; size > 16*batchBytes && i <= cap(batches); i++ {
				batches <- nil
			}
			batch, size = make([]row, 0, len(batch)), 0
		})
		batches <- batch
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
