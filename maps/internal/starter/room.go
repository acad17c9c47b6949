package starter

import "math"

const (
	spacing   = 160
	border    = 224 // from the outer places to the walls
	height    = 256
	wall      = 16
	standing  = 24 // the height of an entity's origin
	gateWidth = 64 // either side of its middle
	gateDepth = 32
	gateTop   = 144
	trimAt    = 72
)

// A room is a closed box around rows of places, with its entrance in the south
// and its exit in the north.
type room struct {
	title         string
	centre        point // of its floor
	places        int
	columns, rows int
	tint          string // of its lights
	entrance      string // the name of its destination
	exit          string // the target of its teleporter, or "" for none
}

func newRoom(places int) room {
	columns := int(math.Ceil(math.Sqrt(float64(places))))
	return room{places: places, columns: columns, rows: (places + columns - 1) / columns}
}

// half returns the distances from the centre to the walls.
func (r *room) half() (x, y int) {
	return (r.columns-1)*spacing/2 + border, (r.rows-1)*spacing/2 + border
}

// place returns the origin of a host entity. They run like text, from the north-west.
func (r *room) place(i int) point {
	return r.centre.plus((2*(i%r.columns)-r.columns+1)*spacing/2, (r.rows-1-2*(i/r.columns))*spacing/2, standing)
}

func (r *room) arrival() point {
	_, y := r.half()
	return r.centre.plus(0, 48-y, standing)
}

func (r *room) writeBrushes(w *writer) {
	x, y := r.half()
	at := r.centre.plus
	w.comment(r.title)
	w.box(at(-x-wall, -y-wall, -wall), at(x+wall, y+wall, 0), "flowhall/floor", top)
	w.box(at(-x-wall, -y-wall, height), at(x+wall, y+wall, height+wall), "flowhall/wall", bottom)
	w.box(at(-x-wall, -y-wall, 0), at(x+wall, -y, height), "flowhall/wall", north)
	w.box(at(-x-wall, y, 0), at(x+wall, y+wall, height), "flowhall/wall", south)
	w.box(at(-x-wall, -y, 0), at(-x, y, height), "flowhall/wall", east)
	w.box(at(x, -y, 0), at(x+wall, y, height), "flowhall/wall", west)
	w.box(at(-x, -y, trimAt), at(-x+2, y, trimAt+4), "flowhall/trim", east)
	w.box(at(x-2, -y, trimAt), at(x, y, trimAt+4), "flowhall/trim", west)
	w.box(at(-x, -y, trimAt), at(x, -y+2, trimAt+4), "flowhall/trim", north)
	w.box(at(-x, y-2, trimAt), at(x, y, trimAt+4), "flowhall/trim", south)
	if r.exit != "" {
		w.box(at(-gateWidth-wall, y-gateDepth, 0), at(-gateWidth, y, gateTop), "flowhall/gate", allSides)
		w.box(at(gateWidth, y-gateDepth, 0), at(gateWidth+wall, y, gateTop), "flowhall/gate", allSides)
		w.box(at(-gateWidth-wall, y-gateDepth, gateTop), at(gateWidth+wall, y, gateTop+wall), "flowhall/gate", allSides)
	}
}

// writeFittings writes the room's entities, but for its places.
func (r *room) writeFittings(w *writer) {
	x, y := r.half()
	at := r.centre.plus
	w.comment(r.title)
	w.entity("misc_teleporter_dest", "targetname", r.entrance, "origin", r.arrival(), "angle", 90)
	if r.exit != "" {
		w.open("trigger_teleport", "target", r.exit)
		w.box(at(-gateWidth, y-gateDepth, 0), at(gateWidth, y, gateTop), "common/trigger", allSides)
		w.close()
	} else {
		w.entity("info_player_start", "origin", r.arrival(), "angle", 90)
	}
	for _, corner := range [][2]int{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		w.entity("light", "origin", at(corner[0]*x/2, corner[1]*y/2, height-48), "light", max(x, y)+128, "_color", r.tint)
	}
}
