package replay

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/flowhall/flowhall/aar"
)

func TestABackfillWaitsForAStalledDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, stall := t.TempDir(), make(chan struct{})
		disk := &faultyStream{LogStream: aar.NewBinaryLogStream(folder)}
		disk.stall.Store(&stall)
		live, err := NewLive(LiveOptions{Folder: folder, Stream: disk, Map: testMap, Warn: func(message string) { t.Error(message) }}, utc(epoch+1e6))
		must(t, err)
		r := &run{Live: live, script: newScript(1), hashes: map[int64]Hash{}, finished: make(chan error, 1)}
		go func() {
			time.Sleep(time.Minute)
			if live.lastTick.Load() == epoch+backfillQueue-1 {
				t.Error("all was played while the disk stood still")
			}
			close(stall)
		}()
		live.Backfill(func() { r.play(epoch, epoch+backfillQueue) })
		if live.Status().Log == "" {
			t.Error("the status names no log")
		}

		go func() { r.finished <- live.Run() }()
		r.play(epoch+backfillQueue, epoch+backfillQueue+5)
		must(t, r.finish())
		archive, err := OpenArchive(folder)
		must(t, err)
		if recorded := checkReplay(t, r, archive); recorded != backfillQueue+5 {
			t.Errorf("%d seconds are recorded", recorded)
		}
	})
}
