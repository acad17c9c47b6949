package maps

import "math"

// A Vector is a point or a direction in map units. Z is up.
type Vector [3]float64

func (v Vector) plus(w Vector) Vector      { return Vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v Vector) minus(w Vector) Vector     { return Vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v Vector) times(f float64) Vector    { return Vector{v[0] * f, v[1] * f, v[2] * f} }
func (v Vector) up(height float64) Vector  { return Vector{v[0], v[1], v[2] + height} }
func (v Vector) dot(w Vector) float64      { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v Vector) length() float64           { return math.Sqrt(v.dot(v)) }
func (v Vector) distance(w Vector) float64 { return v.minus(w).length() }

// unit returns the direction of v, or zero if it has none.
func (v Vector) unit() Vector {
	if length := v.length(); length > 1e-9 {
		return v.times(1 / length)
	}
	return Vector{}
}

func (v Vector) cross(w Vector) Vector {
	return Vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// towards returns the point that fraction of the way to w.
func (v Vector) towards(w Vector, fraction float64) Vector { return v.plus(w.minus(v).times(fraction)) }

// rounded keeps two decimals, which drops the noise that clipping leaves.
func (v Vector) rounded() Vector { return v.roundedTo(100) }

func (v Vector) roundedTo(parts float64) Vector {
	return Vector{round(v[0], parts), round(v[1], parts), round(v[2], parts)}
}

// round returns the nearest multiple of 1/parts, and never -0.
func round(value, parts float64) float64 { return math.Round(value*parts)/parts + 0 }

// compass is the directions along the axes, the level ones first.
var compass = [6]Vector{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {0, 0, 1}}

// A Box is a volume with sides along the axes.
type Box struct {
	Min Vector `json:"min"`
	Max Vector `json:"max"`
}

// nothing is the Box that any union replaces.
var nothing = Box{Vector{farAway, farAway, farAway}, Vector{-farAway, -farAway, -farAway}}

func boxOf(points ...Vector) Box {
	box := nothing
	for _, point := range points {
		box = box.including(point)
	}
	return box
}

func (b Box) empty() bool             { return b.Min[0] > b.Max[0] || b.Min[1] > b.Max[1] || b.Min[2] > b.Max[2] }
func (b Box) centre() Vector          { return b.Min.plus(b.Max).times(0.5) }
func (b Box) size() Vector            { return b.Max.minus(b.Min) }
func (b Box) contains(v Vector) bool  { return b.overlaps(Box{v, v}) }
func (b Box) holds(other Box) bool    { return b.contains(other.Min) && b.contains(other.Max) }
func (b Box) including(v Vector) Box  { return b.union(Box{v, v}) }
func (b Box) minus(origin Vector) Box { return Box{b.Min.minus(origin), b.Max.minus(origin)} }
func (b Box) rounded() Box            { return Box{b.Min.rounded(), b.Max.rounded()} }

func (b Box) overlaps(o Box) bool {
	return b.Min[0] <= o.Max[0] && o.Min[0] <= b.Max[0] && b.Min[1] <= o.Max[1] && o.Min[1] <= b.Max[1] &&
		b.Min[2] <= o.Max[2] && o.Min[2] <= b.Max[2]
}

func (b Box) union(o Box) Box {
	for axis := range 3 {
		b.Min[axis], b.Max[axis] = min(b.Min[axis], o.Min[axis]), max(b.Max[axis], o.Max[axis])
	}
	return b
}

func (b Box) intersection(o Box) Box {
	for axis := range 3 {
		b.Min[axis], b.Max[axis] = max(b.Min[axis], o.Min[axis]), min(b.Max[axis], o.Max[axis])
	}
	return b
}

// grown returns the Box with a margin on every side.
func (b Box) grown(margin float64) Box { return b.padded(margin, margin, margin) }

func (b Box) padded(sides, below, above float64) Box {
	return Box{b.Min.minus(Vector{sides, sides, below}), b.Max.plus(Vector{sides, sides, above})}
}

// gap returns the distance between two Boxes, or 0 if they overlap.
func (b Box) gap(o Box) float64 {
	var gap Vector
	for axis := range gap {
		gap[axis] = max(0, b.Min[axis]-o.Max[axis], o.Min[axis]-b.Max[axis])
	}
	return gap.length()
}
