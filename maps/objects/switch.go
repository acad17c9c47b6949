package objects

func init() {
	register(&Kind{
		Name: "switch", Help: "A switch that stays on or off, and tells its targets which", Colour: [3]int{255, 192, 64},
		Width: 40, Height: 56, sends: true,
		idle: idleWithoutTarget,
		show: func(_ *Object, state State, _ *Situation) Look {
			return Look{On: state.On, Text: either(state.On, "On", "Off"), Verb: either(state.On, "Turn off", "Turn on"), Next: !state.On}
		},
		work: func(o *Object, r *request, on bool) error {
			if o.State(r.Situation).On != on {
				r.What = "turned " + o.Title() + either(on, " on", " off")
			}
			return throw(o, r, on)
		},
		signal: throw,
	})
}

func throw(o *Object, r *request, on bool) error {
	if o.State(r.Situation).On == on {
		return nil
	}
	r.put(o, State{On: on})
	return r.send(o, on)
}
