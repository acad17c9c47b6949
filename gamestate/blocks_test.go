package gamestate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/ingest/flow"
)

func TestEveryWayToWriteATargetGivesTheSame(t *testing.T) {
	for want, texts := range map[string][]string{
		"192.0.2.9":                          {" 192.0.2.9 ", "host/192.0.2.9@7", "192.0.2.9/32", "::ffff:192.0.2.9", "::ffff:c000:209%eth0", "subnet/::ffff:192.0.2.9/128"},
		"192.0.2.0/24":                       {"192.0.2.77/24", "subnet/192.0.2.0/24", "::ffff:192.0.2.0/120"},
		"fe80::1":                            {"FE80::1%eth0", "host/fe80::1%eth0"},
		"tcp 10.0.0.5:500 <-> 192.0.2.9:443": {"flow/6/192.0.2.9/443/::ffff:10.0.0.5/500", "TCP 192.0.2.9:443 <-> 10.0.0.5:500"},
		"proto-99 fd00::1 <-> fd00::2":       {"flow/99/fd00::2/0/fd00::1/0"},
	} {
		for _, text := range append(texts, want) {
			if got, err := ParseBlockTarget(text); err != nil || got.String() != want || got != targetNamed(want) {
				t.Errorf("%q is %v (%v), want %s", text, got, err, want)
			}
		}
	}
	for text, cause := range map[string]string{
		"": "is not an address", "example.org": "is not an address", "fe80::%eth0/64": "is not an address", "subnet/x": "is not an address",
		"network": "whole network", "subnet/AS64500": "AS64500 is not a prefix", "host/192.168.1.5@7": "a sensor's site",
		"tcp 10.0.0.1 <-> 10.0.0.2": "no ports", "gre 10.0.0.1:1 <-> 10.0.0.2:1": "cannot have ports", "udp 10.0.0.1:1 <-> [fd00::1]:1": "mixes",
	} {
		if got, err := ParseBlockTarget(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q is %v (%v), want %q", text, got, err, cause)
		}
	}
}

func targetNamed(text string) BlockTarget {
	target, _ := ParseBlockTarget(text)
	return target
}

// changeBlock makes the change of a block whose ID is its target, for a minute.
func changeBlock(w *World, user string, change BlockChange, target string) error {
	m := Blocking{Actor: Actor{User: user}, Change: change, At: w.Now(), ID: target, Target: targetNamed(target), Terms: BlockTerms{"Scans", 60, 2, "dry-run"}}
	_, err := w.CheckBlocking(m)
	w.Step(m)
	return err
}

func worldBlocking(targets ...string) *World {
	w := NewWorld()
	w.Step(Tick(1000))
	for _, target := range targets {
		for i, change := range []BlockChange{RequestBlock, AgreeToBlock, ApplyBlock} {
			_ = changeBlock(w, fmt.Sprint("user", i), change, target)
		}
	}
	return w
}

func marksOn(w *World, ref string) view.Marks {
	id, _ := hierarchy.ParseID(ref)
	return w.blockMarks(id)
}

func TestABlockNeedsDifferentUsersAndShowsEachState(t *testing.T) {
	w := worldBlocking()
	for _, step := range []struct {
		user    string
		change  BlockChange
		refusal string
		marks   view.Marks
	}{
		{"ana", AgreeToBlock, "no such block", 0},
		{"ana", RequestBlock, "", view.BlockRequested},
		{"ben", RequestBlock, "has the block 192.0.2.9 already", view.BlockRequested},
		{"ana", AgreeToBlock, "ana has agreed already", view.BlockRequested},
		{"srv", ApplyBlock, "1 more must agree", view.BlockRequested},
		{"ben", AgreeToBlock, "", view.BlockRequested},
		{"cho", AgreeToBlock, "agreed by ana and ben", view.BlockRequested},
		{"srv", FailBlock, "", view.BlockFailed},
		{"cho", RetryBlock, "", view.BlockRequested},
		{"srv", ApplyBlock, "", view.BlockApplied},
		{"srv", ExpireBlock, "is applied until", view.BlockApplied},
		{"cho", RemoveBlock, "", view.BlockLifted},
		{"cho", RemoveBlock, "is removed by cho", view.BlockLifted},
	} {
		lines := len(w.Chat())
		err := changeBlock(w, step.user, step.change, "192.0.2.9")
		if marks := marksOn(w, "host/192.0.2.9"); marks != step.marks || (err == nil) != (step.refusal == "") ||
			!strings.Contains(fmt.Sprint(err), step.refusal) || (err == nil) != (len(w.Chat()) == lines+1) {
			t.Fatalf("%+v gives the marks %b and %v: %v", step, marks, err, w.Chat())
		}
	}
}

