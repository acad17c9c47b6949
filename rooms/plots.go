package rooms

import (
	"cmp"
	"math"
	"slices"

	"github.com/flowhall/flowhall/ingest/flow"
	floors "github.com/flowhall/flowhall/maps"
)

// A Plot is the part of a lobby's grid on which one site's subnets stand.
type Plot struct {
	Site flow.Site
	floors.Box
	Spacing float64 // between its places
}

// plots divide a grid among sites. They are replaced, never changed.
type plots struct {
	size   int             // the places of each
	all    []Plot          // row by row from the north-west
	places []floors.Vector // plot by plot
	owned  map[flow.Site]int
}

// The space between the places of two plots, beyond that between any two. The names
// of sites stand between the rows.
const gapAcross, gapDown = 0.7, 1.0

// newPlots divides a floor's grid for some number of sites, or returns nil if it
// has too few places.
func newPlots(floor *floors.Floor, sites int) *plots {
	grid, across := floor.Grid, int(math.Ceil(math.Sqrt(float64(sites))))
	down := (sites + across - 1) / across
	p := &plots{size: len(floor.Places) / (across * down)}
	if p.size == 0 {
		return nil
	}
	width, depth := float64(grid.Columns)/float64(across), float64(grid.Rows)/float64(down)
	columns := min(max(math.Round(math.Sqrt(float64(p.size)*width/depth)), 1), float64(p.size))
	rows := math.Ceil(float64(p.size) / columns)
	step := min(1, width/(columns+gapAcross), depth/(rows+gapDown))
	for n := range across * down {
		column, row := float64(n%across), float64(n/across)
		west, north := column*width-0.5, row*depth-0.5
		p.all = append(p.all, Plot{
			Box: floors.Box{Min: grid.Place(west, north+depth), Max: grid.Place(west+width, north)}, Spacing: step * grid.Spacing,
		})
		// Up to four plots fill from the middle of the room, so that a few subnets make one picture.
		origin := [2]float64{(columns - 1) / 2, (rows - 1) / 2}
		if across == 2 {
			origin[0] = (1 - column) * (columns - 1)
		}
		if across == 2 && down == 2 {
			origin[1] = (1 - row) * (rows - 1)
		}
		for _, cell := range cellsAround(origin, int(columns), int(rows))[:p.size] {
			p.places = append(p.places, grid.Place(west+width/2+step*(cell[0]-(columns-1)/2), north+depth/2+step*(cell[1]-(rows-1)/2)))
		}
	}
	return p
}

// cellsAround returns a block's columns and rows in growing squares around a point.
func cellsAround(origin [2]float64, columns, rows int) (cells [][2]float64) {
	for i := range columns * rows {
		cells = append(cells, [2]float64{float64(i % columns), float64(i / columns)})
	}
	slices.SortStableFunc(cells, func(a, b [2]float64) int {
		ax, ay, bx, by := math.Abs(a[0]-origin[0]), math.Abs(a[1]-origin[1]), math.Abs(b[0]-origin[0]), math.Abs(b[1]-origin[1])
		return cmp.Or(cmp.Compare(max(ax, ay), max(bx, by)), cmp.Compare(ay, by), cmp.Compare(ax, bx))
	})
	return cells
}

// given returns the plots with one for each site, of which there are enough. A site
// that has one keeps it, and the rest take the first that are free.
func (p *plots) given(sites []flow.Site) *plots {
	isNew := func(site flow.Site) bool { _, has := p.owned[site]; return !has }
	if !slices.ContainsFunc(sites, isNew) {
		return p
	}
	next := &plots{size: p.size, all: slices.Clone(p.all), places: p.places, owned: map[flow.Site]int{}}
	taken := make([]bool, len(p.all))
	for site, n := range p.owned {
		if slices.Contains(sites, site) {
			next.owned[site], taken[n] = n, true
		}
	}
	for _, site := range sites {
		if isNew(site) {
			n := slices.Index(taken, false)
			next.owned[site], next.all[n].Site, taken[n] = n, site, true
		}
	}
	return next
}

// Group gives each of some sites a Plot, in their order where that moves none, and
// returns how many objects each may have. It returns 0, and leaves the Layout
// without Plots, for fewer than two sites or on a floor that cannot be divided.
func (l *Layout) Group(sites []flow.Site) int {
	p := l.plots
	switch {
	case len(sites) < 2 || l.floor.Grid == nil:
		p = nil
	case p == nil || len(sites) > len(p.all) || 4*len(sites) <= len(p.all):
		p = newPlots(l.floor, len(sites))
	}
	if p != l.plots {
		l.spots = nil
	}
	if l.plots = p; p == nil {
		return 0
	}
	l.plots = p.given(sites)
	return p.size
}

// GroupAs takes the Plots of another Layout on the same floor.
func (l *Layout) GroupAs(other *Layout) {
	if l.plots != other.plots {
		l.plots, l.spots = other.plots, other.spots
	}
}

// Plots returns those that have a site.
func (l *Layout) Plots() (owned []Plot) {
	if l.plots == nil {
		return nil
	}
	for n, plot := range l.plots.all {
		if at, has := l.plots.owned[plot.Site]; has && at == n {
			owned = append(owned, plot)
		}
	}
	return owned
}
