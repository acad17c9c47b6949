package replay

import "github.com/flowhall/flowhall/ingest/flow"

// minRecycled is the fewest records of a Batch whose memory is used again. Fresh
// memory for each took a tenth of a busy collector's time. A smaller Batch gets no
// more than it needs, so that the queues' bounds hold for memory too.
const minRecycled = flow.MaxRecords / 2

// Copy returns a copy of a Batch, if possible in memory that Recycle was given.
// Any goroutine may call it.
func (l *Live) Copy(batch *flow.Batch) *flow.Batch {
	if len(batch.Records) < minRecycled {
		return batch.Clone()
	}
	spare, _ := l.spares.Get().(*flow.Batch)
	if spare == nil {
		return batch.Clone()
	}
	copyBatch(spare, batch)
	return spare
}

// copyBatch fills to in the memory that it has.
func copyBatch(to, from *flow.Batch) {
	old := *to
	*to = *from
	to.Records, to.Exports, to.Names = refill(old.Records, from.Records), refill(old.Exports, from.Exports), refill(old.Names, from.Names)
}

func refill[T any](memory, values []T) []T { return append(memory[:0], values...) }

// Recycle takes a Batch that has been stepped and that nothing else refers to. It
// follows its Step through the queue, so that the writer is done with it too.
func (l *Live) Recycle(batch *flow.Batch) {
	if len(batch.Records) >= minRecycled && !l.backlogged() {
		l.enqueue(entry{spent: batch})
	}
}
