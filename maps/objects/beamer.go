package objects

import "slices"

func init() {
	register(&Kind{
		Name: "beamer", Help: "Takes a person to a destination, in any room", Colour: [3]int{192, 128, 255}, Width: 64, Height: 16, Personal: true,
		keys: []Key{{Name: "target", Type: Reference, Help: "The name of an obj_destination"}, radius("24")},
		check: func(o *Object) {
			name := o.Values["target"]
			leads := func(room *Room) bool {
				return slices.ContainsFunc(room.Destinations(), func(d Destination) bool { return d.ID == name })
			}
			switch {
			case name == "" || slices.ContainsFunc(o.room.all, leads):
				return
			case !o.room.anywhere(destination, "targetname", name):
				o.wrong("target", `the target %.40q names no destination; add an obj_destination with that "targetname"`, name)
			case o.Disabled(&Situation{}) == nil:
				o.Idle = true
				o.doubt("target", "the destination %q is disabled, so this leads nowhere; disable both or neither", name)
			}
		},
		idle: idleWithoutTarget,
		show: func(o *Object, _ State, _ *Situation) Look { return Look{Verb: either(o.Idle, "", "Beam")} },
		work: func(o *Object, r *request, _ bool) error {
			r.Beam = o.Values["target"]
			return nil
		},
	})
}
