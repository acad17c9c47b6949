package objects

func init() {
	Register(&Kind{
		Name: "trigger", Help: "A button without a state, which is pressed or walked into", Colour: [3]int{255, 160, 64},
		Width: 40, Height: 40, Sends: true,
		Keys: []Key{
			{Name: "send", Type: Choice, Choices: []string{"on", "off"}, Default: "on", Help: "What it tells its targets"},
			radius("0"),
		},
		Idle: idleWithoutTarget,
		Show: func(*Object, State, *Situation) Look { return Look{Verb: "Press"} },
		Work: func(o *Object, r *Request, _ bool) error {
			r.What, r.On = "pressed "+o.Title(), o.Values["send"] == "on"
			return fire(o, r, true)
		},
		Signal: fire,
	})
}

func fire(o *Object, r *Request, on bool) error {
	if !on {
		return nil
	}
	return r.Send(o, o.Values["send"] == "on")
}
