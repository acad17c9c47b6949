package objects

func init() {
	register(&Kind{
		Name: "prop", Help: "Brushes that move with their parent, and stop nobody", Colour: [3]int{160, 160, 160},
		idle: func(o *Object) string { return either(o.Parent == nil, `give it a "parent"`, "") },
	})
}
