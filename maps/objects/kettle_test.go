package objects

// This is all that a new kind takes.
func init() {
	register(&Kind{
		Name: "kettle", Help: "Boils for a while", Width: 16, Height: 16,
		keys: []Key{{Name: "seconds", Type: Number, Default: "3", Max: 60, public: true}},
		show: func(_ *Object, state State, _ *Situation) Look { return Look{On: state.On, Verb: "Boil", Next: true} },
		work: func(o *Object, r *request, on bool) error {
			r.What = "put the kettle on"
			r.put(o, State{On: on, Until: r.Now + int64(o.Number("seconds"))})
			return nil
		},
	})
}
