package server

func (s *Server) accountRoutes() []route { return nil }
