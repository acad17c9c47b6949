package objects

func init() {
	Register(&Kind{
		Name: "switch", Help: "A switch that stays on or off, and tells its targets which", Colour: [3]int{255, 192, 64},
		Width: 40, Height: 56, Sends: true,
		Idle: idleWithoutTarget,
		Show: func(_ *Object, state State, _ *Situation) Look {
			return Look{On: state.On, Text: either(state.On, "On", "Off"), Verb: either(state.On, "Turn off", "Turn on"), Next: !state.On}
		},
		Work: func(o *Object, r *Request, on bool) error {
			if o.State(r.Situation).On != on {
				r.What = "turned " + o.Title() + either(on, " on", " off")
			}
			return throw(o, r, on)
		},
		Signal: throw,
	})
}

func throw(o *Object, r *Request, on bool) error {
	if o.State(r.Situation).On == on {
		return nil
	}
	r.Put(o, State{On: on})
	return r.Send(o, on)
}