func TestBlocksMarkWhatTheyCutAndWhatIsAroundUntilTheyExpire(t *testing.T) {
	w := worldBlocking("192.0.2.9", "198.51.100.0/24", "tcp 10.0.0.5:500 <-> 203.0.113.1:443")
	w.Step(Origins{{Prefix: netip.MustParsePrefix("192.0.2.0/24"), AS: 64500}})
	for ref, marked := range map[string]bool{
		"host/192.0.2.9": true, "subnet/192.0.0.0/16": true, "subnet/AS64500": true, "flow/17/10.0.0.1/1/192.0.2.9/2": true,
		"host/198.51.100.7": true, "subnet/198.51.100.0/28": true, "flow/6/10.0.0.5/500/203.0.113.1/443": true,
		"host/192.0.2.8": false, "subnet/AS64501": false, "host/10.0.0.5": false, "flow/6/10.0.0.5/501/203.0.113.1/443": false, "network": false,
	} {
		if marks := marksOn(w, ref); (marks == view.BlockApplied) != marked {
			t.Errorf("%s has the marks %b", ref, marks)
		}
	}
	for address, want := range map[string]string{"198.51.100.7": "198.51.100.0/24", "10.0.0.5": "203.0.113.1:443"} {
		if facts := fmt.Sprint(w.blockFacts(targetNamed(address).ID())); !strings.Contains(facts, want) || !strings.Contains(facts, "agreed by user0 and user1") {
			t.Errorf("%s has the facts %s", address, facts)
		}
	}
	for _, step := range []struct {
		second int64
		marks  view.Marks
	}{{1059, view.BlockApplied}, {1060, view.BlockLifted}, {1060 + liftedSeconds, 0}} {
		if w.Step(Tick(step.second)); marksOn(w, "host/192.0.2.9") != step.marks {
			t.Errorf("at %d the marks are not %b", step.second, step.marks)
		}
	}
}

func TestTrafficThatGoesOnIsToldApart(t *testing.T) {
	w := worldBlocking("192.0.2.9")
	attempt, answer := record("192.0.2.9:1", "10.0.0.5:22", 60), record("203.0.113.1:22", "192.0.2.9:1", 40)
	exported := func(second int64, export flow.Export) Traffic {
		batch := traffic(second, attempt)
		batch.Exports = []flow.Export{export}
		return batch
	}
	for _, step := range []struct {
		message Message
		kind    string
	}{
		{traffic(1004, attempt, answer), ""},
		{traffic(1005, attempt), leakOneWay},
		{traffic(1006, answer), leakBothWays},
		{Tick(1015), leakOneWay},
		{Tick(1016), ""},
		{exported(1020, flow.Export{Start: 1019, End: 1019, Denied: true}), ""},
		{exported(1021, flow.Export{Start: 990, End: 1001}), leakLate},
		{exported(1022, flow.Export{Start: 990, End: 1020}), leakOneWay},
	} {
		before := w.Blocks()[0].Leak.Kind
		effects := w.Step(step.message)
		leak := w.Blocks()[0].Leak
		if leak.Kind != step.kind || leak.Warns() != (marksOn(w, "host/192.0.2.9")&view.BlockLeaks != 0) || (len(effects) > 0) != (leak.Kind != before) {
			t.Fatalf("at %d the leak is %+v, want %q, with the effects %v", w.Now(), leak, step.kind, effects)
		}
	}
	if told := strings.Count(fmt.Sprint(w.Chat()), "is blocked, but"); told != 2 {
		t.Errorf("the chat was warned %d times", told)
	}
}

