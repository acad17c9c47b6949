package schema

import "slices"

// fixedClasses are all but those of shared objects.
var fixedClasses = []*Class{World, Host, Start, Destination, Teleporter, Room, Grid, Light}

// gameKeys are those of games that come near one of ours.
var gameKeys = []string{"targetname", "angles", "mangle", "zoom", "roomtype", "fog_color", "fog_colour", "fog_distance"}

const (
	manyPlaces = 1_000_000
	anyNumber  = 1e18
)

var (
	origin    = Key{Name: "origin", Kind: Point, Default: "0 0 0", Help: "Where it stands"}
	angle     = Key{Name: "angle", Kind: Angle, Default: "0", Help: "The way people face on arrival: 0 is +X, 90 is +Y"}
	personBox = [6]int{-16, -16, -24, 16, 16, 32}
)

// The classes.
var (
	World = &Class{
		Name: "worldspawn", Help: "The map's own keys, and its plain brushes", Strict: true,
		Keys: slices.Concat([]Key{
			{Name: "roomReuse", Kind: Switch, Default: "0", Help: "1 shows hosts in reusable rooms"},
			{Name: "numStaticEnts", Kind: Integer, Max: manyPlaces, Help: "Host entities outside reusable rooms; counted if left out"},
			{Name: "numEntsPerMiddleLevelRoom", Kind: Integer, Max: manyPlaces, Help: "Host entities in each middle room; leave out if they differ"},
			{Name: "numEntsPerReusableRoom", Kind: Integer, Max: manyPlaces, Help: "Host entities in each reusable room; counted if left out"},
			{Name: "numReusableRooms", Kind: Integer, Max: manyPlaces, Help: "Reusable rooms; counted if left out"},
			{Name: "hostClass", Help: "Another class to read as info_host"},
			{Name: "fogDistance", Kind: Real, Max: 1e6, Help: "The distance at which nothing is seen; 0 is no fog"},
			{Name: "fogColour", Alias: "fogColor", Kind: Colour, Help: "Red, green and blue of the fog"},
			{Name: "timeOfDay", Help: "The time that the sky and light show, such as 18:30"},
		}, channel("size", ""), channel("spin", ""), channel("bounce", ""), channel("colour", "color")),
	}
	Host = &Class{
		Name: "info_host", Help: "A place for one subnet, host or flow", Strict: true,
		Colour: [3]int{64, 200, 255}, Box: [6]int{-24, -24, -24, 24, 24, 24},
		Keys: []Key{
			origin,
			{Name: "target", Kind: Target, Help: "The destination in the room that it leads to, or L3DGE for a reusable room"},
			{Name: "roomNo", Kind: Integer, Min: 1, Max: manyPlaces, Help: "With target L3DGE: the number of its virtual room, from 1"},
			{Name: "room", Kind: Integer, Min: 1, Max: manyPlaces, Help: "In a reusable room: that room's number"},
			{Name: "reuseid", Kind: Integer, Min: 1, Max: manyPlaces, Help: "In a reusable room: its number within the room, from 1"},
			{Name: "subnet", Help: "Keeps a lobby place for one subnet, such as 10.1.0.0/24"},
			{Name: "address", Help: "Keeps the place for one host, or in the lobby for that host's subnet"},
			{Name: "site", Help: "The sensor's site that subnet or address is at"},
		},
	}
	Start = &Class{
		Name: "info_player_start", Aliases: []string{"info_player_deathmatch"}, Help: "Where people arrive in the lobby or a template",
		Colour: [3]int{255, 64, 255}, Box: personBox, Strict: true, Keys: []Key{origin, angle},
	}
	Destination = &Class{
		Name: "misc_teleporter_dest", Aliases: []string{"misc_teleport_dest", "info_teleport_destination"},
		Help: "Where a host entity or a teleporter leads", Colour: [3]int{255, 128, 64}, Box: personBox, Strict: true,
		Keys: []Key{origin, angle, {Name: "targetname", Kind: TargetName, Help: "middle1 and so on for middle rooms, room1 and so on for reusable rooms, else any name"}},
	}
	Teleporter = &Class{
		Name: "trigger_teleport", Help: "A room's exit, or a teleporter within a room", Colour: [3]int{128, 128, 128}, Strict: true,
		Keys: []Key{{Name: "target", Kind: Target, Help: "A destination's name; middle or parent always leads one level up"}},
	}
	Room = &Class{
		Name: "func_room", Help: "The bounds of a room; with a level, a template", Colour: [3]int{64, 255, 128}, Strict: true,
		Keys: []Key{{Name: "level", Kind: Choice, Choices: []string{"lobby", "subnet", "host"}, Help: "What the room and its copies show"}},
	}
	Grid = &Class{
		Name: "info_grid", Help: "Places in rows and columns, centred on its origin", Strict: true,
		Colour: [3]int{64, 128, 255}, Box: [6]int{-32, -32, 0, 32, 32, 16},
		Keys: []Key{
			origin,
			{Name: "columns", Kind: Integer, Default: "16", Min: 1, Max: 64, Help: "Places along X"},
			{Name: "rows", Kind: Integer, Default: "16", Min: 1, Max: 64, Help: "Places along Y"},
			{Name: "spacing", Kind: Real, Default: "128", Min: 32, Max: 1024, Help: "The distance between two places"},
		},
	}
	Light = &Class{
		Name: "light", Help: "A light that shines in all directions", Colour: [3]int{255, 255, 128}, Box: [6]int{-8, -8, -8, 8, 8, 8},
		Keys: []Key{
			origin,
			{Name: "light", Kind: Real, Default: "300", Max: 100_000, Help: "About the distance that it reaches"},
			{Name: "_color", Alias: "color", Kind: Colour, Default: "1 1 1", Help: "Red, green and blue"},
		},
	}
)

func channel(name, alias string) []Key {
	keys := []Key{
		{Name: "Metric", Help: "What " + name + " shows: connections, bytes, packet_rate, bit_rate or an outside metric"},
		{Name: "Min", Kind: Real, Min: -anyNumber, Max: anyNumber, Help: "The value at the low end of " + name},
		{Name: "Max", Kind: Real, Min: -anyNumber, Max: anyNumber, Help: "The value at the high end of " + name},
	}
	for i := range keys {
		if alias != "" {
			keys[i].Alias = alias + keys[i].Name
		}
		keys[i].Name = name + keys[i].Name
	}
	return keys
}
