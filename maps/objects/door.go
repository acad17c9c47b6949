package objects

func init() {
	register(&Kind{
		Name: "door", Help: "Brushes that stop a walker until they slide open", Colour: [3]int{192, 128, 64}, Solid: true,
		keys: []Key{
			{Name: "direction", Type: Choice, Choices: []string{"down", "up", "north", "south", "east", "west"}, Default: "down", public: true, Help: "Where it slides to"},
			{Name: "open", Type: Flag, Default: "0", Help: "1 is open at rest, and closed by the signal on"},
			{Name: "manual", Type: Flag, Default: "0", Help: "1 lets people work the door itself, as does a lock"},
			{Name: "wait", Type: Number, Default: "0", Max: 86_400, Help: "The seconds after which it goes back to rest; 0 is never"},
		},
		idle: func(o *Object) string {
			if remedy := idleUnlessTargeted(o); remedy != "" && !isManual(o) {
				return remedy + `, or set "manual" "1"`
			}
			return ""
		},
		rests: func(o *Object) bool { return o.flag("open") },
		show: func(o *Object, state State, _ *Situation) Look {
			look := Look{On: state.On, Text: either(state.On, "Open", "Closed")}
			if isManual(o) {
				look.Verb, look.Next = either(state.On, "Close", "Open"), !state.On
			}
			return look
		},
		work: func(o *Object, r *request, open bool) error {
			if o.State(r.Situation).On != open {
				r.What = either(open, "opened ", "closed ") + o.Title()
				slide(o, r, open)
			}
			return nil
		},
		signal: func(o *Object, r *request, on bool) error {
			slide(o, r, on != o.rests())
			return nil
		},
	})
}

func isManual(door *Object) bool { return door.flag("manual") || door.Values["lock"] != "" }

func slide(door *Object, r *request, open bool) {
	state := State{On: open}
	if wait := door.Number("wait"); wait > 0 {
		state.Until = r.Now + 1 + int64(wait) // Now is partly over
	}
	r.put(door, state)
}
