package objects

func init() {
	register(&Kind{
		Name: "trigger", Help: "A button without a state, which is pressed or walked into", Colour: [3]int{255, 160, 64},
		Width: 40, Height: 40, sends: true,
		keys: []Key{
			{Name: "send", Type: Choice, Choices: []string{"on", "off"}, Default: "on", Help: "What it tells its targets"},
			radius("0"),
		},
		idle: idleWithoutTarget,
		show: func(*Object, State, *Situation) Look { return Look{Verb: "Press"} },
		work: func(o *Object, r *request, _ bool) error {
			r.What, r.On = "pressed "+o.Title(), o.Values["send"] == "on"
			return fire(o, r, true)
		},
		signal: fire,
	})
}

func fire(o *Object, r *request, on bool) error {
	if !on {
		return nil
	}
	return r.send(o, o.Values["send"] == "on")
}
