package server

import "net/http"

func (s *Server) history(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }
func (s *Server) changes(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }
func (s *Server) search(w http.ResponseWriter, r *http.Request)  { http.NotFound(w, r) }