func TestBlocksSurviveTheLogAndSnapshots(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	live, replayed := worldBlocking(), worldBlocking()
	changes := []BlockChange{RequestBlock, AgreeToBlock, ApplyBlock, FailBlock, RetryBlock, RemoveBlock, ExpireBlock, LiftBlock, ReconcileBlock, "unknown"}
	for i := range 1200 {
		address := fmt.Sprint("192.0.2.", random.IntN(8))
		m := Blocking{
			Actor: Actor{User: fmt.Sprint("user\xff", random.IntN(3))}, Change: changes[random.IntN(len(changes))], At: live.Now(), ID: fmt.Sprint(i),
			Target: targetNamed(address), Terms: BlockTerms{strings.Repeat("\xc3<", 99), random.Int64N(60), random.IntN(3), "dry-run"}, Cause: address,
		}
		if blocks := live.Blocks(); m.Change != RequestBlock && len(blocks) > 0 {
			m.ID = blocks[max(len(blocks)-1-random.IntN(6), 0)].ID
		}
		var logged Blocking
		if text, err := json.Marshal(m); err != nil || json.Unmarshal(text, &logged) != nil {
			t.Fatalf("%+v cannot be logged: %v", m, err)
		}
		batch := traffic(live.Now()+random.Int64N(2)*random.Int64N(9), record(address+":1", "10.0.0.5:22", 60))
		live.Step(m)
		live.Step(batch)
		replayed.Step(logged)
		replayed.Step(batch)
		if i%100 == 0 {
			var err error
			if replayed, err = Restore(replayed.Snapshot()); err != nil {
				t.Fatal(err)
			}
		}
	}
	if count := len(live.Blocks()); !bytes.Equal(live.Snapshot(), replayed.Snapshot()) || count < 16 {
		t.Errorf("the Worlds differ, or have %d blocks", count)
	}
}

func manyTargets(count int) (targets []string) {
	for i := range count {
		targets = append(targets, fmt.Sprintf("198.18.%d.%d", i%250, i/250))
	}
	return targets
}

func TestOnlySoManyBlocksStand(t *testing.T) {
	w := worldBlocking()
	for i, target := range manyTargets(MaxBlocks + 1) {
		if err := changeBlock(w, "ana", RequestBlock, target); (err == nil) != (i < MaxBlocks) {
			t.Fatalf("request %d gives %v", i, err)
		}
	}
	for _, target := range manyTargets(maxEndedBlocks + 5) {
		_ = changeBlock(w, "ana", RemoveBlock, target)
	}
	if count := len(w.Blocks()); count != MaxBlocks-5 {
		t.Errorf("%d blocks are kept", count)
	}
}

func BenchmarkBlocks(b *testing.B) {
	batch, host := traffic(1010), targetNamed("198.18.7.9").ID()
	for i := range 10_000 {
		batch.Records = append(batch.Records, record(fmt.Sprintf("10.0.%d.%d:1", i/250, i%250), fmt.Sprintf("198.%d.%d.9:443", i%40, i%250), 60))
	}
	for _, count := range []int{0, MaxBlocks} {
		w := worldBlocking(manyTargets(count)...)
		b.Run(fmt.Sprint("watch 10000 records/", count), func(b *testing.B) {
			for b.Loop() {
				w.watchBlocks(batch.Batch)
			}
		})
		b.Run(fmt.Sprint("mark a host/", count), func(b *testing.B) {
			for b.Loop() {
				w.blockMarks(host)
			}
		})
	}
}
