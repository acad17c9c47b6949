package replay

import "sync"

// backfillQueue is how many entries a backfill may be ahead of the disk.
const backfillQueue = 64

// Backfill calls steps, whose Ticks and Steps wait for the disk as an import's do,
// so that any amount is recorded without a gap. It must come before all others, and
// before Run.
func (l *Live) Backfill(steps func()) {
	entries, watcher := make(chan entry, backfillQueue), l.Controller("")
	var helpers sync.WaitGroup
	helpers.Go(func() { l.watch(watcher) })
	helpers.Go(func() {
		defer watcher.Close()
		for e := range entries {
			l.write(e)
		}
	})
	l.hand = func(e entry) bool {
		l.queued.Add(e.weight())
		entries <- e
		return true
	}
	steps()
	close(entries)
	helpers.Wait()
	l.hand = l.enqueue
}
