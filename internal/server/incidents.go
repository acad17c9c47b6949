package server

func (s *Server) incidentRoutes() []route { return nil }
