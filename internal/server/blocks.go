package server

func (s *Server) blockRoutes() []route { return nil }
