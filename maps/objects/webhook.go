package objects

import (
	"fmt"
	"slices"
	"strings"
)

func init() {
	register(&Kind{
		Name: "webhook", Help: "Calls one of the server's webhooks at each signal", Colour: [3]int{96, 128, 192}, Width: 16, Height: 16, Hidden: true,
		keys: []Key{{Name: "name", Help: "The webhook's name in the server's settings, never a URL"}},
		check: func(o *Object) {
			if name := o.Values["name"]; name == "" || strings.ContainsAny(name, `/\|;$<>`) {
				o.wrong("name", `a webhook goes by its "name", never by a URL or a command; give it one under webhooks in the server's settings, and put that here`)
			}
		},
		idle: idleUnlessTargeted,
		attach: func(o *Object, s *Situation) error {
			if name := o.Values["name"]; !slices.Contains(s.Webhooks, name) {
				return fmt.Errorf("the server's settings have no webhook called %q for objects to call", name)
			}
			return nil
		},
		signal: func(o *Object, r *request, _ bool) error {
			if slices.Contains(r.Calls, o.Values["name"]) {
				return nil
			}
			r.Calls, r.Aloud = append(r.Calls, o.Values["name"]), true
			r.tell("calls the webhook %s", o.Values["name"])
			return r.require(operator)
		},
	})
}
