package rooms

import (
	"errors"
	"flag"
	"net/netip"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/flowhall/flowhall/hierarchy"
)

func TestMain(m *testing.M) {
	// Seeded, unless -rapid.seed says otherwise.
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func host(octet int) hierarchy.ID {
	return hierarchy.HostID(0, netip.AddrFrom4([4]byte{10, 0, byte(octet >> 8), byte(octet)}))
}

func TestCountersEqualThePeopleInEachRoom(t *testing.T) {
	refusals := 0
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 4).Draw(t, "size")
		pool := NewPool[int](size, 0)
		sees, stands := map[int]Virtual{}, map[int]int{}
		person := func(t *rapid.T) int { return rapid.IntRange(0, 6).Draw(t, "person") }

		move := func(t *rapid.T, who int, to Virtual) {
			// By the rules: join whoever sees it, else take the first room that
			// nobody else stands in.
			want, used := -1, map[int]bool{}
			for other, number := range stands {
				if used[number] = used[number] || other != who; sees[other] == to {
					want = number
				}
			}
			for number := 1; number <= size && want < 0; number++ {
				if !used[number] {
					want = number
				}
			}
			if to == (Virtual{}) {
				want = Lobby
			}
			got, err := pool.Move(who, to)
			switch {
			case want < 0 && errors.Is(err, ErrFull):
				refusals++
			case err == nil && got == want:
				sees[who], stands[who] = to, got
			default:
				t.Fatalf("got room %d, %v; want %d", got, err, want)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"enter": func(t *rapid.T) {
				move(t, person(t), Virtual{host(rapid.IntRange(0, 3).Draw(t, "host")), rapid.IntRange(0, 1).Draw(t, "page")})
			},
			"leave for the parent": func(t *rapid.T) {
				move(t, person(t), Virtual{Subject: hierarchy.SubnetID(0, netip.MustParsePrefix("10.0.0.0/24"))})
			},
			"respawn": func(t *rapid.T) { move(t, person(t), Virtual{}) },
			"disconnect": func(t *rapid.T) {
				who := person(t)
				pool.Leave(who)
				delete(sees, who)
				delete(stands, who)
			},
			"": func(t *rapid.T) {
				people, shownIn := map[int]int{}, map[Virtual]int{{}: Lobby}
				for who, number := range stands {
					people[number]++
					if other, bound := shownIn[sees[who]]; bound && other != number || pool.rooms[number].shows != sees[who] {
						t.Fatalf("%v is in room %d, which shows %v", sees[who], number, pool.rooms[number].shows)
					}
					shownIn[sees[who]] = number
				}
				for number := range size + 1 {
					if pool.rooms[number].occupants != people[number] {
						t.Fatalf("room %d counts %d of %d", number, pool.rooms[number].occupants, people[number])
					}
				}
				if len(pool.bound) != len(shownIn) {
					t.Fatalf("%d rooms are bound and %d in use", len(pool.bound), len(shownIn))
				}
			},
		})
	})
	if refusals == 0 {
		t.Error("the pool was never full")
	}
}

func TestRefs(t *testing.T) {
	for _, ref := range []string{"lobby", "lobby~3", "subnet/10.0.0.0/24", "host/2001:db8::1@ab~2"} {
		if v, err := ParseVirtual(ref); err != nil || v.String() != ref {
			t.Errorf("%s became %v, %v", ref, v, err)
		}
	}
	for _, ref := range []string{"attic", "lobby~0", "lobby~x", "lobby~99999999999", "flow/6/::1/1/::2/2"} {
		if v, err := ParseVirtual(ref); err == nil {
			t.Errorf("%s parsed as %v", ref, v)
		}
	}
}
