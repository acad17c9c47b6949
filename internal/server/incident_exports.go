package server

import (
	"mime"
	"net/http"
	"os"
	"path/filepath"

	"github.com/flowhall/flowhall/internal/incidents"
	"github.com/flowhall/flowhall/internal/replay"
	"github.com/flowhall/flowhall/internal/when"
)

func offerIncidentFile(w http.ResponseWriter, name, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Cache-Control", "no-store")
}

func (s *Server) incidentReport(w http.ResponseWriter, r *http.Request) {
	zone, err := when.Zone(r.URL.Query().Get("zone"))
	if err != nil {
		refuse(w, r, http.StatusBadRequest, err.Error())
		return
	}
	origin := "http://" + r.Host
	if s.secure(r) {
		origin = "https://" + r.Host
	}
	id := r.PathValue("id")
	page, err := s.Incidents.Report(r.Context(), id, incidents.Reader{User: identityOf(r).User, Origin: origin, Zone: zone})
	if err != nil {
		refuseIncident(w, r, err)
		return
	}
	s.record(r, "exported the report of the incident "+id)
	offerIncidentFile(w, "incident-"+id+".html", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", incidents.ReportPolicy+"; frame-ancestors 'none'")
	_, _ = w.Write(page) // fails only if the client has gone
}

func (s *Server) incidentLog(w http.ResponseWriter, r *http.Request) {
	incident, err := s.Incidents.Get(r.PathValue("id"))
	if err != nil {
		refuseIncident(w, r, err)
		return
	}
	folder, err := os.MkdirTemp(s.Scratch, "cut-")
	if err != nil {
		refuse(w, r, http.StatusInsufficientStorage, err.Error())
		return
	}
	defer os.RemoveAll(folder)
	output := replay.Output{Name: filepath.Join(folder, "incident-"+incident.ID)}
	exported, err := s.Incidents.WriteLog(r.Context(), incident.ID, identityOf(r).User, output, warner(w))
	if err != nil {
		refuseIncident(w, r, err)
		return
	}
	s.logIncident(w, r, exported)
	offerIncidentFile(w, filepath.Base(output.Path()), "application/octet-stream")
	http.ServeFile(w, r, output.Path())
}
