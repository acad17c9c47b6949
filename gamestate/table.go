package gamestate

import (
	"time"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hierarchy/filter"
	"github.com/flowhall/flowhall/rooms"
)

// A Table is a room's objects in exact figures, busiest first.
type Table struct {
	Room  string    `json:"room"`
	Time  time.Time `json:"time"`
	Total Row       `json:"total"`
	Rows  []Row     `json:"rows"` // the last may be the "others"
}

// A Row is an object of a Table. Rates are a second.
type Row struct {
	Ref         string  `json:"ref"`
	Title       string  `json:"title"`
	Detail      string  `json:"detail"`
	Site        string  `json:"site,omitempty"`
	BitRate     float64 `json:"bit_rate"`
	In          float64 `json:"in"`
	Out         float64 `json:"out"`
	PacketRate  float64 `json:"packet_rate"`
	Connections int     `json:"connections"`
	Packets     uint64  `json:"packets"`
	Bytes       uint64  `json:"bytes"`
}

// Table returns a room's page of count objects, of what a filter picks if it is not nil.
func (w *World) Table(room rooms.Virtual, count int, picker *filter.Filter) Table {
	var page hierarchy.Page
	all, _ := w.tree.Read(room.Subject, room.Subject)
	if picker == nil {
		page = w.tree.Page(room.Subject, room.Page*count, count, hierarchy.Favour{})
	} else {
		page, all = w.tree.Sift(room.Subject, room.Page*count, count, hierarchy.Favour{}, picker)
	}
	table := Table{Room: room.String(), Time: time.Unix(w.Now(), 0).UTC(), Rows: []Row{}}
	table.Total = rowOf(table.Room, placeCaption(w.Directory(), room.Subject), &all)
	table.Total.Site = siteOf(w.Directory(), room.Subject)
	for i := range page.Members {
		member := &page.Members[i]
		row := rowOf(member.ID.String(), captionOf(w.Directory(), member, room.Subject), member)
		row.Site = siteOf(w.Directory(), member.ID)
		table.Rows = append(table.Rows, row)
	}
	if others := &page.Others; others.Members > 0 || others.Total.Sum().Packets > 0 {
		table.Rows = append(table.Rows, rowOf(othersRef, othersCaption(others, room.Subject), others))
	}
	return table
}

func rowOf(ref string, text caption, r *hierarchy.Reading) Row {
	return Row{
		Ref: ref, Title: text.title, Detail: text.detail,
		BitRate: r.Rate.Bits(), In: r.Rate.Bits(hierarchy.In), Out: r.Rate.Bits(hierarchy.Out), PacketRate: r.Rate.Packets(),
		Connections: r.Connections, Packets: r.Total.Sum().Packets, Bytes: r.Total.Sum().Bytes,
	}
}
