package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hierarchy/filter"
	"github.com/flowhall/flowhall/internal/hall"
	"github.com/flowhall/flowhall/internal/replay"
	"github.com/flowhall/flowhall/internal/safetext"
	"github.com/flowhall/flowhall/rooms"
)

const maxRoomRows = 1024

func checkTableFormat(r *http.Request) error {
	if format := r.URL.Query().Get("format"); format != "" && format != "json" && format != "csv" {
		return fmt.Errorf("format must be json or csv, not %.20q", format)
	}
	return nil
}

// answerTable answers with a value as JSON or, if that is asked for, with rows as CSV.
func answerTable(w http.ResponseWriter, r *http.Request, name string, value any, rows func(row func(...any))) {
	if r.URL.Query().Get("format") != "csv" {
		answer(w, http.StatusOK, value)
		return
	}
	offerFile(w, name+".csv", "text/csv; charset=utf-8")
	_ = safetext.WriteCSV(w, rows) // fails only if the client has gone
}

func (s *Server) room(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	room, roomErr := rooms.ParseVirtual(query.Get("room"))
	picker, filterErr := filter.Parse(query.Get("filter"))
	at, timeErr := s.parseTime(query.Get("time"), query.Get("zone"))
	top, topErr := strconv.Atoi(cmp.Or(query.Get("top"), strconv.Itoa(rooms.MaxObjects)))
	if topErr != nil || top < 1 || top > maxRoomRows {
		topErr = fmt.Errorf("top must be from 1 to %d", maxRoomRows)
	}
	if err := cmp.Or(filterErr, roomErr, timeErr, topErr, checkTableFormat(r)); err != nil {
		s.refuseMistake(w, r, err)
		return
	}

	read := func(world *gamestate.World) gamestate.Table { return world.Table(room, top, picker) }
	var table gamestate.Table
	var err error
	if query.Get("time") == "" && s.showsLive() {
		table, err = hall.Consult(r.Context(), s.House, read)
	} else {
		player := replay.NewPlayer(s.Archive)
		defer player.Close()
		if err = player.SeekTo(at.Unix()); err == nil {
			table = read(player.World())
		}
	}
	if err != nil {
		s.refuseError(w, r, http.StatusServiceUnavailable, err)
		return
	}
	answerTable(w, r, "room", table, func(row func(...any)) {
		row("ref", "title", "detail", "bit_rate", "in", "out", "packet_rate", "connections", "packets", "bytes")
		for _, o := range table.Rows {
			row(o.Ref, o.Title, o.Detail, o.BitRate, o.In, o.Out, o.PacketRate, o.Connections, o.Packets, o.Bytes)
		}
	})
}
