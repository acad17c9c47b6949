package objects

import (
	"errors"
	"net/netip"
	"time"
)

const longestMaintenance = 7 * 24 * time.Hour

func init() {
	register(&Kind{
		Name: "maintenance", Help: "Mutes a subnet's alerts while it is on", Colour: [3]int{96, 192, 160}, Width: 16, Height: 16, Hidden: true,
		keys: []Key{
			{Name: "subnet", Help: "Such as 10.1.0.0/24; else that of its room"},
			{Name: "duration", Default: "1h", Help: "After which it ends by itself, such as 30m or 2h"},
		},
		check: func(o *Object) {
			if lasts := durationOf(o); lasts < time.Second || lasts > longestMaintenance {
				o.wrong("duration", `"duration" is %.40q; make it from 1s to 168h, such as "30m"`, o.Values["duration"])
			}
			if subnet := o.Values["subnet"]; subnet != "" && !subnetOf(o, &Situation{}).Prefix.IsValid() {
				o.wrong("subnet", `"subnet" is %.40q; write it like "10.1.0.0/24"`, subnet)
			} else if subnet == "" && o.room.Lobby && len(o.room.all) > 1 {
				o.wrong("subnet", `the lobby shows no one subnet to maintain; add a "subnet", such as "10.1.0.0/24"`)
			}
		},
		idle: idleUnlessTargeted,
		attach: func(o *Object, s *Situation) error {
			if !subnetOf(o, s).Prefix.IsValid() {
				return errors.New("maintenance is for a subnet with a prefix, and this room shows none")
			}
			return nil
		},
		signal: maintain,
	})
}

func durationOf(o *Object) time.Duration {
	lasts, _ := time.ParseDuration(o.Values["duration"])
	return lasts
}

func subnetOf(o *Object, s *Situation) Subnet {
	if o.Values["subnet"] == "" {
		return s.Subnet
	}
	prefix, _ := netip.ParsePrefix(o.Values["subnet"])
	return Subnet{s.Subnet.Site, prefix.Masked()}
}

func maintain(o *Object, r *request, on bool) error {
	subnet, until := subnetOf(o, r.Situation), r.Now+int64(durationOf(o).Seconds())
	switch {
	case !on && !o.State(r.Situation).On:
		return nil
	case on:
		r.holdUntil(until)
		r.tell("mutes the alerts of %s until %s", subnet.Prefix, Clock(until, r.Now))
	default:
		r.tell("ends the maintenance of %s", o.State(r.Situation).Mutes.Prefix)
	}
	r.Aloud = true
	r.put(o, State{On: on, Until: until, Mutes: subnet, Ending: "The maintenance of " + subnet.Prefix.String() + " has expired"})
	return r.require(operator)
}

// Clock returns a second in words, with its date unless it is near another.
func Clock(second, now int64) string {
	const near = 12 * 60 * 60
	return time.Unix(second, 0).UTC().Format(either(second-now < near, "15:04 UTC", "2 Jan 15:04 UTC"))
}
