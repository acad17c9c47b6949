package objects

func init() {
	Register(&Kind{
		Name: "tag", Help: "Adds a tag to the log at each signal", Colour: [3]int{96, 160, 192}, Width: 16, Height: 16, Hidden: true,
		Keys: []Key{
			{Name: "name", Default: "Tag", Help: "The tag's name; its description says who did what"},
			{Name: "nameOff", Help: "Its name at the signal off; without one, that adds no tag"},
		},
		Idle: idleUnlessTargeted,
		Signal: func(o *Object, r *Request, on bool) error {
			name := o.Values[either(on, "name", "nameOff")]
			if name == "" {
				return nil
			}
			r.Tags = append(r.Tags, name)
			r.tell("tags the log as %s", name)
			return r.require(operator)
		},
	})
}
