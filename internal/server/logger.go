package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/internal/replay"
)

// record notes in the log what a request did.
func (s *Server) record(r *http.Request, what string) {
	s.House.Post(gamestate.Acted{Actor: actorOf(r), What: what})
}

func (s *Server) logs(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, map[string]any{"logs": s.Archive.Catalogue().Info().Logs})
}

func (s *Server) keyframes(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, map[string]any{"keyframes": s.Archive.Catalogue().Info().Keyframes})
}

func (s *Server) captureKeyframe(w http.ResponseWriter, r *http.Request) {
	var request struct{ Name string }
	if !readBody(w, r, &request) {
		return
	}
	controller := s.Live.Controller(identityOf(r).User)
	defer controller.Close()
	keyframe, err := controller.CaptureKeyframe(r.Context(), request.Name)
	if err != nil {
		refuse(w, r, http.StatusConflict, err.Error())
		return
	}
	s.record(r, "captured the keyframe "+keyframe.Name)
	_, _ = s.Live.Archive().Refresh() // so that it is listed at once; the recorder reports faults
	answer(w, http.StatusCreated, replay.ListKeyframe(keyframe))
}

func (s *Server) loggerStatus(w http.ResponseWriter, r *http.Request) {
	controller := s.Live.Controller(identityOf(r).User)
	defer controller.Close()
	status := controller.Status()
	answer(w, http.StatusOK, map[string]any{
		"state": status.State, "log": status.Log, "time": time.Unix(int64(status.Time), 0).UTC(),
		"messages": status.Messages, "keyframe_interval": status.KeyframeInterval, "fault": status.Fault,
	})
}

type loggerRequest struct {
	State            aar.State
	Log              string
	KeyframeInterval *float64 `json:"keyframe_interval"`
}

func (s *Server) steerLogger(w http.ResponseWriter, r *http.Request) {
	var request loggerRequest
	if !readBody(w, r, &request) {
		return
	}
	if err := s.steer(r, request); err != nil {
		refuse(w, r, http.StatusConflict, err.Error())
		return
	}
	s.loggerStatus(w, r)
}

// steer stops at the first part of a request that is refused.
func (s *Server) steer(r *http.Request, request loggerRequest) error {
	controller := s.Live.Controller(identityOf(r).User)
	defer controller.Close()
	if interval := request.KeyframeInterval; interval != nil {
		if err := controller.SetKeyframeInterval(*interval); err != nil {
			return err
		}
		s.record(r, fmt.Sprintf("set the keyframe interval to %v s", *interval))
	}
	if request.Log != "" {
		if err := controller.SetLog(request.Log); err != nil {
			return err
		}
	}
	switch request.State {
	case "":
		return nil
	case aar.Idle:
		return s.Live.Stop(identityOf(r).User)
	case aar.Record:
		return s.Live.Resume(identityOf(r).User, request.Log == "")
	case aar.Playback:
		return controller.Playback()
	default:
		return fmt.Errorf("the state must be idle, record or playback, not %.20q", request.State)
	}
}
