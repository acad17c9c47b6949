package objects

func init() {
	Register(&Kind{
		Name: "carousel", Help: "A beacon that turns, with the objects that have it for their parent", Colour: [3]int{255, 64, 64}, Width: 48, Height: 112,
		Keys: []Key{
			{Name: "turns", Type: Choice, Choices: []string{"alert", "switch", "always"}, Default: "alert", Public: true, Help: "While its room has an open alert, while it is switched on, or always"},
			{Name: "speed", Type: Number, Default: "180", Min: -720, Max: 720, Help: "Degrees a second, anticlockwise from above"},
		},
		Check: func(o *Object) {
			if o.targeted && o.Values["turns"] != "switch" {
				o.Wrong("turns", `this carousel is a target, but "turns" is %q; make it "switch"`, o.Values["turns"])
			}
		},
		Idle: func(o *Object) string { return either(o.Values["turns"] == "switch", idleUnlessTargeted(o), "") },
		Show: func(o *Object, state State, s *Situation) Look {
			if turns := o.Values["turns"]; turns == "always" || turns == "alert" && s.Alerted || turns == "switch" && state.On {
				return Look{On: true, Text: "Turning", Speed: o.Number("speed"), Start: state.Since}
			}
			return Look{Text: "Still"}
		},
		Signal: func(o *Object, r *Request, on bool) error {
			if o.State(r.Situation).On != on {
				r.Put(o, State{On: on})
			}
			return nil
		},
	})
}
