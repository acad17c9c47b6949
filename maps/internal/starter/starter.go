// Package starter writes a whole map by the rules of the L3DGEWorld paper: a
// lobby, a middle room for each of its places, and reusable rooms.
package starter

import (
	"fmt"
	"math"
)

// Text returns a map with the given numbers of places in the lobby, in each
// middle room and in each reusable room, and of reusable rooms. None may be 0.
func Text(subnets, hosts, flows, reusables int) string {
	rooms := layOut(subnets, hosts, flows, reusables)
	var w writer
	w.comment("Game: Quake 3")
	w.comment("Format: Quake3 (legacy)")
	w.open("worldspawn", "roomReuse", 1, "numStaticEnts", subnets+subnets*hosts,
		"numEntsPerMiddleLevelRoom", hosts, "numEntsPerReusableRoom", flows, "numReusableRooms", reusables)
	for _, r := range rooms {
		r.writeBrushes(&w)
	}
	w.close()
	for n, r := range rooms {
		w.comment(r.title + ": places")
		for i := range r.places {
			switch {
			case n == 0:
				w.entity("info_host", "origin", r.place(i), "target", rooms[1+i].entrance)
			case n <= subnets:
				w.entity("info_host", "origin", r.place(i), "target", "L3DGE", "roomNo", (n-1)*hosts+i+1)
			default:
				w.entity("info_host", "origin", r.place(i), "room", n-subnets, "reuseid", i+1)
			}
		}
	}
	for _, r := range rooms {
		r.writeFittings(&w)
	}
	return w.String()
}

// layOut returns the lobby, the middle rooms and the reusable rooms, in rows around the map's origin.
func layOut(subnets, hosts, flows, reusables int) []room {
	lobby := newRoom(subnets)
	lobby.title, lobby.entrance, lobby.tint = "The lobby", "top", "0.85 0.92 1"
	rooms := []room{lobby}
	for n := 1; n <= subnets; n++ {
		r := newRoom(hosts)
		r.title, r.entrance, r.exit, r.tint = fmt.Sprint("Middle room ", n), fmt.Sprint("middle", n), lobby.entrance, "0.8 1 0.95"
		rooms = append(rooms, r)
	}
	for n := 1; n <= reusables; n++ {
		r := newRoom(flows)
		r.title, r.entrance, r.exit, r.tint = fmt.Sprint("Reusable room ", n), fmt.Sprint("room", n), "middle", "1 0.92 0.8"
		rooms = append(rooms, r)
	}
	widest := newRoom(max(subnets, hosts, flows))
	half, _ := widest.half()
	pitch, across := (2*half/128+2)*128, int(math.Ceil(math.Sqrt(float64(len(rooms)))))
	for i := range rooms {
		rooms[i].centre = point{(i%across - across/2) * pitch, (across/2 - i/across) * pitch, 0}
	}
	return rooms
}
