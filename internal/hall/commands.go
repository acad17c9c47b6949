package hall

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy/filter"
)

var steering = []view.Action{view.Seek, view.Step, view.Play, view.Pause, view.SetSpeed, view.Restart}

// roles has the actions that a viewer may not do.
var roles = map[view.Action]view.Role{view.Drag: view.Operator, view.Place: view.Operator}

// do carries out a command, or sends the guest to a hall that will.
func (h *hall) do(g *guest, command view.Command) (moved bool, refusal error) {
	role, restricted := roles[command.Action]
	if !restricted {
		role = view.Viewer
	}
	switch {
	case !g.welcome.Role.Includes(role):
		return false, fmt.Errorf("this needs the role %s", role)
	case command.Action == view.Live && h.private():
		g.recordDeed(h.house, command)
		h.house.home.arrivals <- h.depart(g, command)
		return true, nil
	case command.Action == view.Live:
		return false, nil
	case slices.Contains(steering, command.Action):
		return h.steer(g, command)
	case h.private() && (command.Action == view.Drag || command.Action == view.Place):
		return false, errors.New("the past cannot be changed; go back to the others to move things")
	case command.Action == view.Place:
		return false, h.place(g, command)
	default:
		return false, h.stage.Do(g.visitor, command)
	}
}

func (h *hall) place(g *guest, command view.Command) error {
	change, err := h.stage.Place(g.visitor, command)
	if err != nil {
		g.visitor.LetGo()
		return err
	}
	change.Actor = g.actor
	return g.await(command, func() error { return h.house.place(change) })
}

// replyTo answers a command, with the column of a filter's mistake.
func replyTo(command view.Command, refusal error) view.Reply {
	mistake, inFilter := errors.AsType[*filter.Error](refusal)
	if !inFilter {
		return command.Reply(refusal)
	}
	reply := command.Reply(errors.New(mistake.Message))
	reply.Column = mistake.Column
	return reply
}
