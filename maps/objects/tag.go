package objects

func init() {
	register(&Kind{
		Name: "tag", Help: "Adds a tag to the log at each signal", Colour: [3]int{96, 160, 192}, Width: 16, Height: 16, Hidden: true,
		keys: []Key{
			{Name: "name", Default: "Tag", Help: "The tag's name; its description says who did what"},
			{Name: "nameOff", Help: "Its name at the signal off; without one, that adds no tag"},
		},
		idle: idleUnlessTargeted,
		signal: func(o *Object, r *request, on bool) error {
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
