package maps

import (
	"net/netip"

	"github.com/flowhall/flowhall/maps/objects"
)

// MaxPlaces is the most places of one Floor.
const MaxPlaces = 256

// A Floor is one room as it is drawn. Its coordinates are relative to its
// Origin, and fit 16 bits with space for a camera around it.
type Floor struct {
	Name string `json:"name"` // differs from that of the Plan's other floors, and has no dot
	Box
	// Level is 0 for the lobby, 1 for a subnet's room and 2 for a host's; -1 if nothing leads to it.
	Level int `json:"-"`
	// Origin is in the map's coordinates. Reusable rooms have theirs at the same
	// spot among their places.
	Origin Vector `json:"-"`

	Meshes []Mesh  `json:"meshes"`
	Solids []Solid `json:"solids"`
	Lights []Light `json:"lights"`

	Spawn     Spawn      `json:"spawn"`
	Exits     []Box      `json:"exits"` // walking into one leads to the parent room
	Teleports []Teleport `json:"teleports"`

	// Places are filled in order, the busiest object first. There are from 1 to
	// MaxPlaces.
	Places  []Place `json:"places"`
	Others  Vector  `json:"others"`  // where the room's "others" stands when all are taken
	Spacing float64 `json:"spacing"` // the usual distance between two places
	Grid    *Grid   `json:"grid"`    // nil unless the places are one grid

	// Objects are those of Wiring that are seen, in the same order.
	Objects []Object      `json:"objects"`
	Wiring  *objects.Room `json:"-"`

	Weather
}

// A Place is where an object can stand.
type Place struct {
	Position Vector `json:"position"` // on the ground below the object
	hostID   int    // of its host entity, from 1 in file order; 0 on a grid

	// Pin reserves the place, if it is valid. In the lobby it is a subnet, or an
	// address that stands for the subnet that holds it. In a subnet's room it is
	// an address.
	Pin netip.Prefix `json:"-"`
	// PinSite names the site of Pin, or is "" for the unnamed one.
	PinSite string `json:"-"`
	// Room is the static room that the place leads to, or nil.
	Room *Floor `json:"-"`
}

// A Mesh is the visible triangles of one texture.
type Mesh struct {
	Texture   string    `json:"texture"`
	Positions []float32 `json:"positions"` // x, y and z of each vertex
	Normals   []float32 `json:"normals"`
	Triangles []uint32  `json:"triangles"` // three vertices each, anticlockwise from the front
}

// A Solid is a convex volume that stops a walker: what lies within its Box and
// behind all of its planes.
type Solid struct {
	Box
	Planes [][4]float64 `json:"planes"` // the outward normal, and the distance along it
}

// A Light shines in all directions.
type Light struct {
	Position  Vector  `json:"position"`
	Colour    Vector  `json:"colour"`
	Intensity float64 `json:"intensity"`
}

// A Spawn is where people arrive.
type Spawn struct {
	Position Vector  `json:"position"` // of the feet
	Yaw      float64 `json:"yaw"`      // in degrees
}

// A Teleport takes a walker to another spot of the same room.
type Teleport struct {
	Box
	To Spawn `json:"to"`
}

// A Grid is places in rows and columns.
type Grid struct {
	First   Vector  `json:"first"` // in the north-west corner
	Columns int     `json:"columns"`
	Rows    int     `json:"rows"`
	Spacing float64 `json:"spacing"`
}

// Place returns the position of a column and row.
func (g *Grid) Place(column, row float64) Vector {
	return g.First.plus(Vector{column, -row, 0}.times(g.Spacing))
}

// Weather is what a map says of its air and light. Nil leaves it to the client.
type Weather struct {
	Fog       *Fog     `json:"fog"`
	TimeOfDay *float64 `json:"time_of_day"` // in hours, from 0 up to 24
}

// Fog hides what is far away.
type Fog struct {
	Colour   *Vector `json:"colour"`   // nil is that of the sky
	Distance float64 `json:"distance"` // at which nothing is seen; 0 is no fog
}
