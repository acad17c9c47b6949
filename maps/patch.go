package maps

import (
	"math"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
)

const (
	seenTolerance  = 0.5 // how far the triangles that are drawn may stray from the curve
	solidTolerance = 6   // and those that stop a walker
	maxSegments    = 8   // of one span of a curve
	patchThickness = 4
	patchPointWork = 250
)

// newPatch tessellates a patch. It returns nil for one without area.
func newPatch(drawn mapfile.Patch, texture string, kind material, work *budget) *piece {
	points := net(drawn.Points)
	fine := points.tessellate(seenTolerance, work)
	if len(fine.triangles) == 0 {
		return nil
	}
	patch := &piece{Box: boxOf(fine.points...).rounded()}
	if fine.texture = texture; kind.seen {
		patch.surfaces = []surface{fine}
	}
	if kind.solid {
		coarse := points.tessellate(solidTolerance, work)
		for i := 0; i < len(coarse.triangles); i += 3 {
			corners := coarse.triangles[i:]
			patch.solids = append(patch.solids, prism(coarse.points[corners[0]], coarse.points[corners[1]], coarse.points[corners[2]]))
		}
	}
	return patch
}

// prism returns a thin solid behind a triangle.
func prism(a, b, c Vector) hull {
	normal := b.minus(a).cross(c.minus(a)).unit()
	back := normal.times(-patchThickness)
	planes := []plane{{normal, normal.dot(a)}, {normal.times(-1), patchThickness - normal.dot(a)}}
	for _, edge := range [][2]Vector{{a, b}, {b, c}, {c, a}} {
		outward := edge[1].minus(edge[0]).cross(normal).unit()
		planes = append(planes, plane{outward, outward.dot(edge[0])})
	}
	return hull{boxOf(a, b, c, a.plus(back), b.plus(back), c.plus(back)), planes}
}

// A net is the control points of a patch.
type net [][][3]float64

// A station is a spot along one direction of a net.
type station struct {
	first int     // the first of its span's three control points
	t     float64 // from 0 to 1 within the span
}

func (n net) tessellate(tolerance float64, work *budget) surface {
	us := stations(len(n), len(n[0]), tolerance, func(along, across int) Vector { return n[along][across] })
	vs := stations(len(n[0]), len(n), tolerance, func(along, across int) Vector { return n[across][along] })
	var s surface
	if !work.spend(len(us) * len(vs) * patchPointWork) {
		return s
	}
	for _, u := range us {
		for _, v := range vs {
			point, normal := n.at(u, v)
			if normal == (Vector{}) { // an edge that shrinks to a point: look just beside it
				_, normal = n.at(station{u.first, 0.01 + 0.98*u.t}, station{v.first, 0.01 + 0.98*v.t})
			}
			s.points, s.normals = append(s.points, point.rounded()), append(s.normals, normal)
		}
	}
	stride := uint32(len(vs))
	for i := range uint32(len(us) - 1) {
		for j := range stride - 1 {
			corner := i*stride + j
			s.addTriangle(corner, corner+stride, corner+stride+1)
			s.addTriangle(corner, corner+stride+1, corner+1)
		}
	}
	return s
}

// addTriangle skips one without area. Where the patch folds, a corner's normal
// may point behind the triangle, and is replaced by the triangle's.
func (s *surface) addTriangle(a, b, c uint32) {
	front := s.points[b].minus(s.points[a]).cross(s.points[c].minus(s.points[a]))
	if front.length() < onPlane {
		return
	}
	for _, corner := range []uint32{a, b, c} {
		if s.normals[corner].dot(front.unit()) < 0.1 {
			s.points, s.normals = append(s.points, s.points[corner]), append(s.normals, front.unit())
			corner = uint32(len(s.points) - 1)
		}
		s.triangles = append(s.triangles, corner)
	}
}

// stations cuts each span into as many segments as its sharpest bend needs.
func stations(length, width int, tolerance float64, point func(along, across int) Vector) []station {
	all := []station{{}}
	for first := 0; first+2 < length; first += 2 {
		bend := 0.0
		for across := range width {
			chord := point(first, across).towards(point(first+2, across), 0.5)
			bend = max(bend, chord.distance(point(first+1, across))/2)
		}
		segments := min(max(math.Ceil(math.Sqrt(bend/tolerance)), 1), maxSegments)
		for i := 1.0; i <= segments; i++ {
			all = append(all, station{first, i / segments})
		}
	}
	return all
}

func (n net) at(u, v station) (point, normal Vector) {
	uWeights, uSlopes := bezier(u.t)
	vWeights, vSlopes := bezier(v.t)
	var alongU, alongV Vector
	for i := range 3 {
		for j := range 3 {
			control := Vector(n[u.first+i][v.first+j])
			point = point.plus(control.times(uWeights[i] * vWeights[j]))
			alongU = alongU.plus(control.times(uSlopes[i] * vWeights[j]))
			alongV = alongV.plus(control.times(uWeights[i] * vSlopes[j]))
		}
	}
	return point, alongU.cross(alongV).roundedTo(1e6).unit()
}

func bezier(t float64) (weights, slopes [3]float64) {
	return [3]float64{(1 - t) * (1 - t), 2 * t * (1 - t), t * t}, [3]float64{2*t - 2, 2 - 4*t, 2 * t}
}
