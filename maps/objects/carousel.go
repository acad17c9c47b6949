package objects

func init() {
	register(&Kind{
		Name: "carousel", Help: "A beacon that turns, with the objects that have it for their parent", Colour: [3]int{255, 64, 64}, Width: 48, Height: 112,
		keys: []Key{
			{Name: "turns", Type: Choice, Choices: []string{"alert", "switch", "always"}, Default: "alert", public: true, Help: "While its room has an open alert, while it is switched on, or always"},
			{Name: "speed", Type: Number, Default: "180", Min: -720, Max: 720, Help: "Degrees a second, anticlockwise from above"},
		},
		check: func(o *Object) {
			if o.targeted && o.Values["turns"] != "switch" {
				o.wrong("turns", `this carousel is a target, but "turns" is %q; make it "switch"`, o.Values["turns"])
			}
		},
		idle: func(o *Object) string { return either(o.Values["turns"] == "switch", idleUnlessTargeted(o), "") },
		show: func(o *Object, state State, s *Situation) Look {
			if turns := o.Values["turns"]; turns == "always" || turns == "alert" && s.Alerted || turns == "switch" && state.On {
				return Look{On: true, Text: "Turning", Speed: o.Number("speed"), Start: state.Since}
			}
			return Look{Text: "Still"}
		},
		signal: func(o *Object, r *request, on bool) error {
			if o.State(r.Situation).On != on {
				r.put(o, State{On: on})
			}
			return nil
		},
	})
}
