// Package gamestate holds the World, which only messages change, and the Stage,
// which turns a World into each client's view of it.
package gamestate

import (
	"slices"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hierarchy/detect"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/maps"
	"github.com/flowhall/flowhall/maps/objects"
)

// Rules is the version of what Step does. It grows with any change that gives
// another World for the same messages.
const Rules = 1

// A World is the network, and who was looking at it, at one moment. One
// goroutine owns it.
type World struct {
	setup     setup
	learned   *hosts.Learned
	tree      *hierarchy.Tree
	detectors *detect.Detectors

	// These let a Stage see that something changed. They are no part of the state.
	changes, peopleChanges uint64

	// Of the Step under way.
	effects      []Effect
	mutesInDoubt bool
}

// setup is all of a World's state but its traffic.
type setup struct {
	Settings  Settings        `json:"settings"`
	MapHash   string          `json:"map"`
	Inventory Inventory       `json:"inventory,omitempty"`
	People    []person        `json:"people,omitempty"`  // in order of joining
	Metrics   []postedMetric  `json:"metrics,omitempty"` // by target and name
	Positions Positions       `json:"positions,omitzero"`
	Chat      []view.ChatLine `json:"chat,omitempty"`
	Blocks    blocks          `json:"blocks,omitzero"`
	Objects   []objects.State `json:"objects,omitempty"` // by address
	Muted     []mutedAlert    `json:"muted,omitempty"`
	Sensors   Sensors         `json:"sensors,omitempty"`
}

// NewWorld returns a World that has seen nothing, with the default settings.
func NewWorld() *World {
	limits := hierarchy.DefaultLimits()
	w := &World{setup: setup{Settings: Settings{Limits: limits}}, learned: hosts.NewLearned(), tree: hierarchy.New(limits), detectors: detect.New()}
	Inventory(nil).apply(w)
	return w
}

// Now returns the Unix second that the World has reached.
func (w *World) Now() int64 { return w.tree.Now() }

// Size returns the number of subnets, hosts and flows that the World tracks.
func (w *World) Size() int { return w.tree.Size() }

// Directory returns the World's subnets and names. It changes with the World.
func (w *World) Directory() *hosts.Directory { return w.tree.Directory() }

// Map returns the maps.HashOf the map in use, or "".
func (w *World) Map() string { return w.setup.MapHash }

// Hurry promises that the World is not looked at before a second, which makes
// stepping there quicker.
func (w *World) Hurry(destination int64) { w.tree.Hurry(destination) }

// Step applies a message. It reads nothing but the World and the message, so
// the same messages give the same World, live and in replay. It returns what a
// live server is to do about it.
func (w *World) Step(message Message) (effects []Effect) {
	message.apply(w)
	switch message.(type) {
	case Joined, Left, Entered, Moved:
		w.peopleChanges++
	case Acted, Alerted, Said, IncidentNoted:
	default:
		w.changes++
	}
	for _, alert := range w.detectors.News() {
		w.announce(w.muffle(DescribeAlert(alert, w.Directory())))
	}
	if w.mutesInDoubt {
		w.reviewMutes()
		w.mutesInDoubt = false
	}
	effects, w.effects = w.effects, nil
	return effects
}

// cause makes the Step under way return an Effect.
func (w *World) cause(effect Effect) { w.effects = append(w.effects, effect) }

// An Effect is something that a Step asks of the world outside. A replay drops it.
type Effect interface{ effect() }

// A Message is a change to a World.
type Message interface{ apply(*World) }

// A Tick moves time forward to a Unix second.
type Tick int64

func (t Tick) apply(w *World) {
	w.tree.Advance(int64(t))
	w.detectors.Advance(int64(t))
	w.advanceBlocks()
	w.expireObjects()
	w.mutesInDoubt = true // an alert's target may have grown
}

// Traffic counts a Batch and learns its names. The World does not keep it. A
// sensor's Batch comes a second time if the log missed it, and counts only once.
type Traffic struct{ *flow.Batch }

func (t Traffic) apply(w *World) {
	if w.learned.AddSite(t.Site) && w.Directory().Mentions(flow.SiteOf(t.Site)) {
		w.setup.Inventory.apply(w) // those entries are now the site's own
	}
	if t.Receipt.Sensor != "" && !w.setup.Sensors.Advance(t.Batch) {
		return
	}
	w.tree.Add(t.Batch)
	w.detectors.Add(t.Batch)
	w.advanceBlocks()
	w.expireObjects()
	w.watchBlocks(t.Batch)
	t.teach(w.learned, w.Now())
}

func (t Traffic) teach(learned *hosts.Learned, now int64) {
	site := flow.SiteOf(t.Site)
	for _, name := range t.Names {
		learned.AddName(site, name, now)
	}
}

// Origins tell whose some outside networks are. They come before those networks'
// traffic, since a host stays in the subnet that it was first counted in.
type Origins []hosts.Origin

func (o Origins) apply(w *World) {
	for _, origin := range o {
		w.learned.AddOrigin(origin)
	}
}

// An Inventory replaces the declared subnets and names.
type Inventory []hosts.Entry

func (i Inventory) apply(w *World) {
	// Bytes that are not UTF-8 become what they would be after logging.
	i = slices.Clone(i)
	for n := range i {
		i[n].Name, i[n].Site = string([]rune(i[n].Name)), string([]rune(i[n].Site))
	}
	w.setup.Inventory = i
	w.tree.SetDirectory(hosts.NewDirectory(i).With(w.learned))
	w.configureDetectors()
}

// Settings replace those that shape a World.
type Settings struct {
	Limits    hierarchy.Limits `json:"limits"`
	Show      Show             `json:"show,omitzero"`
	Detectors detect.Settings  `json:"detectors,omitzero"`
}

func (s Settings) apply(w *World) {
	w.setup.Settings = s
	w.tree.SetLimits(s.Limits)
	w.configureDetectors()
}

func (w *World) configureDetectors() {
	w.detectors.Configure(w.setup.Settings.Detectors, w.Directory(), w.setup.Inventory)
}

// A Map is the map in use. The World keeps only its hash.
type Map struct {
	Name string `json:"name"`
	Text []byte `json:"text"`
}

func (m Map) apply(w *World) { w.setup.MapHash = maps.HashOf(string(m.Text)) }
