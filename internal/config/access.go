package config

// TLS names the certificate that the server shows to other machines.
type TLS struct {
	Cert string `yaml:"cert" path:"always"`
	Key  string `yaml:"key" path:"always"`
}

func (s *Settings) checkAccess(*problems) {}
