package config

// TLS names the certificate that the server shows to other machines.
type TLS struct {
	Cert string `yaml:"cert" path:"always"`
	Key  string `yaml:"key" path:"always"`
}

func (s *Settings) checkAccess(p *problems) {
	p.require(s.TLS.Cert == "" || s.TLS.Key != "", "tls.cert", "it needs tls.key too, which may name the same file")
	p.require(s.TLS.Key == "" || s.TLS.Cert != "", "tls.key", "it needs tls.cert too, which may name the same file")
}
